//! Readers for CSV, LIBSVM, MatrixMarket and npy files.

use crate::linalg::Matrix;
use std::path::Path;

/// The options of `load(...)`.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub format: Option<String>,
    /// Whether the statement names targets as well as features.
    pub wants_target: bool,
    pub target: Option<String>,
    pub drop: Vec<String>,
    pub positive: Option<String>,
    pub missing: Option<String>,
    pub features: Option<usize>,
}

/// What a file held.
#[derive(Clone, Debug)]
pub struct Loaded {
    pub matrix: Matrix,
    pub target: Option<Vec<f64>>,
    /// The header's name for each column of `matrix`; empty without a header.
    pub columns: Vec<String>,
    /// One line for the user: the shape, the header, and anything skipped.
    pub summary: String,
}

/// Why a file could not be read, and how to mend it.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct DataError {
    pub message: String,
    pub help: Option<String>,
}

/// Reads the file at `path`.
///
/// # Errors
/// If it is missing, malformed, ambiguous or too large.
pub fn load(_path: &Path, _options: &Options) -> Result<Loaded, DataError> {
    todo!()
}
