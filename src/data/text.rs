//! A text file as a stream of lines that each end in `\n`, whatever its encoding and line ends.

use super::{DataError, Result, memory};
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

const BLOCK: usize = 1 << 16;

pub struct Text {
    source: DecodeReaderBytes<File, Vec<u8>>,
    buffer: Vec<u8>,
    /// Where the unread part of `buffer` starts.
    start: usize,
    /// The last byte read from the file, which tells a `\r\n` split between blocks and a missing last line end.
    last_byte: u8,
    lines_read: usize,
}

impl Text {
    pub fn open(path: &Path) -> Result<Self> {
        let source = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(File::open(path)?);
        Ok(Self { source, buffer: Vec::new(), start: 0, last_byte: b'\n', lines_read: 0 })
    }

    /// The next line without its end, and its number.
    pub fn line(&mut self) -> Result<Option<(usize, &[u8])>> {
        let mut searched = 0;
        loop {
            if let Some(found) = memchr::memchr(b'\n', &self.buffer[self.start + searched..]) {
                let line = self.start..self.start + searched + found;
                self.start = line.end + 1;
                self.lines_read += 1;
                return Ok(Some((self.lines_read, &self.buffer[line])));
            }
            searched = self.buffer.len() - self.start;
            if !self.refill()? {
                return Ok(None);
            }
        }
    }

    /// The start of the file: enough whole lines to tell its format and layout.
    pub fn sample(path: &Path) -> Result<Vec<u8>> {
        let (mut text, mut sample, mut lines) = (Self::open(path)?, Vec::new(), 0);
        while let Some((_, line)) = text.line()? {
            memory::reserve(&mut sample, line.len() + 1)?;
            sample.extend_from_slice(line);
            sample.push(b'\n');
            lines += usize::from(line.iter().any(u8::is_ascii_digit) && !line.starts_with(b"#"));
            if lines >= 100 && sample.len() > 4096
                || lines >= 4 && sample.len() > BLOCK / 2
                || sample.len() > 256 * BLOCK
            {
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
        let mut previous = std::mem::replace(&mut self.last_byte, self.buffer[self.buffer.len() - 1]);
        if previous != b'\r' && memchr::memchr2(b'\r', 0, &self.buffer[kept..]).is_none() {
            return Ok(true);
        }
        if memchr::memchr(0, &self.buffer[kept..]).is_some() {
            let error = DataError::new("this is not a text file");
            return Err(error.help("unpack a compressed file, and save a spreadsheet as CSV or an array as .npy"));
        }
        let mut end = kept;
        for place in kept..self.buffer.len() {
            let byte = self.buffer[place];
            self.buffer[end] = if byte == b'\r' { b'\n' } else { byte };
            end += usize::from((previous, byte) != (b'\r', b'\n'));
            previous = byte;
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
