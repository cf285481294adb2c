//! Sums, with like terms collected in the order in which they first appear.

use super::blocks::merge_stacks;
use super::indicator;
use crate::expr::{Expr, Node, Number, Shape};
use std::collections::HashMap;

/// Up to this many terms, a search is quicker than a table.
const FEW: usize = 12;

pub fn add(parts: impl IntoIterator<Item = Expr>) -> Expr {
    let mut parts: Vec<Expr> = parts.into_iter().collect();
    if parts.len() == 1 {
        return parts.swap_remove(0);
    }
    let shape = Shape::of_all(&parts);
    let mut collected: Vec<(Number, Expr)> = Vec::new();
    let mut places = HashMap::new();
    let (mut stacks, mut constraints) = (Vec::new(), Vec::new());
    for term in parts.iter().flat_map(|part| part.uniform().unwrap_or_else(|| part.clone()).terms()) {
        match term.node() {
            Node::Indicator(all) => constraints.extend(all.iter().cloned()),
            Node::Stack(_) if shape.sizes().is_some() => stacks.push((collected.len(), term)),
            _ => {
                let (coefficient, core) = term.split_coefficient();
                let place = if collected.len() < FEW {
                    collected.iter().position(|(_, known)| *known == core).unwrap_or(collected.len())
                } else {
                    if places.is_empty() {
                        places.extend(collected.iter().map(|(_, known)| known.clone()).zip(0..));
                    }
                    *places.entry(core.clone()).or_insert(collected.len())
                };
                match collected.get_mut(place) {
                    Some((sum, _)) => *sum = *sum + coefficient,
                    None => collected.push((coefficient, core)),
                }
            }
        }
    }
    if let Some(&(place, _)) = stacks.first() {
        let merged = merge_stacks(stacks.into_iter().map(|(_, stack)| stack).collect());
        collected.splice(place..place, merged.into_iter().map(|stack| (Number::ONE, stack)));
    }
    let mut terms: Vec<Expr> = collected.into_iter().map(|(coefficient, core)| core.scaled(coefficient)).collect();
    terms.push(indicator(constraints));
    terms.retain(|term| !term.is_zero());
    match terms.len() {
        0 => Expr::zeros(&shape),
        1 => terms[0].broadcast(&shape),
        _ if terms.iter().all(Expr::is_scalar) => Expr::new(Node::Add(terms), Shape::SCALAR).broadcast(&shape),
        _ => Expr::new(Node::Add(terms), shape),
    }
}

impl Expr {
    /// The terms of a sum: none for zero, and itself for anything else.
    pub fn terms(&self) -> Vec<Expr> {
        match self.node() {
            Node::Add(terms) => terms.clone(),
            _ if self.is_zero() => Vec::new(),
            _ => vec![self.clone()],
        }
    }

    /// The sum of the terms that pass `test`, and the sum of the rest.
    pub fn partition(&self, test: impl FnMut(&Expr) -> bool) -> (Expr, Expr) {
        let (passed, rest): (Vec<_>, Vec<_>) = self.terms().into_iter().partition(test);
        (add(passed), add(rest))
    }

    /// Whether it prints with a minus sign in front.
    pub fn leads_with_minus(&self) -> bool {
        match self.node() {
            Node::Number(number) | Node::Product(number, _) => number.is_negative(),
            Node::Add(terms) => terms[0].leads_with_minus(),
            Node::Stack(rows) => {
                rows.iter().flatten().find(|block| !block.is_zero()).is_some_and(Expr::leads_with_minus)
            }
            _ => false,
        }
    }

    /// The same sum with a positive term first, if it has one.
    pub fn positive_first(&self) -> Expr {
        let mut terms = self.terms();
        match terms.iter().position(|term| !term.leads_with_minus() && term.as_set().is_none()) {
            Some(first @ 1..) => {
                terms[..=first].rotate_right(1);
                Expr::new(Node::Add(terms), self.shape().clone())
            }
            _ => self.clone(),
        }
    }

    /// A sum as a number times a plainer sum, where that is how a person would write it.
    pub fn split_content(&self) -> (Number, Expr) {
        let Node::Add(terms) = self.node() else { return self.split_coefficient() };
        let coefficient = |term: &Expr| term.split_coefficient().0;
        let divides_all =
            |unit: &Number| terms.iter().all(|term| (coefficient(term) * unit.recip()).as_integer().is_some());
        let symbolic = terms.iter().filter(|term| term.as_number().is_none()).map(|term| coefficient(term).abs());
        let smallest = symbolic.min_by(|a, b| a.value().total_cmp(&b.value()));
        let unit = smallest.filter(|unit| *unit != Number::ONE).filter(divides_all).unwrap_or(Number::ONE);
        let content = if terms.iter().all(Expr::leads_with_minus) { -unit } else { unit };
        (content, self.scaled(content.recip()))
    }
}
