//! Values from the arrays that callers hold.

use crate::expr::Value;
use crate::linalg::Sparse;
use nalgebra::DVector;
use nalgebra_sparse::{CooMatrix, CscMatrix, CsrMatrix};

impl From<f64> for Value {
    fn from(scalar: f64) -> Self {
        Value::Scalar(scalar)
    }
}

impl From<Vec<f64>> for Value {
    fn from(entries: Vec<f64>) -> Self {
        Value::vector(entries)
    }
}

impl From<DVector<f64>> for Value {
    fn from(vector: DVector<f64>) -> Self {
        Value::vector(vector.data.into())
    }
}

macro_rules! from_sparse {
    ($($format:ident),*) => {$(
        impl From<&$format<f64>> for Value {
            /// # Panics
            /// If the matrix has more rows or columns than a `u32` counts.
            fn from(matrix: &$format<f64>) -> Self {
                assert!(u32::try_from(matrix.nrows().max(matrix.ncols())).is_ok(), "too many rows or columns");
                let entries = matrix.triplet_iter().map(|(row, col, entry)| (row as u32, col as u32, *entry));
                Sparse::from_triplets(matrix.nrows(), matrix.ncols(), entries.collect()).into()
            }
        }
    )*};
}

from_sparse!(CooMatrix, CscMatrix, CsrMatrix);
