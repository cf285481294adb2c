//! Ways to write formulas between knots as one expression.

use crate::atoms::{MAXIMUM, MINIMUM, NEG, POS};
use crate::calculus::scalar::symbolic::{Reasoner, Span};
use crate::expr::{Constraint, Expr, Relation, build};

/// Formulas in order, with the knots between them.
#[derive(Clone, Copy)]
pub(super) struct Run<'a> {
    pub formulas: &'a [Expr],
    pub knots: &'a [Expr],
}

impl<'a> Run<'a> {
    /// `knots` has the two ends as well.
    pub fn within(formulas: &'a [Expr], knots: &'a [Expr]) -> Self {
        Self { formulas, knots: &knots[1..knots.len() - 1] }
    }

    /// Without the first formula for a negative `side`, and otherwise without the last.
    pub fn without(self, side: i64) -> Self {
        let kept = |all: &'a [Expr]| if side < 0 { &all[1..] } else { &all[..all.len() - 1] };
        Self { formulas: kept(self.formulas), knots: kept(self.knots) }
    }

    /// With `subject` compared to the knots.
    pub fn piecewise(self, subject: &Expr) -> Expr {
        let conditions = self.knots.iter().map(|knot| vec![Constraint::new(subject, Relation::LessEq, knot)]);
        build::piecewise(conditions.chain([Vec::new()]).zip(self.formulas.iter().cloned()).collect())
    }
}

impl Reasoner<'_> {
    /// Whether the formulas on the two sides of a knot agree there.
    pub(super) fn is_continuous(&self, run: Run<'_>, knot: usize) -> bool {
        let value = |place: usize| self.value_at(&run.formulas[place], &run.knots[knot]);
        self.attempt(|| self.is_same(&value(knot)?, &value(knot + 1)?, &Span::line()).then_some(())).is_some()
    }

    /// The formula at `base`, plus a term for each knot that is zero on the side of that formula.
    fn hinged(&self, run: Run<'_>, base: usize) -> Option<Expr> {
        let term = |(place, knot): (usize, &Expr)| {
            let side = if place < base { -1 } else { 1 };
            let change = (&run.formulas[place + 1] - &run.formulas[place]) * side;
            let [_, b, a] = self.quadratic(&change).filter(|_| self.is_continuous(run, place))?;
            let hinge =
                if knot.is_zero() && side < 0 { NEG.of([&self.z]) } else { POS.of([&((&self.z - knot) * side)]) };
            Some(self.neat(&((b + &a * knot * 2) * side)) * &hinge + self.neat(&a) * hinge.pow(2))
        };
        let terms: Vec<Expr> = run.knots.iter().enumerate().map(term).collect::<Option<_>>()?;
        Some(build::add([run.formulas[base].clone()].into_iter().chain(terms)))
    }

    /// The ways that suit any function: by hinges, by holding the variable at a knot, and by cases.
    pub(super) fn joins(&self, run: Run<'_>, is_convex: bool) -> Vec<Expr> {
        // Hinges that cancel each other hide what the function does.
        let is_plain = |way: &Expr| {
            let hinges = way.partition(|term| self.derivative(term).is_none()).0.terms();
            hinges.len() <= 1
                || (hinges.len() == 2 && !is_convex)
                || (is_convex && !hinges.iter().any(Expr::leads_with_minus))
        };
        let bases = 0..if run.formulas.len() <= 8 { run.formulas.len() } else { 1 };
        let mut ways: Vec<Expr> = bases.filter_map(|base| self.hinged(run, base)).filter(is_plain).collect();
        if let ([left, right], [knot], true) = (run.formulas, run.knots, ways.is_empty())
            && self.is_continuous(run, 0)
        {
            let uses = |formula: &Expr| {
                let mut count = 0;
                formula.any(&mut |part| {
                    count += usize::from(*part == self.z);
                    false
                });
                count
            };
            let uses = (uses(left), uses(right));
            let held = [MAXIMUM.of([&self.z, knot]), knot + POS.of([&(&self.z - knot)])];
            ways.extend(held.iter().filter(|_| uses == (0, 1)).map(|held| self.at(right, held)));
            ways.extend((uses == (1, 0)).then(|| self.at(left, &MINIMUM.of([&self.z, knot]))));
        }
        ways.push(run.piecewise(&self.z));
        ways
    }
}
