//! Which reader a file needs, and which options that reader takes.

use super::text::Text;
use super::{DataError, Options, Result, libsvm, matrix_market, npy};
use std::io::Read;
use std::path::Path;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Table,
    Libsvm,
    MatrixMarket,
    Npy,
}

impl Format {
    fn named(name: &str) -> Option<Format> {
        match name.to_ascii_lowercase().as_str() {
            "csv" | "tsv" | "txt" => Some(Format::Table),
            "libsvm" | "svm" | "svmlight" => Some(Format::Libsvm),
            "mtx" | "matrixmarket" => Some(Format::MatrixMarket),
            "npy" => Some(Format::Npy),
            _ => None,
        }
    }

    /// The `format` option decides, then an extension that names one format, then the start of the file.
    pub fn of(path: &Path, options: &Options) -> Result<Format> {
        if let Some(name) = &options.format {
            let unknown = || DataError::new(format!("unknown format `{name}`")).help("use csv, libsvm, mtx or npy");
            return Format::named(name).ok_or_else(unknown);
        }
        let by_extension = path.extension().and_then(|extension| Format::named(extension.to_str()?));
        if let Some(format) = by_extension.filter(|&format| format != Format::Table) {
            return Ok(format);
        }
        let mut start = Vec::new();
        std::fs::File::open(path)?.take(npy::MAGIC.len() as u64).read_to_end(&mut start)?;
        if start == npy::MAGIC {
            return Ok(Format::Npy);
        }
        let sample = Text::sample(path)?;
        Ok(if matrix_market::recognises(&sample) {
            Format::MatrixMarket
        } else if libsvm::recognises(&sample) {
            Format::Libsvm
        } else {
            Format::Table
        })
    }

    /// Refuses an option that this format would ignore.
    pub fn check(self, options: &Options) -> Result<()> {
        let (is_table, is_libsvm) = (self == Format::Table, self == Format::Libsvm);
        let misplaced = [
            ("target", options.target.is_some() && !is_table),
            ("drop", !options.drop.is_empty() && !is_table),
            ("missing", options.missing.is_some() && !is_table),
            ("features", options.features.is_some() && !is_libsvm),
        ];
        let name = match self {
            Format::Table => "a table",
            Format::Libsvm => "a LIBSVM file",
            Format::MatrixMarket => "a MatrixMarket file",
            Format::Npy => "an npy file",
        };
        if let Some((option, _)) = misplaced.into_iter().find(|(_, is_misplaced)| *is_misplaced) {
            return Err(DataError::new(format!("`{option}` does not apply to {name}")).help("leave the option out"));
        }
        if options.wants_target && !is_table && !is_libsvm {
            let error = DataError::new(format!("{name} holds one matrix, but two names are given"));
            return Err(error.help("load it under one name, and take a column as `D[:, end]`"));
        }
        if options.target.is_some() && !options.wants_target {
            let error = DataError::new("`target` gives features and targets, but only one name is given");
            return Err(error.help("put two names on the left, as in `param A, b = load(...)`"));
        }
        match options.missing.as_deref() {
            None | Some("drop") => Ok(()),
            Some(other) => {
                let error = DataError::new(format!("unknown choice `{other}` for `missing`"));
                Err(error.help("`missing=\"drop\"` leaves out the rows with empty cells"))
            }
        }
    }
}
