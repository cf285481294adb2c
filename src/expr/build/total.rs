//! Sums of entries, which inner products, traces and squared norms all are.

use super::{add, cells, diagonal, matmul, product, slice, transpose};
use crate::expr::{Expr, Linear, Node, Number, Over, Shape};

/// The inner product of two things of one shape.
pub fn dot(a: &Expr, b: &Expr) -> Expr {
    total(&(a * b))
}

/// The sum of the entries.
pub fn total(of: &Expr) -> Expr {
    if of.is_scalar() {
        return of.clone();
    }
    if let Some(each) = of.uniform() {
        return each * of.shape().count();
    }
    match of.node() {
        Node::Add(terms) => add(terms.iter().map(|term| total(&term.broadcast(of.shape())))),
        Node::Stack(rows) => add(rows.iter().flatten().map(total)),
        Node::Identity => of.shape().rows.expr(),
        Node::Linear(Linear::Transpose | Linear::Reshape | Linear::DiagonalMatrix, inner) => total(inner),
        Node::Linear(Linear::Diagonal, inner) => match inner.node() {
            Node::MatMul(chain) => dot(&transpose(&chain[0]), &matmul(chain[1..].iter().cloned())),
            _ => plain(of),
        },
        Node::MatMul(chain) => match chain.as_slice() {
            [rest @ .., ones] if ones.is_one() => total(&matmul(rest.iter().cloned())) * ones.shape().cols.expr(),
            [ones, rest @ ..] if ones.is_one() => total(&matmul(rest.iter().cloned())) * ones.shape().rows.expr(),
            _ => plain(of),
        },
        Node::Apply(applied) if applied.function.over == Over::Rows && applied.scale.is_none() => {
            crate::expr::rows::total_of_rows(applied).unwrap_or_else(|| plain(of))
        }
        Node::Product(..) => {
            let (scalar, rest) = of.split_scalar();
            scalar * if matches!(rest.node(), Node::Product(..)) { of_product(&rest) } else { total(&rest) }
        }
        _ => plain(of),
    }
}

fn plain(of: &Expr) -> Expr {
    Expr::new(Node::Linear(Linear::Total, of.clone()), Shape::SCALAR)
}

/// The total of a product with no scalar factor.
fn of_product(of: &Expr) -> Expr {
    let (_, factors) = of.factors();
    if of.shape().is_row() {
        return total(&transpose(of));
    }
    if let Some(place) = factors.iter().position(|(base, power)| matches!(base.node(), Node::Identity) && *power > 0) {
        let others = factors.iter().enumerate().filter(|(index, _)| *index != place).map(|(_, factor)| factor.clone());
        return total(&diagonal(&product(Number::ONE, others).broadcast(of.shape())));
    }
    // Written-out vectors multiply out, as `||[a, b]||^2` to `a^2 + b^2`.
    let is_stack = |base: &Expr| matches!(base.node(), Node::Stack(_));
    let splits = factors.iter().all(|(base, _)| is_stack(base) || (base.is_constant() && base.as_symbol().is_some()));
    let varying = factors.iter().find(|(base, _)| !base.is_constant()).or(factors.first());
    match varying.filter(|(base, _)| splits && is_stack(base)).and_then(|(base, _)| cells(base)) {
        Some(cells) => add(cells
            .iter()
            .map(|cell| total(&slice(of, &(cell.row as i64).into(), &(cell.col as i64).into(), cell.block.shape())))),
        None => plain(of),
    }
}
