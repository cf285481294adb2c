//! Literals, slices, and sums of entries in their usual notations.

use super::{Level, Text, calls, index_for, list, sizes, text};
use crate::expr::build::{matmul, product, transpose};
use crate::expr::{Dim, Expr, Linear, Node, Number, Shape, rows};

pub(super) fn stack(rows: &[Vec<Expr>], shape: &Shape) -> Text {
    let all_scalar = rows.iter().flatten().all(Expr::is_scalar);
    Text::whole(match () {
        _ if all_scalar && shape.is_column() => format!("[{}]", list(rows.iter().flatten())),
        _ if all_scalar && shape.is_row() => format!("[{}]'", list(rows.iter().flatten())),
        _ => format!("[{}]", rows.iter().map(list).collect::<Vec<_>>().join("; ")),
    })
}

pub(super) fn linear(map: &Linear, operand: &Expr, shape: &Shape) -> Text {
    let call = |name: &str| Text::whole(format!("{name}({operand})"));
    match map {
        Linear::Total => total(operand),
        Linear::Transpose => match operand.node() {
            Node::Linear(Linear::Slice { row, col }, inner) if operand.shape().is_row() => {
                Text::whole(slice(inner, row, col, operand.shape()))
            }
            _ => Text::whole(format!("{}'", text(operand).at_least(Level::Whole))),
        },
        // A row of a matrix is a vector in the language.
        Linear::Slice { row, col } => {
            Text::whole(slice(operand, row, col, shape) + if shape.is_row() { "'" } else { "" })
        }
        Linear::DiagonalMatrix | Linear::Diagonal => call("diag"),
        Linear::Diff => call("diff"),
        Linear::Cumsum => call("cumsum"),
        Linear::Reshape if shape.is_column() => call("vec"),
        Linear::Reshape => Text::whole(format!("reshape({operand}, {})", sizes(shape))),
    }
}

fn slice(operand: &Expr, row: &Expr, col: &Expr, shape: &Shape) -> String {
    let range = |start: &Expr, len: &Dim, whole: &Dim| match () {
        _ if len.is_one() => (start + 1).to_string(),
        _ if len == whole => ":".into(),
        _ => format!("{}:{}", start + 1, start + len.expr()),
    };
    let (rows, cols) = (range(row, &shape.rows, &operand.shape().rows), range(col, &shape.cols, &operand.shape().cols));
    format!(
        "{}[{}]",
        text(operand).at_least(Level::Whole),
        if operand.shape().is_column() { rows } else { list([rows, cols]) }
    )
}

/// `name(entry for i in 1:m)`
pub(super) fn indexed(name: &str, vector: &Expr) -> Text {
    let (index, range) = index_for(&[vector], &vector.shape().rows);
    let row = rows::row_of(vector, &index);
    Text::whole(if row.is_scalar() {
        format!("{name}({row} {range})")
    } else {
        format!("{name}({name}({row}) {range})")
    })
}

fn total(of: &Expr) -> Text {
    if rows::needs_index(of) && (of.shape().is_column() || rows::is_unwritable(of)) {
        return calls::mixed_norm(of, "1").unwrap_or_else(|| indexed("sum", of));
    }
    let (_, factors) = of.factors();
    if factors.iter().all(|(_, power)| matches!(power, 2 | -2)) && factors.iter().any(|(_, power)| *power > 0) {
        return squared_norm(&product(Number::ONE, factors.iter().map(|(base, power)| (base.clone(), power / 2))));
    }
    match (of.node(), &factors[..]) {
        (Node::Linear(Linear::Diagonal, matrix), _) => Text::whole(format!("trace({matrix})")),
        (Node::Call(atom, args), _) if atom.name == "abs" => calls::norm(&args[0], "norm1", "_1", None),
        (Node::Call(atom, args), _) if atom.name == "nonzero" => calls::norm(&args[0], "norm0", "_0", None),
        (_, [(a, 1), (b, 1)]) if a.is_constant() || b.is_constant() || (a.is_affine() && b.is_affine()) => {
            inner_product(a, b)
        }
        _ => Text::whole(format!("sum({of})")),
    }
}

fn squared_norm(of: &Expr) -> Text {
    if let Node::MatMul(chain) = of.node()
        && let Some(features) = chain[0].operand_of(&Linear::Transpose).filter(|matrix| matrix.is_features())
    {
        return Text::whole(format!("quad_form({}, {features}*{features}')", matmul(chain[1..].iter().cloned())));
    }
    match calls::in_bars(of) {
        Some(bars) => Text(format!("{bars}{}^2", if of.shape().is_matrix() { "_F" } else { "" }), Level::Power),
        None => Text::whole(format!("sum_squares({of})")),
    }
}

fn inner_product(a: &Expr, b: &Expr) -> Text {
    let is_chain = |side: &Expr| matches!(side.node(), Node::MatMul(_));
    let swap = if is_chain(a) == is_chain(b) { b.is_constant() && !a.is_constant() } else { is_chain(a) };
    let (a, b) = if swap { (b, a) } else { (a, b) };
    let operand = |side: &Expr| text(side).at_least(if is_chain(side) { Level::Product } else { Level::Whole });
    match a.shape().is_matrix() {
        true if a.is_symmetric() || b.is_symmetric() => Text::whole(format!("trace({}*{})", operand(a), operand(b))),
        true => Text::whole(format!("dot({a}, {b})")),
        false if is_chain(a) || a.operand_of(&Linear::Transpose).is_some_and(|row| row.as_symbol().is_some()) => {
            Text(format!("{}*{}", transpose(a), operand(b)), Level::Product)
        }
        false => Text(format!("{}'*{}", operand(a), operand(b)), Level::Product),
    }
}
