//! Reads more rows of the kind that a problem has loaded, to be scored by its solution.

use super::{DataFile, Problem};
use crate::data::{self, Loaded, Options};
use crate::syntax::Diagnostic;
use std::path::Path;

impl Problem {
    /// The features in `path`. It may hold the columns that the problem's own file had as targets or left out.
    ///
    /// # Errors
    /// If it cannot be read, or its header names other columns than that of the problem's file.
    pub fn new_rows(&self, path: &Path) -> Result<Loaded, Diagnostic> {
        let mut refusal = None;
        for file in &self.scope.data {
            for options in readings(file) {
                match data::load(path, &options) {
                    Ok(rows) if rows.matrix.ncols() == file.table.shape().1 => return same_columns(rows, file),
                    Ok(_) => {}
                    Err(error) => drop(refusal.get_or_insert(error)),
                }
            }
        }
        data::load(path, &Options::default()).map_err(|error| refusal.unwrap_or(error).into())
    }
}

/// The options that may give the same features from a file like `file`.
fn readings(file: &DataFile) -> Vec<Options> {
    let Options { format, target, drop, .. } = &file.options;
    let without = |drop: Vec<String>| Options { format: format.clone(), drop, ..Options::default() };
    let target: Vec<String> = target.iter().cloned().collect();
    let mut tables = vec![[&drop[..], &target].concat(), drop.clone(), target, Vec::new()];
    tables.dedup();
    let libsvm = Options { features: Some(file.table.shape().1), ..without(Vec::new()) };
    tables.into_iter().map(without).chain([libsvm]).collect()
}

fn same_columns(rows: Loaded, file: &DataFile) -> Result<Loaded, Diagnostic> {
    match rows.columns.iter().zip(&file.columns).find(|(new, old)| !new.eq_ignore_ascii_case(old)) {
        Some((new, old)) => {
            let message = format!("the new rows have the column `{new}` where {} has `{old}`", file.path.display());
            Err(Diagnostic::new(message).help("give both files the same columns, in the same order"))
        }
        None => Ok(rows),
    }
}
