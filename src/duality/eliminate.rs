//! Minimises the Lagrangian over the primal variables, and solves the equations that this gives.

use super::Split;
use super::terms::{Conjugated, Kind, Unknown};
use crate::expr::build::{self, cells};
use crate::expr::{Constraint, Expr, Facts, Linear, Relation, Substitution, affine};
use std::collections::{HashMap, HashSet};

/// The dual, to be maximised, in the unknowns that are left.
pub(super) struct Reduced {
    pub objective: Expr,
    pub constraints: Vec<Constraint>,
    pub unknowns: Vec<Unknown>,
    /// Each eliminated unknown, in those that are left.
    pub solved: Substitution,
    /// Each variable of the split, with its coefficient in the Lagrangian before any elimination.
    pub stationarity: Vec<(Expr, Expr)>,
}

/// The Lagrangian's value where the primal variables are zero, and the coefficient of each.
fn lagrangian(split: &Split, terms: &[Conjugated]) -> (Expr, Vec<(Expr, Expr)>) {
    let mut parts: HashMap<Expr, Vec<Expr>> = HashMap::new();
    let mut pair = |weight: &Expr, of: &Expr| {
        affine::adjoint(of, weight, &mut |variable, part| parts.entry(variable.clone()).or_default().push(part))
    };
    let mut values = Vec::new();
    for term in terms {
        values.push(-&term.conjugate.finite);
        values.extend(term.pairings.iter().map(|(weight, of)| pair(weight, of)));
    }
    values.push(pair(&1.into(), &split.cost));
    let coefficient = |variable: &Expr| {
        let sum = build::add(parts.remove(variable).unwrap_or_default()).broadcast(variable.shape());
        // Only the symmetric part of its coefficient meets a symmetric variable.
        let symmetric = |term: Expr| term.broadcast(variable.shape()).symmetric_part();
        let is_whole = !variable.shape().is_matrix() || !variable.is_symmetric() || sum.is_symmetric();
        (
            variable.clone(),
            if is_whole { sum } else { build::add(sum.terms().into_iter().map(symmetric)).broadcast(variable.shape()) },
        )
    };
    (build::add(values), split.variables.iter().map(coefficient).collect())
}

struct Solver<'a> {
    facts: &'a Facts,
    /// Each unknown's kind, and how much it is wanted as a pivot.
    kinds: HashMap<Expr, (Kind, (bool, usize))>,
    solved: Substitution,
    order: Vec<Expr>,
}

impl Solver<'_> {
    /// `expr` in the unknowns that are not yet solved for.
    fn resolved(&self, expr: &Expr) -> Expr {
        let next = self.solved.apply(expr);
        if next == *expr { next } else { self.resolved(&next) }
    }

    /// An equation in which an unknown's rows stand end to end, rearranged to the shape of that unknown.
    fn unblocked(&self, equation: &Expr) -> Expr {
        let terms = equation.terms();
        let Some(unknown) = terms.iter().find_map(|term| self.in_blocks(term)) else { return equation.clone() };
        let rows = |term: &Expr| {
            let blocks = build::reshape(&term.broadcast(equation.shape()), &unknown.shape().transposed());
            build::transpose(&blocks)
        };
        let (own, others): (Vec<_>, Vec<_>) =
            terms.into_iter().partition(|term| self.in_blocks(term).as_ref() == Some(&unknown));
        rows(&build::add(own)) + rows(&build::add(others))
    }

    /// The unknown, if `term` is a multiple of its rows end to end.
    fn in_blocks(&self, term: &Expr) -> Option<Expr> {
        let vector = term.split_scalar().1;
        let unknown = vector.operand_of(&Linear::Reshape)?.operand_of(&Linear::Transpose)?;
        self.kinds.contains_key(unknown).then(|| unknown.clone())
    }

    /// Solves `equation == 0` for the best unknown that `allowed` admits and that stands alone in it.
    fn solve(&mut self, equation: &Expr, allowed: &dyn Fn(&Expr, Kind) -> bool) -> bool {
        let equation = self.unblocked(equation).narrowed();
        let terms = equation.terms();
        let mut counts: HashMap<Expr, usize> = HashMap::new();
        terms.iter().flat_map(Expr::variables).for_each(|variable| *counts.entry(variable).or_default() += 1);
        let mut candidates: Vec<_> = terms
            .iter()
            .filter_map(|term| {
                let (weight, unknown) = term.split_constant();
                let &(kind, preference) = self.kinds.get(&unknown)?;
                let fits = unknown.shape() == equation.shape()
                    && counts[&unknown] == 1
                    && (!unknown.shape().is_matrix() || !unknown.is_symmetric() || equation.is_symmetric());
                (fits && allowed(&unknown, kind)).then_some((
                    (std::cmp::Reverse(kind), weight.as_number().is_some(), preference),
                    term,
                    weight,
                    unknown,
                ))
            })
            .collect();
        candidates.sort_by_key(|(rank, ..)| std::cmp::Reverse(*rank));
        let divides = |weight: &Expr| self.facts.holds(weight, Relation::NotEqual) || self.facts.has_no_zero(weight);
        let Some((_, term, weight, unknown)) = candidates.into_iter().find(|(_, _, weight, _)| divides(weight)) else {
            return false;
        };
        self.solved.insert(unknown.clone(), ((term - &equation) / weight).broadcast(unknown.shape()));
        self.order.push(unknown);
        true
    }

    /// Solves for a subgradient, in the whole equation or in each part of a written-out one. Returns what is left.
    fn solve_parts(&mut self, equation: &Expr) -> Vec<Expr> {
        let is_function = |_: &Expr, kind| kind <= Kind::Subgradient;
        let equation = self.resolved(equation);
        if equation.is_zero() || self.solve(&equation, &is_function) {
            return Vec::new();
        }
        let is_pivot = |term: &Expr| {
            self.kinds
                .get(&self.in_blocks(term).unwrap_or_else(|| term.split_constant().1))
                .is_some_and(|(kind, _)| *kind <= Kind::Subgradient)
        };
        let has_pivot = |cells: &Vec<build::Cell>| cells.iter().any(|cell| cell.block.terms().iter().any(is_pivot));
        let Some((stack, cells)) =
            equation.terms().into_iter().find_map(|term| Some((term.clone(), cells(&term).filter(has_pivot)?)))
        else {
            return vec![equation];
        };
        let rest = (&equation - stack).broadcast(equation.shape());
        let part = |cell: build::Cell| {
            build::slice(&rest, &(cell.row as i64).into(), &(cell.col as i64).into(), cell.block.shape()) + cell.block
        };
        let parts: Vec<Expr> = cells.into_iter().map(part).collect();
        parts
            .into_iter()
            .filter_map(|part| Some(self.resolved(&part)).filter(|part| !self.solve(part, &is_function)))
            .collect()
    }
}

