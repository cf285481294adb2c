//! Between indexed expressions and whole arrays.
//!
//! `sum(norm2(X[i, :]) for i in 1:m)` is held as the total of `norm2` applied to the rows of `X`, so that
//! nothing is unrolled. [`stack_over`] makes that form, and [`row_of`] puts the index back for printing.

use super::build::{self, matmul, transpose};
use super::{Applied, Dim, Expr, Lambda, Linear, Node, Over, Shape, entrywise};

/// Up to this many blocks of a vector, such as `x[3*i - 2:3*i]`, read best written out.
const MOST_UNROLLED: usize = 24;

/// The consecutive values that an index takes.
pub struct Sweep<'a> {
    pub index: &'a Expr,
    pub first: &'a Expr,
    pub count: &'a Dim,
}

/// The array whose rows are `expr`, a scalar or a vector, at each value of the index.
pub fn stack_over(expr: &Expr, sweep: &Sweep<'_>) -> Option<Expr> {
    if expr.shape().is_matrix() || sweep.count.is_one() {
        return None;
    }
    let width = if expr.shape().is_column() { &expr.shape().rows } else { &expr.shape().cols };
    let shape = Shape::new(sweep.count.clone(), width.clone());
    let varies = |part: &Expr| part.contains(sweep.index);
    if !varies(expr) {
        let row = if expr.shape().is_column() { transpose(expr) } else { expr.clone() };
        return Some(matmul([Expr::ones(&Shape::vector(sweep.count.clone())), row]));
    }
    let inner = |part: &Expr| stack_over(part, sweep);
    match expr.node() {
        Node::Linear(Linear::Transpose, operand) => inner(operand),
        Node::Linear(Linear::Slice { row, col }, operand) if !varies(operand) => {
            slice_over(expr, operand, row, col, sweep)
        }
        Node::Linear(Linear::Total, operand) => total_over(operand, sweep),
        Node::MatMul(chain) => {
            let chain =
                if expr.shape().is_column() { chain.iter().rev().map(transpose).collect() } else { chain.clone() };
            (!chain[1..].iter().any(varies)).then_some(())?;
            Some(matmul([inner(&chain[0])?].into_iter().chain(chain[1..].iter().cloned())))
        }
        Node::Stack(rows) => Some(build::stack(vec![rows.iter().flatten().map(inner).collect::<Option<_>>()?])),
        Node::Call(..) if expr.definition().is_some() => inner(expr.definition()?),
        Node::Call(atom, args) if !atom.is_entrywise() && expr.is_scalar() && !args[1..].iter().any(varies) => {
            let rows = inner(&args[0])?;
            let call = |row: &Expr| build::call(atom, [std::slice::from_ref(row), &args[1..]].concat());
            args[1..].iter().all(Expr::is_constant).then(|| Lambda::on(&rows, Over::Rows, call).at(&rows))
        }
        Node::Apply(Applied { function, arg, scale }) if function.over == Over::Whole && !varies(&function.body) => {
            let scale = scale.as_ref().map(inner).map_or(Some(None), |scale| scale.map(Some))?;
            Some(build::apply(Lambda { over: Over::Rows, ..function.clone() }, inner(arg)?, scale))
        }
        Node::Unspecified(function, arg) => {
            let rows = inner(arg)?;
            Some(Lambda::on(&rows, Over::Rows, |row| build::unspecified(function.clone(), row.clone())).at(&rows))
        }
        _ => {
            let mut failed = false;
            let whole = entrywise::map_operands(expr, &mut |part| match (varies(part) || !part.is_scalar())
                .then(|| inner(part))
            {
                None => part.clone(),
                Some(Some(rows)) => spread(&rows, &shape),
                Some(None) => {
                    failed = true;
                    Expr::ones(&shape)
                }
            });
            whole.filter(|_| !failed).map(|whole| spread(&whole.broadcast(&shape), &shape))
        }
    }
}

/// A number for each row, repeated across the columns of `shape`.
pub fn spread(per_row: &Expr, shape: &Shape) -> Expr {
    if per_row.is_scalar() || !per_row.shape().is_column() || shape.is_column() {
        return per_row.clone();
    }
    matmul([per_row.clone(), Expr::ones(&Shape::new(Dim::ONE, shape.cols.clone()))])
}

