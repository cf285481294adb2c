//! Constraints, chains of them, and families.

use super::index_for;
use crate::expr::{Constraint, Expr, Relation, rows};
use std::collections::HashMap;
use std::fmt;

impl Constraint {
    /// How a relation is written.
    pub fn sign(relation: Relation) -> &'static str {
        match relation {
            Relation::Less => "<",
            Relation::LessEq => "<=",
            Relation::Equal => "==",
            Relation::NotEqual => "!=",
            Relation::GreaterEq => ">=",
            Relation::Greater => ">",
            Relation::SuccEq => ">>",
            Relation::PrecEq => "<<",
        }
    }
}

fn is_family(constraint: &Constraint) -> bool {
    rows::needs_index(&constraint.lhs) || rows::needs_index(&constraint.rhs)
}

/// The constraints as text, with a lower and an upper bound on one thing joined in a chain.
pub fn chains(constraints: &[Constraint]) -> Vec<String> {
    let is_bound = |one: &Constraint| matches!(one.relation, Relation::LessEq | Relation::Less) && !is_family(one);
    let bounds = || constraints.iter().map(Constraint::ascending).enumerate().filter(|(_, one)| is_bound(one));
    let upper_bounds: HashMap<Expr, usize> = bounds().rev().map(|(place, one)| (one.lhs, place)).collect();
    let mut texts: Vec<Option<String>> = constraints.iter().map(|one| Some(one.to_string())).collect();
    let mut joined = vec![false; constraints.len()];
    for (place, lower) in bounds() {
        let is_middle = lower.rhs.as_number().is_none() && (!lower.rhs.is_constant() || lower.lhs.is_constant());
        let is_free = |other: &&usize| is_middle && **other != place && !joined[**other] && !joined[place];
        if let Some(&other) = upper_bounds.get(&lower.rhs).filter(is_free) {
            let upper = constraints[other].ascending();
            texts[place.min(other)] =
                Some(format!("{lower} {} {}", Constraint::sign(upper.relation), upper.rhs.narrowed()));
            texts[place.max(other)] = None;
            (joined[place], joined[other]) = (true, true);
        }
    }
    texts.into_iter().flatten().collect()
}

impl fmt::Display for Constraint {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Constraint { lhs, relation, rhs } = self;
        if is_family(self) {
            let (index, range) = index_for(&[lhs, rhs], &self.shape().rows);
            return write!(out, "{} {range}", self.map(|side| rows::row_of(side, &index)));
        }
        let side = |side: &Expr| {
            if self.is_semidefinite() && !side.is_zero() { side.broadcast(&self.shape()) } else { side.narrowed() }
        };
        write!(out, "{} {} {}", side(lhs), Constraint::sign(*relation), side(rhs))
    }
}
