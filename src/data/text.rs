//! A text file as a stream of lines that each end in `\n`, whatever its encoding and line ends.

use super::{DataError, Result, memory};
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

const BLOCK: usize = 1 << 16;
/// In bytes.
const LONGEST_LINE: usize = 64_000_000;
/// In lines.
const LONGEST_SAMPLE: usize = 10_000;

pub struct Text {
    source: DecodeReaderBytes<io::Take<File>, Vec<u8>>,
    buffer: Vec<u8>,
    /// Where the unread part of `buffer` starts.
    start: usize,
    /// The last byte read from the file, which tells a `\r\n` split between blocks and a missing last line end.
    last_byte: u8,
    lines_read: usize,
}

impl Text {
    pub fn open(path: &Path) -> Result<Self> {
        Self::open_part(path, 0..u64::MAX)
    }

    pub fn open_part(path: &Path, bytes: Range<u64>) -> Result<Self> {
        let mut file = File::open(path)?;
        file.seek(SeekFrom::Start(bytes.start))?;
        let part = file.take(bytes.end.saturating_sub(bytes.start));
        let source = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(part);
        Ok(Self { source, buffer: Vec::new(), start: 0, last_byte: b'\n', lines_read: 0 })
    }

    /// The next line without its end, and its number.
    pub fn line(&mut self) -> Result<Option<(usize, &[u8])>> {
        self.lines_read += 1;
        let number = self.lines_read;
        Ok(self.take_through(memchr::memchr)?.map(|line| (number, &line[..line.len() - 1])))
    }

    /// As many whole lines as are at hand, with their ends.
    pub fn lines(&mut self) -> Result<Option<&[u8]>> {
        self.take_through(memchr::memrchr)
    }

    /// The unread bytes, up to and with the line end that `find` picks.
    #[inline]
    fn take_through(&mut self, find: impl Fn(u8, &[u8]) -> Option<usize>) -> Result<Option<&[u8]>> {
        let mut searched = 0;
        loop {
            if let Some(found) = find(b'\n', &self.buffer[self.start + searched..]) {
                let taken = self.start..self.start + searched + found + 1;
                self.start = taken.end;
                return Ok(Some(&self.buffer[taken]));
            }
            searched = self.buffer.len() - self.start;
            if searched > LONGEST_LINE {
                let error = DataError::new(format!("a line is too large: the limit is {LONGEST_LINE} bytes"));
                return Err(error.help("save a long vector with one value a line, or as .npy"));
            }
            if !self.refill()? {
                return Ok(None);
            }
        }
    }

    /// The start of the file: enough whole lines to tell its format and layout.
    pub fn sample(path: &Path) -> Result<Vec<u8>> {
        let (mut text, mut sample, mut with_digits) = (Self::open(path)?, Vec::new(), 0);
        while let Some((number, line)) = text.line()? {
            memory::reserve(&mut sample, line.len() + 1)?;
            sample.extend_from_slice(line);
            sample.push(b'\n');
            with_digits += usize::from(line.iter().any(u8::is_ascii_digit) && !line.starts_with(b"#"));
            // Long lines say more, so fewer of them will do.
            let is_enough = with_digits >= 40 && sample.len() > 2048 || with_digits >= 4 && sample.len() > BLOCK / 2;
            if is_enough || number == LONGEST_SAMPLE || sample.len() > LONGEST_LINE {
                break;
            }
        }
        Ok(sample)
    }

    /// Adds a block to the unread bytes. False at the end of the file.
    fn refill(&mut self) -> Result<bool> {
        self.buffer.drain(..std::mem::take(&mut self.start));
        let kept = self.buffer.len();
        memory::reserve(&mut self.buffer, BLOCK)?;
        if (&mut self.source).take(BLOCK as u64).read_to_end(&mut self.buffer)? == 0 {
            if matches!(self.last_byte, b'\n' | b'\r') {
                return Ok(false);
            }
            self.buffer.push(b'\n');
        }
        let previous = std::mem::replace(&mut self.last_byte, self.buffer[self.buffer.len() - 1]);
        let mut from = kept + usize::from((previous, self.buffer[kept]) == (b'\r', b'\n'));
        let mut end = kept;
        while from < self.buffer.len() {
            let stop = memchr::memchr2(b'\r', 0, &self.buffer[from..]).map_or(self.buffer.len(), |found| from + found);
            if from != end {
                self.buffer.copy_within(from..stop, end);
            }
            end += stop - from;
            from = stop + 1;
            match self.buffer[stop..] {
                [0, ..] => {
                    let error = DataError::new("this is not a text file");
                    return Err(
                        error.help("unpack a compressed file, and save a spreadsheet as CSV or an array as .npy")
                    );
                }
                [] | [_, b'\n', ..] => {}
                _ => (self.buffer[end], end) = (b'\n', end + 1),
            }
        }
        self.buffer.truncate(end);
        Ok(true)
    }
}

impl Read for Text {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while self.start == self.buffer.len() && self.refill().map_err(io::Error::other)? {}
        let count = (&self.buffer[self.start..]).read(out)?;
        self.start += count;
        Ok(count)
    }
}

/// The words of a line, between ASCII white space.
pub fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}
