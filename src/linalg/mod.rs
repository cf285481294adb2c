//! Dense, sparse and implicit linear maps, and factorisations.

pub mod factor;
mod kernel;
mod map;
mod matrix;
mod sparse;
pub mod vector;

pub use kernel::{Kernel, KernelKind};
pub use map::{Map, Operator, Part, Weights};
pub use matrix::Matrix;
pub use sparse::{Compressed, Sparse};

/// A dense matrix, stored by columns.
pub type Dense = nalgebra::DMatrix<f64>;

/// The most entries that one dense array may have: 2 GB of numbers.
pub const MAX_ENTRIES: usize = 250_000_000;

/// A dense matrix as faer sees it, with no copy.
pub fn view(matrix: &Dense) -> faer::MatRef<'_, f64> {
    faer::MatRef::from_column_major_slice(matrix.as_slice(), matrix.nrows(), matrix.ncols())
}

/// The product of two views, each of which may be transposed.
pub fn product(left: faer::MatRef<'_, f64>, right: faer::MatRef<'_, f64>) -> Dense {
    let (rows, cols) = (left.nrows(), right.ncols());
    let mut out = Dense::zeros(rows, cols);
    let target = faer::MatMut::from_column_major_slice_mut(out.as_mut_slice(), rows, cols);
    faer::linalg::matmul::matmul(target, faer::Accum::Replace, left, right, 1.0, faer::Par::Seq);
    out
}
