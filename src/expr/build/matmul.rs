//! Matrix products.

use super::blocks::literal_entries;
use super::{add, dot, stack, total, transpose};
use crate::expr::{Expr, Linear, Node, Shape};

/// The matrix product of `parts`. Scalars among them scale it.
pub fn matmul(parts: impl IntoIterator<Item = Expr>) -> Expr {
    let mut scale = Expr::from(1);
    let mut chain: Vec<Expr> = Vec::new();
    for part in parts {
        let (content, part) = part.split_content();
        let (scalar, part) = part.split_scalar();
        scale = scale * scalar.scaled(content);
        match part.node() {
            _ if part.is_scalar() => {}
            Node::MatMul(inner) => chain.extend(inner.iter().cloned()),
            _ => chain.push(part),
        }
    }
    let (Some(first), Some(last)) = (chain.first(), chain.last()) else { return scale };
    let shape = Shape::new(first.shape().rows.clone(), last.shape().cols.clone());
    if scale.is_zero() {
        return Expr::zeros(&shape);
    }
    if shape.is_scalar() {
        return scale * dot(&transpose(first), &matmul(chain[1..].iter().cloned()));
    }
    for place in (1..chain.len()).rev() {
        if let Some(simpler) = pair(&chain[place - 1], &chain[place]) {
            chain.splice(place - 1..=place, [simpler]);
            return scale * matmul(chain);
        }
    }
    if let Some(weights) = first.operand_of(&Linear::DiagonalMatrix).filter(|_| shape.is_column()) {
        return scale * weights * matmul(chain[1..].iter().cloned());
    }
    scale * if chain.len() == 1 { chain.swap_remove(0) } else { Expr::new(Node::MatMul(chain), shape) }
}

/// A simpler form of the product of two neighbours in a chain.
fn pair(left: &Expr, right: &Expr) -> Option<Expr> {
    match (left.node(), right.node()) {
        (Node::Identity, _) => Some(right.clone()),
        (_, Node::Identity) => Some(left.clone()),
        (Node::Linear(Linear::DiagonalMatrix, weights), _) if right.shape().is_column() => Some(weights * right),
        (Node::Number(_), Node::Number(_)) => {
            Some(left.shape().cols.expr().broadcast(&Shape::new(left.shape().rows.clone(), right.shape().cols.clone())))
        }
        (Node::Number(_), _) if left.shape().is_row() && right.shape().is_column() => Some(total(right)),
        (_, Node::Number(_)) if left.shape().is_row() && right.shape().is_column() => Some(total(left)),
        _ => {
            let (a, b) = (literal_entries(left)?, literal_entries(right)?);
            let entry = |row: &[Expr], col: usize| add(row.iter().zip(&b).map(|(a, b)| a * &b[col]));
            let rows = || stack(a.iter().map(|row| (0..b[0].len()).map(|col| entry(row, col)).collect()).collect());
            let is_plain = |entries: &[Vec<Expr>]| entries.iter().flatten().all(|entry| entry.as_number().is_some());
            (b.len() == 1 || (is_plain(&a) && is_plain(&b))).then(rows)
        }
    }
}
