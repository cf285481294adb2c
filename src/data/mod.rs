//! Readers for CSV, LIBSVM, MatrixMarket and npy files.

mod cell;
mod format;
mod labels;
mod libsvm;
mod matrix_market;
mod memory;
mod npy;
mod table;
mod text;
mod wording;

use crate::linalg::{self, Dense, Matrix};
use format::Format;
use labels::Labels;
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
    /// One line for the user: the file's name, the shape, the header, and anything skipped.
    pub summary: String,
}

/// Why a file could not be read, and how to mend it.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct DataError {
    pub message: String,
    pub help: Option<String>,
}

impl DataError {
    fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), help: None }
    }

    fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Puts the place, such as `line 3`, before the message.
    fn at(self, place: impl std::fmt::Display) -> Self {
        Self { message: format!("{place}: {}", self.message), ..self }
    }

    fn on_line(self, line: usize) -> Self {
        self.at(format_args!("line {line}"))
    }
}

impl From<std::io::Error> for DataError {
    fn from(error: std::io::Error) -> Self {
        let message = format!("cannot be read: {error}");
        match error.kind() {
            std::io::ErrorKind::NotFound => Self::new("file not found").help("a path is relative to the problem file"),
            _ => error.downcast().unwrap_or_else(|_| Self::new(message)),
        }
    }
}

type Result<T, E = DataError> = std::result::Result<T, E>;

/// What a reader found, before it is summed up.
struct Contents {
    matrix: Matrix,
    target: Option<Vec<f64>>,
    columns: Vec<String>,
    /// Each choice that the reader made, for the summary.
    notes: Vec<String>,
}

impl Contents {
    fn plain(matrix: impl Into<Matrix>, notes: Vec<String>) -> Self {
        Self { matrix: matrix.into(), target: None, columns: Vec::new(), notes }
    }
}

/// Reads the file at `path`. A single column comes back as an n-by-1 matrix.
///
/// # Errors
/// If it is missing, malformed, ambiguous or too large. The message starts with the path.
pub fn load(path: &Path, options: &Options) -> Result<Loaded, DataError> {
    let Contents { matrix, target, columns, notes } = read(path, options).map_err(|error| error.at(path.display()))?;
    let name = path.file_name().unwrap_or_default().display();
    let mut shape = format!("{}, {}", wording::count(matrix.nrows(), "row"), wording::count(matrix.ncols(), "column"));
    if let Matrix::Sparse(sparse) = &matrix {
        shape = format!("{shape}, {}", wording::count(sparse.nonzeros(), "nonzero"));
    }
    Ok(Loaded { matrix, target, columns, summary: format!("{name}: {shape}; {}", notes.join("; ")) })
}

fn read(path: &Path, options: &Options) -> Result<Contents> {
    let metadata = std::fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(DataError::new("this is not a regular file").help("give the path of one data file"));
    }
    if metadata.len() > 600_000 {
        linalg::prepare();
    }
    let format = Format::of(path, options)?;
    format.check(options)?;
    let mut contents = match format {
        Format::Table => table::read(path, options)?,
        Format::Libsvm => libsvm::read(path, options)?,
        Format::MatrixMarket => matrix_market::read(path, metadata.len())?,
        Format::Npy => npy::read(path, metadata.len())?,
    };
    if options.positive.is_some() && !options.wants_target {
        relabel(&mut contents, options)?;
    }
    if contents.matrix.entries() > 20_000 {
        linalg::prepare();
    }
    Ok(contents)
}

/// Applies `positive` to a file that holds labels alone.
fn relabel(contents: &mut Contents, options: &Options) -> Result<()> {
    if contents.matrix.ncols() != 1 {
        let error = DataError::new("`positive` needs targets, or a file of one column");
        return Err(error.help("put two names on the left, as in `param A, y = load(...)`"));
    }
    let mut labels = Labels::new(options);
    for &value in contents.matrix.to_dense().iter() {
        labels.push_number(value)?;
    }
    contents.matrix = Dense::from_vec(contents.matrix.nrows(), 1, labels.finish(&mut contents.notes)?).into();
    Ok(())
}
