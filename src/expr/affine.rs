//! Affine expressions: their constant parts, adjoints and matrices.

use super::build::{self, dot, matmul, total, transpose};
use super::{Expr, Linear, Node, Shape};

/// The value of an affine expression where every variable is zero.
pub fn constant_part(expr: &Expr) -> Expr {
    match expr.node() {
        _ if expr.is_constant() => expr.clone(),
        Node::Symbol(_) => Expr::zeros(expr.shape()),
        _ => expr.map_children(&mut constant_part),
    }
}

/// An affine expression less its constant part.
pub fn linear_part(expr: &Expr) -> Expr {
    match expr.node() {
        _ if expr.is_constant() => Expr::zeros(expr.shape()),
        Node::Add(_) | Node::Stack(_) => expr.map_children(&mut linear_part),
        _ => expr.map_children(&mut |child| if child.is_constant() { child.clone() } else { linear_part(child) }),
    }
}

/// Writes `dot(weight, expr)`, for an affine `expr`, as a sum of `dot(coefficient, variable)` and a constant.
///
/// Calls `found(variable, coefficient)` for each occurrence of a variable, and returns the constant.
/// `weight` has the shape of `expr`, and may itself hold variables.
pub fn adjoint(expr: &Expr, weight: &Expr, found: &mut dyn FnMut(&Expr, Expr)) -> Expr {
    let weight = &weight.broadcast(expr.shape());
    // A scalar that was broadcast collects the weights of all the entries.
    let onto = |part: &Expr, weight: &Expr| if part.is_scalar() { total(weight) } else { weight.clone() };
    match expr.node() {
        _ if expr.is_constant() => dot(expr, weight),
        Node::Add(terms) => build::add(terms.iter().map(|term| adjoint(term, &onto(term, weight), found))),
        Node::Product(..) => {
            let (constant, varying) = expr.split_constant();
            adjoint(&varying, &onto(&varying, &(constant * weight)), found)
        }
        Node::MatMul(chain) => {
            let place = chain.iter().position(|factor| !factor.is_constant()).unwrap_or(0);
            let before = chain[..place].iter().rev().map(transpose);
            let after = chain[place + 1..].iter().rev().map(transpose);
            adjoint(&chain[place], &matmul(before.chain([weight.clone()]).chain(after)), found)
        }
        Node::Linear(map, operand) => adjoint(operand, &linear_adjoint(map, operand.shape(), weight), found),
        Node::Stack(rows) => {
            let mut constants = Vec::new();
            let mut row = Expr::from(0);
            for blocks in rows {
                let mut col = Expr::from(0);
                for block in blocks {
                    constants.push(adjoint(block, &build::slice(weight, &row, &col, block.shape()), found));
                    col = col + block.shape().cols.expr();
                }
                row = row + blocks[0].shape().rows.expr();
            }
            build::add(constants)
        }
        _ => {
            found(expr, weight.clone());
            0.into()
        }
    }
}

fn linear_adjoint(map: &Linear, operand: &Shape, weight: &Expr) -> Expr {
    match map {
        Linear::Transpose => transpose(weight),
        Linear::Total => weight.broadcast(operand),
        Linear::Slice { row, col } => build::embed(weight, row, col, operand),
        Linear::DiagonalMatrix => build::diagonal(weight),
        Linear::Diagonal => build::diagonal_matrix(weight),
        Linear::Reshape => build::reshape(weight, operand),
        Linear::Diff => {
            let edge = Expr::zeros(&Shape::new(super::Dim::ONE, operand.cols.clone()));
            -build::diff(&build::column([edge.clone(), weight.clone(), edge]))
        }
        Linear::Cumsum => {
            let ones = Expr::ones(&Shape::vector(operand.rows.clone()));
            matmul([ones.clone(), matmul([transpose(&ones), weight.clone()])]) - build::cumsum(weight) + weight
        }
    }
}

/// The coefficient of `variable` in `dot(weight, expr)`. That of a symmetric variable is symmetric.
pub fn coefficient(expr: &Expr, weight: &Expr, variable: &Expr) -> Expr {
    let mut parts = Vec::new();
    adjoint(expr, weight, &mut |found, part| {
        if found == variable {
            parts.push(part);
        }
    });
    let sum = build::add(parts).broadcast(variable.shape());
    if variable.shape().is_matrix() && variable.is_symmetric() { sum.symmetric_part() } else { sum }
}

/// The matrix `A` in `expr == A*variable + ...`, for a column `expr` and a column `variable`.
pub fn matrix_of(expr: &Expr, variable: &Expr) -> Option<Expr> {
    let shape = Shape::new(expr.shape().rows.clone(), variable.shape().rows.clone());
    if !expr.shape().is_column() || !variable.shape().is_column() {
        return None;
    }
    if expr.is_scalar() || !expr.contains(variable) {
        let row = transpose(&coefficient(expr, &1.into(), variable));
        return Some(if expr.is_scalar() { row } else { Expr::zeros(&shape) });
    }
    if variable.is_scalar() {
        let zeroed = expr.variables().into_iter().map(|other| {
            let value = if other == *variable { 1.into() } else { Expr::zeros(other.shape()) };
            (other, value)
        });
        return Some(zeroed.collect::<super::Substitution>().apply(&linear_part(expr)));
    }
    let inner = |part: &Expr| matrix_of(part, variable);
    Some(match expr.node() {
        Node::Symbol(_) => build::identity(&shape.rows),
        Node::Add(terms) => {
            let varying = terms.iter().filter(|term| term.contains(variable));
            build::add(varying.map(|term| inner(&term.broadcast(expr.shape()))).collect::<Option<Vec<_>>>()?)
        }
        Node::Product(..) => {
            let (constant, varying) = expr.split_constant();
            let left =
                if varying.is_scalar() { constant.broadcast(expr.shape()) } else { build::diagonal_matrix(&constant) };
            matmul([left, inner(&varying)?])
        }
        Node::MatMul(chain) => {
            let (last, before) = chain.split_last()?;
            before.iter().all(Expr::is_constant).then_some(())?;
            matmul(before.iter().cloned().chain([inner(last)?]))
        }
        Node::Stack(rows) => build::column(rows.iter().map(|row| inner(&row[0])).collect::<Option<Vec<_>>>()?),
        Node::Linear(map @ (Linear::Slice { .. } | Linear::Diff | Linear::Cumsum), operand) => {
            build::linear(map, &inner(operand)?, &shape)
        }
        _ => return None,
    })
}
