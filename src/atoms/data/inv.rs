use crate::atoms::parts::same_shape;
use crate::expr::{
    Atom, EvalError, Expr, Linear, Node, Number, Param, Semantics, Structure, Value, build, definiteness_of,
};
use crate::linalg::Matrix;
use crate::linalg::factor::Cholesky;
use std::sync::Arc;

/// `inv`
pub static INV: Atom = Atom {
    name: "inv",
    summary: "The inverse of a square matrix.",
    params: &[("A", Param::Square)],
    symmetric: true,
    semantics: Semantics::Computed { shape: same_shape, value },
    simplify,
    ..Atom::BLANK
};

fn value(args: &[Value]) -> Result<Value, EvalError> {
    let singular = || EvalError::Invalid("`inv` is given a singular matrix: `pinv` takes one".into());
    let matrix = args[0].matrix()?;
    if let Matrix::Sparse(sparse) = &matrix
        && sparse.triplets().all(|(i, j, entry)| i == j && entry != 0.0)
    {
        return (sparse.nonzeros() == sparse.nrows())
            .then(|| sparse.map(|_, _, entry| 1.0 / entry).into())
            .ok_or_else(singular);
    }
    let dense = args[0].dense()?;
    if args[0].is_symmetric()
        && definiteness_of(&args[0]) == Structure::Pd
        && let Some(factor) = Cholesky::new(&dense)
    {
        return Ok(Matrix::Inverse(Arc::new(factor)).into());
    }
    let inverse = (*dense).clone().lu().try_inverse().ok_or_else(singular)?;
    // Skeel's condition number, which the rows' units do not change.
    let condition = (inverse.abs() * dense.abs().column_sum()).max();
    if condition < 1e15 { Ok(inverse.into()) } else { Err(singular()) }
}

fn simplify(args: &[Expr]) -> Option<Expr> {
    let (content, matrix) = args[0].split_content();
    let (scalar, matrix) = matrix.split_scalar();
    let inverse = match matrix.node() {
        _ if matrix.is_scalar() => matrix,
        Node::Identity => matrix,
        Node::Call(_, inner) if matrix.args_of(&INV).is_some() => inner[0].clone(),
        Node::Linear(Linear::DiagonalMatrix, entries) => build::diagonal_matrix(&entries.pow(-1)),
        Node::Stack(_) => exactly(build::literal_entries(&matrix)?)?,
        _ if matrix != args[0] => INV.of([&matrix]),
        _ => return None,
    };
    Some(inverse / scalar.scaled(content))
}

/// By Gauss-Jordan elimination, for a small matrix of fractions or a diagonal one.
fn exactly(mut rows: Vec<Vec<Expr>>) -> Option<Expr> {
    let size = rows.len();
    let is_diagonal = (0..size).all(|i| (0..size).all(|j| i == j || rows[i][j].is_zero()));
    let is_exact = |entry: &Expr| entry.as_number().and_then(Number::exact).is_some();
    (is_diagonal || (size <= 4 && rows.iter().flatten().all(is_exact))).then_some(())?;
    rows.iter_mut().enumerate().for_each(|(i, row)| row.extend((0..size).map(|j| Expr::from(i64::from(i == j)))));
    for col in 0..size {
        let place = (col..size).find(|&row| !rows[row][col].is_zero())?;
        rows.swap(col, place);
        let pivot: Vec<Expr> = rows[col].iter().map(|entry| entry / &rows[col][col]).collect();
        for row in &mut rows {
            *row = row.iter().zip(&pivot).map(|(entry, above)| entry - &row[col] * above).collect();
        }
        rows[col] = pivot;
    }
    Some(build::stack(rows.into_iter().map(|row| row[size..].to_vec()).collect()))
}
