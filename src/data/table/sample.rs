//! The first rows of a table, split by the separator that makes the most numbers of them.

use super::records::{Records, Separator, is_blank, is_comment};
use crate::data::cell::{self, Cell};
use csv::ByteRecord;

pub struct Row {
    pub line: usize,
    pub record: ByteRecord,
    /// What each cell holds, up to the last that is not blank.
    pub cells: Vec<Cell>,
}

impl Row {
    pub fn text(&self, column: usize) -> String {
        cell::cleaned(self.record.get(column).unwrap_or_default())
    }

    pub fn is_blank_at(&self, column: usize) -> bool {
        self.record.get(column).is_none_or(is_blank)
    }

    pub fn numbers(&self) -> usize {
        self.cells.iter().filter(|cell| cell.number().is_some()).count()
    }

    pub fn is_comment(&self) -> bool {
        is_comment(&self.record)
    }
}

pub struct Sample {
    pub separator: Separator,
    /// Without the empty ones.
    pub rows: Vec<Row>,
    /// Whether the last row starts with a quote and does not end with one.
    pub quotes_first_column: bool,
}

impl Sample {
    pub fn of(text: &[u8]) -> Sample {
        let mut best = Sample::split(text, Separator::Comma);
        for separator in [Separator::Tab, Separator::Semicolon, Separator::Bar, Separator::Spaces] {
            if memchr::memchr(separator as u8, text).is_some() {
                let other = Sample::split(text, separator);
                if other.score() > best.score() {
                    best = other;
                }
            }
        }
        if best.separator == Separator::Comma && best.rows.first().is_some_and(|row| row.record.len() == 1) {
            let whole = Sample::split(text, Separator::Semicolon);
            if whole.is_one_named_column() {
                return whole;
            }
        }
        best
    }

    /// Rows such as `1,5` directly under a single name are one column with decimal commas.
    fn is_one_named_column(&self) -> bool {
        let is_name = |row: &&Row| row.cells == [Cell::Name] && !row.text(0).contains(',');
        let (names, body) = self.rows.split_at(self.rows.iter().take_while(is_name).count());
        names.last().zip(body.first()).is_some_and(|(name, first)| name.line + 1 == first.line)
            && body.iter().all(|row| row.cells.len() == 1 && row.numbers() == 1)
    }

    fn split(text: &[u8], separator: Separator) -> Sample {
        let (mut records, mut rows) = (Records::new(text, separator), Vec::new());
        // The sample may end inside a quote. If the file does too, reading it will say so.
        while let Ok(Some((line, record))) = records.next() {
            let width = record.len() - record.iter().rev().take_while(|cell| is_blank(cell)).count();
            if width > 0 {
                rows.push(Row {
                    line,
                    cells: record.iter().take(width).map(Cell::of).collect(),
                    record: record.clone(),
                });
            }
        }
        let last = text.trim_ascii_end().rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
        Sample { separator, rows, quotes_first_column: last.starts_with(b"\"") && !last.ends_with(b"\"") }
    }

    /// The share of each row's cells that are numbers, summed. A lone `1,5` is no evidence against commas.
    fn score(&self) -> f64 {
        let share = |row: &Row| match row.cells[..] {
            [Cell::CommaNumber(_)] if row.record.len() == 1 => 0.0,
            _ => row.numbers() as f64 / row.cells.iter().filter(|&&cell| cell != Cell::Missing).count().max(1) as f64,
        };
        self.rows.iter().filter(|row| !row.is_comment()).map(share).sum()
    }
}
