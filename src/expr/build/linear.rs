//! Transposes, diagonals, differences and reshapes.

use super::blocks::literal_entries;
use super::{column, matmul, slice, stack, total};
use crate::expr::{Dim, Expr, Linear, Node, Shape, entrywise};

/// `map` applied to `of`. `shape` is that of the result, which slices and reshapes need.
pub fn linear(map: &Linear, of: &Expr, shape: &Shape) -> Expr {
    match map {
        Linear::Transpose => transpose(of),
        Linear::Total => total(of),
        Linear::Slice { row, col } => slice(of, row, col, shape),
        Linear::DiagonalMatrix => diagonal_matrix(of),
        Linear::Diagonal => diagonal(of),
        Linear::Diff => diff(of),
        Linear::Cumsum => cumsum(of),
        Linear::Reshape => reshape(of, shape),
    }
}

/// The node itself, with scalar factors in front of it.
fn node(map: Linear, of: &Expr, shape: Shape) -> Expr {
    let (scalar, rest) = of.split_scalar();
    match scalar.is_one() {
        true => Expr::new(Node::Linear(map, of.clone()), shape),
        false if scalar.is_zero() => Expr::zeros(&shape),
        false => scalar * linear(&map, &rest, &shape),
    }
}

/// Moves a rearrangement of entries inside an entrywise node, or to the result of a uniform one.
pub(super) fn rearranged(of: &Expr, shape: &Shape, rearrange: &dyn Fn(&Expr) -> Expr) -> Option<Expr> {
    if let Some(each) = of.uniform() {
        return Some(each.broadcast(shape));
    }
    let inner = &mut |part: &Expr| if part.is_scalar() { part.clone() } else { rearrange(part) };
    entrywise::map_operands(of, inner).map(|moved| moved.broadcast(shape))
}

pub fn identity(size: &Dim) -> Expr {
    if size.is_one() { 1.into() } else { Expr::new(Node::Identity, Shape::new(size.clone(), size.clone())) }
}

pub fn transpose(of: &Expr) -> Expr {
    let shape = of.shape().transposed();
    let is_self = match of.node() {
        Node::Symbol(symbol) => symbol.structure.is_some(),
        Node::Identity | Node::Linear(Linear::DiagonalMatrix, _) => true,
        Node::Linear(Linear::Slice { row, col }, inner) => row == col && shape.is_square() && inner.is_symmetric(),
        Node::Call(atom, args) => atom.symmetric && of.shape().is_matrix() && args[0].is_symmetric(),
        _ => false,
    };
    match of.node() {
        _ if is_self || of.is_scalar() => of.clone(),
        Node::Linear(Linear::Transpose, inner) => inner.clone(),
        Node::MatMul(chain) => matmul(chain.iter().rev().map(transpose)),
        Node::Stack(rows) if is_grid(rows) => {
            stack((0..rows[0].len()).map(|col| rows.iter().map(|row| transpose(&row[col])).collect()).collect())
        }
        _ => rearranged(of, &shape, &transpose).unwrap_or_else(|| node(Linear::Transpose, of, shape)),
    }
}

fn is_grid(rows: &[Vec<Expr>]) -> bool {
    let lines_up = |row: &[Expr]| row.iter().zip(&rows[0]).all(|(a, b)| a.shape().cols == b.shape().cols);
    rows.iter().all(|row| row.len() == rows[0].len() && lines_up(row))
}

/// The square matrix with the vector `of` on its diagonal.
pub fn diagonal_matrix(of: &Expr) -> Expr {
    let size = &of.shape().rows;
    match of.uniform() {
        Some(each) => each * identity(size),
        None => node(Linear::DiagonalMatrix, of, Shape::new(size.clone(), size.clone())),
    }
}

/// The diagonal of a square matrix.
pub fn diagonal(of: &Expr) -> Expr {
    let shape = Shape::vector(of.shape().rows.clone());
    match of.node() {
        Node::Identity => Expr::ones(&shape),
        Node::Linear(Linear::DiagonalMatrix, inner) => inner.clone(),
        Node::Linear(Linear::Transpose, inner) => diagonal(inner),
        _ => literal_entries(of)
            .map(|rows| column(rows.iter().enumerate().map(|(place, row)| row[place].clone())))
            .or_else(|| rearranged(of, &shape, &diagonal))
            .unwrap_or_else(|| node(Linear::Diagonal, of, shape)),
    }
}

/// Each row less the one before it.
pub fn diff(of: &Expr) -> Expr {
    let shape = Shape::new(Dim::of(of.shape().rows.expr() - 1), of.shape().cols.clone());
    if of.uniform().is_some() { Expr::zeros(&shape) } else { node(Linear::Diff, of, shape) }
}

pub fn cumsum(of: &Expr) -> Expr {
    if of.shape().rows.is_one() { of.clone() } else { node(Linear::Cumsum, of, of.shape().clone()) }
}

/// The same entries, by columns, in `shape`.
pub fn reshape(of: &Expr, shape: &Shape) -> Expr {
    match (of.node(), of.uniform()) {
        _ if of.shape() == shape => of.clone(),
        (_, Some(each)) => each.broadcast(shape),
        (Node::Linear(Linear::Reshape, inner), _) => reshape(inner, shape),
        _ if !shape.is_matrix() && !of.shape().is_matrix() => transpose(of),
        _ => node(Linear::Reshape, of, shape.clone()),
    }
}

impl Expr {
    /// Whether it is its own transpose, as written.
    pub fn is_symmetric(&self) -> bool {
        self.shape().is_square() && transpose(self) == *self
    }

    /// `(self + self')/2`, or itself if it is symmetric.
    pub fn symmetric_part(&self) -> Expr {
        if self.is_symmetric() { self.clone() } else { (self + transpose(self)) / 2 }
    }
}
