//! The rows of a table, split into cells, with their line numbers.

use crate::data::{DataError, Result};
use csv::ByteRecord;
use std::io::{self, Read};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Separator {
    Comma = b',' as isize,
    Tab = b'\t' as isize,
    Semicolon = b';' as isize,
    Bar = b'|' as isize,
    /// Any run of spaces and tabs.
    Spaces = b' ' as isize,
}

/// The parser's input. It turns tabs into spaces where either separates, since the CSV parser takes one separator.
struct Input<R> {
    source: R,
    separator: Separator,
    is_exhausted: bool,
}

impl<R: Read> Read for Input<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let count = self.source.read(out)?;
        self.is_exhausted = count == 0;
        if self.separator == Separator::Spaces {
            out[..count].iter_mut().for_each(|byte| *byte = if *byte == b'\t' { b' ' } else { *byte });
        }
        Ok(count)
    }
}

pub struct Records<R> {
    reader: csv::Reader<Input<R>>,
    record: ByteRecord,
    without_gaps: ByteRecord,
}

impl<R: Read> Records<R> {
    /// Every line of `source` must end in `\n`.
    pub fn new(source: R, separator: Separator) -> Self {
        let mut builder = csv::ReaderBuilder::new();
        builder.has_headers(false).flexible(true).delimiter(separator as u8).buffer_capacity(1 << 16);
        let reader = builder.from_reader(Input { source, separator, is_exhausted: false });
        Self { reader, record: ByteRecord::new(), without_gaps: ByteRecord::new() }
    }

    /// The next row, and the number of the line that it ends on.
    pub fn next(&mut self) -> Result<Option<(usize, &ByteRecord)>> {
        let found = self.reader.read_byte_record(&mut self.record).map_err(|error| match error.into_kind() {
            csv::ErrorKind::Io(error) => DataError::from(error),
            other => DataError::new(format!("cannot be read as a table: {other:?}")),
        })?;
        if !found {
            return Ok(None);
        }
        let (line, cells) = (self.reader.position().line() as usize - 1, self.record.as_slice());
        // Every line has its end, so only an open quote makes the parser look past the last.
        if self.reader.get_ref().is_exhausted {
            let breaks = memchr::memchr_iter(b'\n', cells).count();
            return Err(DataError::new("a quote is never closed").on_line(line + 1 - breaks));
        }
        if self.reader.get_ref().separator != Separator::Spaces || !self.record.iter().any(<[u8]>::is_empty) {
            return Ok(Some((line, &self.record)));
        }
        self.without_gaps.clear();
        self.without_gaps.extend(self.record.iter().filter(|cell| !cell.is_empty()));
        Ok(Some((line, &self.without_gaps)))
    }
}

pub fn is_blank(cell: &[u8]) -> bool {
    !cell.first().is_some_and(u8::is_ascii_graphic) && String::from_utf8_lossy(cell).trim().is_empty()
}

/// A line that starts with `# `, or the fence of a pasted block. The space tells a comment from a cell such as `#N/A`.
pub fn is_comment(record: &ByteRecord) -> bool {
    record.get(0).is_some_and(|first| first == b"#" || first.starts_with(b"# ") || first.starts_with(b"```"))
}
