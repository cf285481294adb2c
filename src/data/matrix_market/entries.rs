//! The entries of a file, checked against its header.

use super::header::{Header, Symmetry, is_skipped};
use crate::data::text::{Text, words};
use crate::data::wording::excerpt;
use crate::data::{DataError, Result, cell};
use std::cmp::Ordering;
use std::path::Path;

/// Calls `visit(row, column, value)`, counting from 0, on the first `most` entries and their mirror images.
pub fn each(
    path: &Path,
    header: &Header,
    most: usize,
    mut visit: impl FnMut(usize, usize, f64) -> Result<()>,
) -> Result<()> {
    let mut text = Text::open(path)?;
    Header::read(&mut text)?;
    let mut cursor = Cursor { header, count: 0, next: (first_row(header, 0), 0), triangle: None };
    while let Some((number, line)) = text.line()? {
        if cursor.count == most {
            return Ok(());
        }
        if is_skipped(line) {
            continue;
        }
        let (row, col, value) = cursor.entry(line).map_err(|error| error.on_line(number))?;
        if value != 0.0 {
            visit(row, col, value)?;
            if row != col && header.symmetry != Symmetry::General {
                visit(col, row, if header.symmetry == Symmetry::Skew { -value } else { value })?;
            }
        }
    }
    if cursor.count < header.entries {
        let error =
            DataError::new(format!("the header promises {} entries, but there are {}", header.entries, cursor.count));
        return Err(error.help("the file may have been cut short"));
    }
    Ok(())
}

/// An array lists each column from this row down.
fn first_row(header: &Header, col: usize) -> usize {
    match header.symmetry {
        Symmetry::General => 0,
        Symmetry::Symmetric => col,
        Symmetry::Skew => col + 1,
    }
}

struct Cursor<'a> {
    header: &'a Header,
    count: usize,
    /// The place of an array's next entry.
    next: (usize, usize),
    /// The side of the diagonal that a symmetric file has used so far.
    triangle: Option<Ordering>,
}

impl Cursor<'_> {
    fn entry(&mut self, line: &[u8]) -> Result<(usize, usize, f64)> {
        let header = self.header;
        if self.count == header.entries {
            return Err(DataError::new(format!("there are more entries than the {} of the header", header.entries)));
        }
        self.count += 1;
        let (row, col, value) = self.fields(line).ok_or_else(|| {
            let wanted = match (header.is_coordinate, header.is_pattern) {
                (true, true) => "a row and a column",
                (true, false) => "a row, a column and a finite value",
                (false, _) => "one finite value",
            };
            DataError::new(format!("expected {wanted}, found `{}`", excerpt(line)))
        })?;
        if !(1..=header.rows).contains(&row) || !(1..=header.cols).contains(&col) {
            let error =
                DataError::new(format!("({row}, {col}) is outside the {} x {} matrix", header.rows, header.cols));
            return Err(error.help("rows and columns start at 1"));
        }
        let side = row.cmp(&col);
        // Mirroring a file that lists both triangles would double them.
        if header.symmetry != Symmetry::General && side.is_ne() && *self.triangle.get_or_insert(side) != side {
            let error = DataError::new("this file has entries on both sides of the diagonal, but should list one side");
            return Err(error.help("if it lists the whole matrix, say `general` in its first line"));
        }
        Ok((row - 1, col - 1, value))
    }

    /// The row and column, counting from 1, and the value.
    fn fields(&mut self, line: &[u8]) -> Option<(usize, usize, f64)> {
        let mut words = words(line);
        let (row, col) = if self.header.is_coordinate {
            (cell::whole(words.next()?)?, cell::whole(words.next()?)?)
        } else {
            let (row, col) = self.next;
            self.next =
                if row + 1 < self.header.rows { (row + 1, col) } else { (first_row(self.header, col + 1), col + 1) };
            (row + 1, col + 1)
        };
        let value = if self.header.is_pattern { 1.0 } else { cell::finite(words.next()?)? };
        words.next().is_none().then_some((row, col, value))
    }
}
