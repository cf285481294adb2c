//! Decimal points and decimal commas. A file may use either, but each is the other's separator of thousands.

use super::records::Separator;
use crate::data::wording::excerpt;
use crate::data::{DataError, Result};

const PLAIN_NUMBERS: &str = "save the numbers with one decimal mark and no separator of thousands";

/// The first cell with each mark, and its line.
#[derive(Default)]
pub struct Marks {
    point: Option<(usize, String)>,
    comma: Option<(usize, String)>,
    /// Whether some comma cannot be a separator of thousands.
    comma_is_decimal: bool,
}

impl Marks {
    #[inline]
    pub fn note_point(&mut self, cell: &[u8], line: usize) {
        if self.point.is_none() && cell.contains(&b'.') {
            self.point = Some((line, excerpt(cell)));
        }
    }

    pub fn note_comma(&mut self, cell: &[u8], line: usize) {
        self.comma.get_or_insert_with(|| (line, excerpt(cell)));
        let digits = cell.trim_ascii();
        let digits = digits.strip_prefix(b"-").or(digits.strip_prefix(b"+")).unwrap_or(digits);
        self.comma_is_decimal |= digits.len() > 7 || !matches!(digits, [b'1'..=b'9', .., b',', _, b'0'..=b'9', _]);
    }

    /// Whether the file has decimal commas.
    pub fn finish(self, separator: Separator) -> Result<bool> {
        let Some((line, comma)) = self.comma else { return Ok(false) };
        let message = match self.point {
            Some((other, point)) => {
                format!("`{comma}` has a comma but `{point}` on line {other} has a point: one may mark thousands")
            }
            // Spreadsheets put semicolons between cells where the comma is the decimal mark.
            None if self.comma_is_decimal || separator == Separator::Semicolon => return Ok(true),
            None => format!("the comma in `{comma}` could be a decimal comma or mark thousands"),
        };
        Err(DataError::new(message).on_line(line).help(PLAIN_NUMBERS))
    }
}

/// The advice for a cell that would be a number without its separators, such as `1,234.5`.
pub fn grouping_advice(cell: &str) -> Option<&'static str> {
    let is_mark = |letter: char| letter.is_whitespace() || ",.'’".contains(letter);
    let mut groups = cell.trim_start_matches(['-', '+']).split(is_mark);
    let is_grouped = groups.clone().nth(1).is_some_and(|group| group.len() == 3);
    (is_grouped && groups.all(|group| group.bytes().all(|byte| byte.is_ascii_digit()))).then_some(PLAIN_NUMBERS)
}
