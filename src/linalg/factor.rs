//! Dense factorisations.

use super::{Dense, view};
use faer::linalg::solvers::{Llt, Solve};

fn owned(matrix: faer::MatRef<'_, f64>) -> Dense {
    Dense::from_fn(matrix.nrows(), matrix.ncols(), |i, j| matrix[(i, j)])
}

/// The Cholesky factorisation of a positive definite matrix.
#[derive(Debug)]
pub struct Cholesky(Llt<f64>);

impl Cholesky {
    /// Reads the lower triangle. `None` if the matrix is not positive definite.
    pub fn new(matrix: &Dense) -> Option<Self> {
        view(matrix).llt(faer::Side::Lower).ok().map(Self)
    }

    pub fn size(&self) -> usize {
        self.0.L().nrows()
    }

    /// Replaces each column in `columns` by its solution.
    pub fn solve(&self, columns: &mut [f64]) {
        let count = columns.len() / self.size().max(1);
        self.0.solve_in_place(faer::MatMut::from_column_major_slice_mut(columns, self.size(), count));
    }
}

/// The eigenvalues, ascending, and eigenvectors of a symmetric matrix. `None` if it is not finite.
pub fn eigen(symmetric: &Dense) -> Option<(Vec<f64>, Dense)> {
    symmetric.iter().all(|x| x.is_finite()).then_some(())?;
    let factors = view(symmetric).self_adjoint_eigen(faer::Side::Lower).ok()?;
    Some((factors.S().column_vector().iter().copied().collect(), owned(factors.U())))
}

/// The thin `(U, singular values, V)`, values descending. `None` if the matrix is not finite.
pub fn svd(matrix: &Dense) -> Option<(Dense, Vec<f64>, Dense)> {
    matrix.iter().all(|x| x.is_finite()).then_some(())?;
    let factors = view(matrix).thin_svd().ok()?;
    Some((owned(factors.U()), factors.S().column_vector().iter().copied().collect(), owned(factors.V())))
}