pub(super) fn reduce(split: &Split, terms: &[Conjugated], facts: &Facts) -> Reduced {
    let (objective, stationarity) = lagrangian(split, terms);
    let mut solver = Solver { facts, kinds: HashMap::new(), solved: Substitution::default(), order: Vec::new() };
    for (place, term) in terms.iter().enumerate() {
        // The term that is taken as `g` is one on the variable itself, and the last of those.
        solver.kinds.extend(
            term.unknowns
                .iter()
                .map(|unknown| (unknown.variable.clone(), (unknown.kind, (term.arg.is_variable(), place)))),
        );
    }
    // The epigraphs' variables come last, and their equations must be solved first.
    let mut equations: Vec<Vec<Expr>> =
        stationarity.iter().rev().map(|(_, equation)| solver.solve_parts(equation)).collect();
    equations.reverse();
    let equations: Vec<Expr> = equations.iter().flatten().map(|equation| solver.resolved(equation)).collect();
    let objective = solver.resolved(&objective);
    let domains: Vec<Constraint> =
        terms.iter().flat_map(|term| &term.conjugate.domain).map(|one| one.map(|side| solver.resolved(side))).collect();

    // A slack multiplier is in nothing but its own sign and one equation.
    let mut uses: HashMap<Expr, usize> = HashMap::new();
    let places = equations.iter().cloned().chain(domains.iter().map(Constraint::excess)).chain([objective.clone()]);
    places.flat_map(|place| place.variables()).for_each(|variable| *uses.entry(variable).or_default() += 1);
    let is_slack = |unknown: &Expr, kind| matches!(kind, Kind::Multiplier(_, true)) && uses.get(unknown) == Some(&2);
    let equations: Vec<Expr> = equations.into_iter().filter(|equation| !solver.solve(equation, &is_slack)).collect();
    let mut constraints: Vec<Constraint> = domains.iter().map(|one| one.map(|side| solver.resolved(side))).collect();
    constraints.extend(equations.into_iter().map(|equation| Constraint::new(equation, Relation::Equal, 0)));

    let gone: HashSet<&Expr> = solver.order.iter().collect();
    let unknowns = terms
        .iter()
        .flat_map(|term| &term.unknowns)
        .filter(|unknown| !gone.contains(&unknown.variable))
        .cloned()
        .collect();
    let solved = solver.order.iter().map(|unknown| (unknown.clone(), solver.resolved(unknown))).collect();
    let mut reduced = Reduced { objective, constraints, unknowns, solved, stationarity };
    reduced.settle(split, &solver.order, facts);
    reduced
}
