//! Eigenvalues and singular values, with those that are only rounding error made zero.

use crate::expr::{Dim, EvalError, Expr, Value};
use crate::linalg::{Dense, factor, vector};

fn without_rounding(mut values: Vec<f64>) -> Vec<f64> {
    let noise = vector::norm_inf(&values) * f64::EPSILON * 4.0 * values.len() as f64;
    values.iter_mut().filter(|value| value.abs() <= noise).for_each(|value| *value = 0.0);
    values
}

fn not_finite() -> EvalError {
    EvalError::Invalid("a matrix with an infinite entry has no spectrum".into())
}

/// The ascending eigenvalues, and eigenvectors, of the symmetric part.
///
/// # Errors
/// If the matrix is not finite.
pub fn eigen(matrix: &Value) -> Result<(Vec<f64>, Dense), EvalError> {
    let matrix = matrix.dense()?;
    let (values, vectors) = factor::eigen(&((&*matrix + matrix.transpose()) / 2.0)).ok_or_else(not_finite)?;
    Ok((without_rounding(values), vectors))
}

/// The thin `(U, singular values, V)`.
///
/// # Errors
/// If the matrix is not finite.
pub fn svd(matrix: &Value) -> Result<(Dense, Vec<f64>, Dense), EvalError> {
    let (left, values, right) = factor::svd(&*matrix.dense()?).ok_or_else(not_finite)?;
    Ok((left, without_rounding(values), right))
}

/// The number of singular values.
pub fn rank_bound(matrix: &Expr) -> Dim {
    let shape = matrix.shape();
    match shape.sizes() {
        _ if shape.is_square() => shape.rows.clone(),
        Some((rows, cols)) => {
            if rows < cols {
                shape.rows.clone()
            } else {
                shape.cols.clone()
            }
        }
        None => Dim::of(super::MINIMUM.of([&shape.rows.expr(), &shape.cols.expr()])),
    }
}
