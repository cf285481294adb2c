//! One type for every way that a matrix is stored.

use super::factor::Cholesky;
use super::{Dense, Kernel, Lanes, Sparse, parallel, recent, vector};
use std::sync::Arc;

/// A matrix that is cheap to clone.
#[derive(Clone, Debug)]
pub enum Matrix {
    Dense(Arc<Dense>),
    Sparse(Sparse),
    Kernel(Arc<Kernel>),
    /// The inverse of a positive definite matrix, kept as its factorisation.
    Inverse(Arc<Cholesky>),
}

impl From<Dense> for Matrix {
    fn from(dense: Dense) -> Self {
        Matrix::Dense(Arc::new(dense))
    }
}

impl From<Sparse> for Matrix {
    fn from(sparse: Sparse) -> Self {
        Matrix::Sparse(sparse)
    }
}

impl Matrix {
    pub fn shape(&self) -> (usize, usize) {
        match self {
            Matrix::Dense(dense) => dense.shape(),
            Matrix::Sparse(sparse) => (sparse.nrows(), sparse.ncols()),
            Matrix::Kernel(kernel) => (kernel.size(), kernel.size()),
            Matrix::Inverse(factor) => (factor.size(), factor.size()),
        }
    }

    pub fn nrows(&self) -> usize {
        self.shape().0
    }

    pub fn ncols(&self) -> usize {
        self.shape().1
    }

    /// The number of entries that a product reads.
    pub fn entries(&self) -> usize {
        match self {
            Matrix::Sparse(sparse) => sparse.nonzeros(),
            _ => self.nrows() * self.ncols(),
        }
    }

    /// Whether both are the same storage, or equal columns.
    pub fn is(&self, other: &Matrix) -> bool {
        match (self, other) {
            (Matrix::Dense(own), Matrix::Dense(other)) => Arc::ptr_eq(own, other) || own.ncols() == 1 && own == other,
            (Matrix::Sparse(own), Matrix::Sparse(other)) => own.identity().ptr_eq(&other.identity()),
            _ => false,
        }
    }

    /// Copies a dense matrix, and shares the storage of any other.
    pub fn transpose(&self) -> Matrix {
        match self {
            Matrix::Dense(_) => Lanes::of(self).transposed(),
            Matrix::Sparse(sparse) => sparse.transpose().into(),
            Matrix::Kernel(_) | Matrix::Inverse(_) => self.clone(),
        }
    }

    /// Shares the storage of a matrix that is dense already.
    pub fn to_dense(&self) -> Arc<Dense> {
        match self {
            Matrix::Dense(dense) => dense.clone(),
            Matrix::Sparse(sparse) => Arc::new(sparse.to_dense()),
            Matrix::Kernel(kernel) => Arc::new(kernel.to_dense()),
            Matrix::Inverse(factor) => {
                let mut columns = Dense::identity(factor.size(), factor.size());
                factor.solve(columns.as_mut_slice());
                Arc::new(columns)
            }
        }
    }

    /// Shares the storage of a matrix that is sparse already.
    pub fn to_sparse(&self) -> Sparse {
        match self {
            Matrix::Sparse(sparse) => sparse.clone(),
            _ => Sparse::from_dense(&self.to_dense()),
        }
    }

    /// `out += self * x`
    pub fn add_product(&self, x: &[f64], out: &mut [f64]) {
        recent::add(self, false, x, out, |out| self.add_new_product(x, out));
    }

    fn add_new_product(&self, x: &[f64], out: &mut [f64]) {
        match self {
            Matrix::Dense(dense) => {
                let used: Vec<_> =
                    dense.as_slice().chunks_exact(dense.nrows().max(1)).zip(x).filter(|(_, x)| **x != 0.0).collect();
                parallel::accumulate(out, used.len(), used.len() * dense.nrows() / 2, &|range, out| {
                    used[range].iter().for_each(|(column, x)| vector::add_scaled(out, **x, column));
                });
            }
            Matrix::Sparse(sparse) => sparse.add_product(x, out),
            Matrix::Kernel(kernel) => kernel.add_product(x, out),
            Matrix::Inverse(factor) => {
                let mut solved = x.to_vec();
                factor.solve(&mut solved);
                vector::add_scaled(out, 1.0, &solved);
            }
        }
    }

    /// `|self| * x`, or `|self|' * x` if `transposed`, with no copy. `None` for an implicit matrix.
    pub fn absolute_product(&self, transposed: bool, x: &[f64]) -> Option<Vec<f64>> {
        let (stored, transposed) = match self {
            Matrix::Sparse(sparse) if sparse.stored().1 => (self.transpose(), !transposed),
            Matrix::Sparse(_) | Matrix::Dense(_) => (self.clone(), transposed),
            Matrix::Kernel(_) | Matrix::Inverse(_) => return None,
        };
        let (lanes, mut out) =
            (Lanes::of(&stored), vec![0.0; if transposed { stored.ncols() } else { stored.nrows() }]);
        if transposed {
            parallel::fill(&mut out, lanes.work(), &|first, out| {
                out.iter_mut().zip(&lanes[first..]).for_each(|(out, lane)| *out = lane.absolute_dot(x));
            });
        } else {
            for (lane, x) in lanes.iter().zip(x).filter(|(_, x)| **x != 0.0) {
                lane.for_each(|row, value| out[row] += value.abs() * x);
            }
        }
        Some(out)
    }

    /// `out += self' * y`
    pub fn add_transposed_product(&self, y: &[f64], out: &mut [f64]) {
        recent::add(self, true, y, out, |out| self.add_new_transposed_product(y, out));
    }

    fn add_new_transposed_product(&self, y: &[f64], out: &mut [f64]) {
        match self {
            Matrix::Dense(dense) => parallel::fill(out, dense.len() / 2, &|first, out| {
                let columns = dense.as_slice().chunks_exact(dense.nrows().max(1)).skip(first);
                columns.zip(out).for_each(|(column, out)| *out += vector::dot(column, y));
            }),
            Matrix::Sparse(sparse) => sparse.transpose().add_product(y, out),
            Matrix::Kernel(_) | Matrix::Inverse(_) => self.add_product(y, out),
        }
    }
}
