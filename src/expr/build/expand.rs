//! Multiplying out.

use super::{add, matmul, product, total};
use crate::expr::{Expr, Linear, Node, Number};

/// A product that would give more terms than this stays as it is.
const MOST_TERMS: usize = 256;

/// With products of sums, and their whole powers, multiplied out. Arguments of functions stay as they are.
pub fn expand(expr: &Expr) -> Expr {
    let multiplied = |parts: Vec<Expr>, multiply: &dyn Fn(Vec<Expr>) -> Expr| {
        let mut choices = vec![Vec::new()];
        for part in &parts {
            let terms: Vec<Expr> = part.terms().iter().map(|term| term.broadcast(part.shape())).collect();
            if choices.len() * terms.len() > MOST_TERMS {
                return expr.clone();
            }
            choices = choices
                .iter()
                .flat_map(|chosen| terms.iter().map(|term| [&chosen[..], std::slice::from_ref(term)].concat()))
                .collect();
        }
        add(choices.into_iter().map(multiply)).broadcast(expr.shape())
    };
    match expr.node() {
        Node::Add(terms) => add(terms.iter().map(expand)),
        Node::Linear(Linear::Total, inner) => total(&expand(inner)),
        Node::MatMul(chain) => multiplied(chain.iter().map(expand).collect(), &matmul),
        Node::Product(number, factors) => {
            let parts = factors.iter().flat_map(|(base, power)| match *power {
                1..=8 => vec![expand(base); *power as usize],
                _ => vec![base.pow(*power)],
            });
            multiplied(parts.collect(), &|chosen| {
                product(Number::ONE, chosen.into_iter().map(|part| (part, 1))).scaled(*number)
            })
        }
        _ => expr.clone(),
    }
}
