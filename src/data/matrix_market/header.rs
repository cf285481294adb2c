//! The banner and the line of sizes.

use crate::data::text::{Text, words};
use crate::data::wording::excerpt;
use crate::data::{DataError, Result, cell, memory};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Symmetry {
    General,
    Symmetric,
    Skew,
}

#[derive(Clone, PartialEq)]
pub struct Header {
    /// Such as `coordinate real general`.
    pub description: String,
    pub is_coordinate: bool,
    pub is_pattern: bool,
    pub symmetry: Symmetry,
    pub rows: usize,
    pub cols: usize,
    /// How many entries the file lists.
    pub entries: usize,
}

pub fn recognises(sample: &[u8]) -> bool {
    words(sample).next().is_some_and(|word| word.eq_ignore_ascii_case(b"%%MatrixMarket") || word == b"%MatrixMarket")
}

pub fn is_skipped(line: &[u8]) -> bool {
    matches!(line.trim_ascii_start().first(), None | Some(b'%'))
}

impl Header {
    pub fn read(text: &mut Text) -> Result<Header> {
        let mut header: Option<Header> = None;
        while let Some((number, line)) = text.line()? {
            match header {
                None if !line.trim_ascii().is_empty() => {
                    header = Some(Self::banner(line).map_err(|error| error.on_line(number))?)
                }
                Some(header) if !is_skipped(line) => return header.sized(line).map_err(|error| error.on_line(number)),
                _ => {}
            }
        }
        Err(DataError::new("the file holds no data: it ends before its line of sizes"))
    }

    fn banner(line: &[u8]) -> Result<Header> {
        let parts: Vec<String> = words(line).skip(1).take(5).map(|word| excerpt(word).to_ascii_lowercase()).collect();
        let parts: Vec<&str> = parts.iter().map(String::as_str).collect();
        let (layout, field, symmetry) = match parts[..] {
            [_, _, "complex", ..] => return Err(DataError::new("complex entries are not read: problems are real")),
            [
                "matrix",
                layout @ ("coordinate" | "array"),
                field @ ("real" | "double" | "integer" | "unsigned-integer" | "pattern"),
                symmetry @ ("general" | "symmetric" | "hermitian" | "skew-symmetric"),
            ] if recognises(line) && (layout, field) != ("array", "pattern") => (layout, field, symmetry),
            _ => {
                let error = DataError::new(format!("`{}` is not the banner of a MatrixMarket matrix", excerpt(line)));
                return Err(
                    error.help("the file starts with a line such as `%%MatrixMarket matrix coordinate real general`")
                );
            }
        };
        Ok(Header {
            description: format!("{layout} {field} {symmetry}"),
            is_coordinate: layout == "coordinate",
            is_pattern: field == "pattern",
            symmetry: match symmetry {
                "general" => Symmetry::General,
                "skew-symmetric" => Symmetry::Skew,
                _ => Symmetry::Symmetric,
            },
            rows: 0,
            cols: 0,
            entries: 0,
        })
    }

    fn sized(self, line: &[u8]) -> Result<Header> {
        let sizes: Option<Vec<usize>> = words(line).take(4).map(cell::whole).collect();
        let (rows, cols, entries) = match (sizes.as_deref(), self.is_coordinate) {
            (Some(&[rows, cols, entries]), true) => (rows, cols, entries),
            (Some(&[rows, cols]), false) => {
                memory::check_dense(rows, cols)?;
                let entries = match self.symmetry {
                    Symmetry::General => rows * cols,
                    Symmetry::Symmetric => (rows * cols).saturating_add(rows) / 2,
                    Symmetry::Skew => (rows * cols).saturating_sub(rows) / 2,
                };
                (rows, cols, entries)
            }
            _ => {
                let wanted = if self.is_coordinate { "rows, columns and entries" } else { "rows and columns" };
                return Err(DataError::new(format!("expected the numbers of {wanted}, found `{}`", excerpt(line))));
            }
        };
        memory::check_side(rows.max(cols))?;
        if rows == 0 || cols == 0 {
            return Err(DataError::new(format!("the file holds no data: its matrix is {rows} x {cols}")));
        }
        if self.symmetry != Symmetry::General && rows != cols {
            return Err(DataError::new(format!("a {rows} x {cols} matrix cannot be symmetric or skew-symmetric")));
        }
        Ok(Header { rows, cols, entries, ..self })
    }
}