fn slice_over(expr: &Expr, operand: &Expr, row: &Expr, col: &Expr, sweep: &Sweep<'_>) -> Option<Expr> {
    let Shape { rows, cols } = expr.shape().clone();
    let start =
        |position: &Expr| Some(position - sweep.index + sweep.first).filter(|start| !start.contains(sweep.index));
    let count = sweep.count.clone();
    match (row.contains(sweep.index), col.contains(sweep.index)) {
        (true, false) if rows.is_one() => Some(build::slice(operand, &start(row)?, col, &Shape::new(count, cols))),
        (true, false) if operand.shape().is_column() && count.value().is_some_and(|count| count > MOST_UNROLLED) => {
            let first = row - (sweep.index - sweep.first) * rows.expr();
            let (first, blocks) = (Some(first).filter(|first| !first.contains(sweep.index))?, Shape::new(rows, count));
            let all = build::slice(operand, &first, col, &Shape::vector(Dim::of(blocks.count())));
            Some(transpose(&build::reshape(&all, &blocks)))
        }
        (false, true) if cols.is_one() => {
            Some(transpose(&build::slice(operand, row, &start(col)?, &Shape::new(rows, count))))
        }
        (true, true) if expr.is_scalar() => {
            Some(build::diagonal(&build::slice(operand, &start(row)?, &start(col)?, &Shape::new(count.clone(), count))))
        }
        _ => None,
    }
}

fn total_over(operand: &Expr, sweep: &Sweep<'_>) -> Option<Expr> {
    let as_column = |vector: &Expr| if vector.shape().is_row() { transpose(vector) } else { vector.clone() };
    let (fixed, varying) = operand.split_factors(|factor| !factor.contains(sweep.index));
    let function = entrywise::as_function(operand)
        .filter(|(function, _)| !operand.is_affine() && !function.body.contains(sweep.index));
    match function {
        Some((function, base)) if !base.is_scalar() && function.body.is_scalar() && base.contains(sweep.index) => {
            let rows = stack_over(&base, sweep)?;
            Some(Lambda::on(&rows, Over::Rows, |row| build::total(&function.at(row))).at(&rows))
        }
        _ => Some(matmul([stack_over(&varying, sweep)?, as_column(&fixed.broadcast(operand.shape()))])),
    }
}

/// The total over rows of a function that is itself a total over entries.
pub(super) fn total_of_rows(applied: &Applied) -> Option<Expr> {
    let (weight, body) = applied.function.body.split_constant();
    let function = entrywise::function_of(body.operand_of(&Linear::Total)?, &applied.function.formal)?;
    function.body.is_scalar().then(|| weight * build::total(&function.at(&applied.arg)))
}

/// Whether a function of each row, other than a norm, is in neither a sum nor a constraint, and so has no text.
pub fn is_unwritable(expr: &Expr) -> bool {
    match expr.node() {
        Node::Apply(applied) if applied.function.over == Over::Rows => {
            !matches!(applied.function.body.node(), Node::Call(atom, args) if atom.name.starts_with("norm") && args[0] == applied.function.formal)
        }
        _ if expr.is_scalar() => false,
        node => {
            let mut found = false;
            node.for_each_child(&mut |child| found |= is_unwritable(child));
            found
        }
    }
}

/// Whether `expr` reads best with an index.
pub fn needs_index(expr: &Expr) -> bool {
    match expr.node() {
        Node::Apply(applied) if applied.function.over == Over::Rows => true,
        _ if expr.is_scalar() => false,
        node => {
            let mut found = false;
            node.for_each_child(&mut |child| found |= needs_index(child));
            found
        }
    }
}

/// The vector whose consecutive blocks are the rows of `matrix`, if that is how it is written.
fn blocks_of(matrix: &Expr) -> Option<&Expr> {
    matrix.operand_of(&Linear::Transpose)?.operand_of(&Linear::Reshape).filter(|vector| vector.shape().is_column())
}

/// Row `index`, counting from 1, as a column. A scalar is the same in every row.
pub fn row_of(expr: &Expr, index: &Expr) -> Expr {
    let shape = Shape::new(Dim::ONE, expr.shape().cols.clone());
    if let Some(vector) = blocks_of(expr) {
        return build::slice(vector, &((index - 1) * shape.cols.expr()), &0.into(), &shape.transposed());
    }
    match expr.node() {
        _ if expr.is_scalar() => expr.clone(),
        Node::Apply(Applied { function, arg, scale }) if function.over == Over::Rows => {
            let whole = Lambda { over: Over::Whole, ..function.clone() };
            build::apply(whole, row_of(arg, index), scale.as_ref().map(|scale| row_of(scale, index)))
        }
        Node::Stack(rows) if rows.len() == 1 => build::column(rows[0].iter().map(|block| row_of(block, index))),
        _ => entrywise::map_operands(expr, &mut |part| row_of(part, index))
            .map(|row| row.broadcast(&shape.transposed()))
            .unwrap_or_else(|| transpose(&build::slice(expr, &(index - 1), &0.into(), &shape))),
    }
}
