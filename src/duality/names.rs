//! Names for the dual's variables, and the signs that make them read well.

use super::eliminate::Reduced;
use super::terms::{Kind, Unknown};
use crate::expr::{Constraint, Expr, Node, Relation};
use crate::model::Problem;
use std::collections::HashSet;

/// Words that cannot be a variable's name.
const RESERVED: [&str; 27] = [
    "var",
    "param",
    "let",
    "def",
    "assume",
    "minimize",
    "minimise",
    "maximize",
    "maximise",
    "min",
    "max",
    "subject",
    "to",
    "st",
    "for",
    "in",
    "over",
    "where",
    "else",
    "end",
    "inf",
    "pi",
    "symmetric",
    "psd",
    "pd",
    "convex",
    "norm",
];

/// A variable of the printed dual.
pub(super) struct Named {
    pub variable: Expr,
    /// The unknown is `sign*variable`.
    pub sign: i64,
}

pub(super) struct Namer<'a> {
    primal: &'a Problem,
    taken: HashSet<String>,
    numbered: usize,
}

impl<'a> Namer<'a> {
    pub fn new(primal: &'a Problem) -> Self {
        Self {
            primal,
            taken: primal.variables.iter().map(|variable| variable.name().to_owned()).collect(),
            numbered: 0,
        }
    }

    fn is_free(&self, name: &str) -> bool {
        !self.primal.scope.is_taken(name)
            && !self.taken.contains(name)
            && !RESERVED.contains(&name.to_lowercase().as_str())
    }

    /// The first of `wanted` that is free, or else the first with a number.
    pub fn take(&mut self, wanted: &[&str]) -> String {
        let mut name = wanted.iter().find(|name| self.is_free(name)).map(|name| (*name).to_owned());
        while name.is_none() {
            self.numbered += 1;
            name = Some(format!("{}{}", wanted[0], self.numbered)).filter(|name| self.is_free(name));
        }
        self.taken.extend(name.clone());
        name.unwrap_or_default()
    }

    /// `count` names for things of one kind: `y, v`, or `lambda1, lambda2, ...`.
    fn several(&mut self, wanted: &[&str], count: usize, most_apart: usize) -> Vec<String> {
        if count <= most_apart {
            return (0..count).map(|_| self.take(wanted)).collect();
        }
        let is_free = |stem: &&&str| {
            (1..=count).all(|place| self.is_free(&format!("{stem}{place}"))) && !self.primal.scope.is_taken(stem)
        };
        let stem = wanted.iter().find(is_free).unwrap_or(&wanted[0]).to_owned();
        (1..=count).map(|place| self.take(&[&format!("{stem}{place}"), &format!("{stem}_{place}")])).collect()
    }

    pub fn name_all(&mut self, reduced: &Reduced) -> Vec<Named> {
        for part in reduced.constraints.iter().map(Constraint::excess).chain([reduced.objective.clone()]) {
            part.any(&mut |inner| {
                if let Node::Extremum(problem) = inner.node() {
                    self.taken.extend(problem.variables.iter().map(|bound| bound.name().to_owned()));
                }
                false
            });
        }
        let bounded = |relations: [Relation; 2]| {
            let is_bound = |one: &Constraint| relations.contains(&one.relation) && one.rhs.is_zero();
            reduced
                .constraints
                .iter()
                .map(crate::calculus::spectral::named_constraint)
                .map(|one| one.balanced())
                .flat_map(|one| [one.clone(), one.mirrored()])
                .filter(is_bound)
                .map(|one| one.lhs)
                .collect::<HashSet<Expr>>()
        };
        let (nonpositive, nonnegative) =
            (bounded([Relation::LessEq, Relation::PrecEq]), bounded([Relation::GreaterEq, Relation::SuccEq]));
        let is_flipped = |one: &Unknown| {
            one.kind == Kind::Subgradient && nonpositive.contains(&one.variable) && !nonnegative.contains(&one.variable)
        };
        let label = |one: &Unknown| match one.kind {
            Kind::Multiplier(Some(place), _) => {
                Some(&self.primal.constraints[place]).filter(|labelled| labelled.is_named)
            }
            _ => None,
        };
        let labels: Vec<Option<String>> =
            reduced.unknowns.iter().map(|one| label(one).map(|labelled| labelled.label.replace('.', "_"))).collect();
        let mut names: Vec<Option<String>> = labels
            .iter()
            .map(|label| label.as_ref().map(|label| self.take(&[label, &format!("{label}_dual")])))
            .collect();
        let is_y_taken = !self.is_free("y");
        let family = |one: &Unknown| match one.kind {
            Kind::Multiplier(..) if one.variable.shape().is_matrix() => 0,
            Kind::Multiplier(_, true) => 1,
            Kind::Multiplier(_, false) => 2,
            Kind::Subgradient if one.variable.shape().is_matrix() => 3,
            Kind::Subgradient if is_flipped(one) || (is_y_taken && nonnegative.contains(&one.variable)) => 4,
            Kind::Subgradient => 5,
            Kind::Kept => 6,
            Kind::Height | Kind::Scale => 7,
        };
        let families: [(&[&str], usize); 8] = [
            (&["Z", "Lambda", "M"], 1),
            (&["lambda", "mu", "eta"], 1),
            (&["nu", "eta", "xi"], 1),
            (&["Y", "U", "V", "W"], 3),
            (&["alpha", "beta", "theta", "gamma"], 2),
            (&["y", "u", "v", "w", "theta"], 3),
            (&["u", "v", "w"], 1),
            (&["s", "r", "sigma"], 1),
        ];
        for (place, (wanted, most_apart)) in families.into_iter().enumerate() {
            let members: Vec<usize> = (0..names.len())
                .filter(|&member| names[member].is_none() && family(&reduced.unknowns[member]) == place)
                .collect();
            let are_scalars = members.iter().all(|&member| reduced.unknowns[member].variable.is_scalar());
            let most_apart = if are_scalars { 1 } else { most_apart };
            members
                .iter()
                .zip(self.several(wanted, members.len(), most_apart))
                .for_each(|(&member, name)| names[member] = Some(name));
        }
        let named = |(one, name): (&Unknown, Option<String>)| Named {
            variable: Expr::variable_like(name.unwrap_or_default(), &one.variable),
            sign: if is_flipped(one) { -1 } else { 1 },
        };
        reduced.unknowns.iter().zip(names).map(named).collect()
    }
}
