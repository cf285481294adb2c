//! The fast way through a table of plain numbers: on several threads, straight into the matrix.
//!
//! It reports nothing. At the first cell that needs any judgement it gives up, and the table is read with care.

use super::columns::Role;
use super::records::Separator;
use super::short_decimal;
use crate::data::memory;
use crate::data::text::Text;
use crate::linalg::parallel;
use faer::{MatMut, MatRef};
use std::fs::File;
use std::io::{BufRead, BufReader, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

/// Reading a byte takes about as long as this many multiplications.
const WORK_PER_BYTE: usize = 4;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Line {
    #[default]
    Empty,
    Incomplete,
    Complete,
}

pub struct Plain {
    /// The features and then the target, column after column, of the complete lines.
    pub by_column: Vec<f64>,
    pub lines: Vec<Line>,
}

pub struct Plan<'a> {
    pub path: &'a Path,
    pub separator: Separator,
    pub roles: &'a [Role],
    pub skipped_lines: usize,
    pub drops_missing: bool,
}

/// One thread's share of the file and of the result.
struct Part<'a> {
    bytes: Range<u64>,
    rows: MatMut<'a, f64>,
    lines: &'a mut [Line],
    is_read: bool,
}

impl Plan<'_> {
    pub fn read(&self) -> Option<Plain> {
        let size = std::fs::metadata(self.path).ok()?.len();
        let work = usize::try_from(size).ok()?.saturating_mul(WORK_PER_BYTE);
        let mut shares: Vec<_> = self.split(size, parallel::threads(work))?.map(|bytes| (bytes, None)).collect();
        parallel::fill(&mut shares, work, &|_, shares| {
            shares.iter_mut().for_each(|(bytes, lines)| *lines = self.count_lines(bytes));
        });
        let height: usize = shares.iter().map(|share| share.1).sum::<Option<usize>>()?;
        let width = self.roles.iter().filter(|role| matches!(role, Role::Feature | Role::Target)).count();
        // Each cell takes a byte, unless most lines are empty or ragged.
        memory::check_dense(height, width).ok().filter(|()| (height * width) as u64 <= size)?;
        let (mut by_column, mut lines) = (memory::zeros(height * width).ok()?, memory::zeros(height).ok()?);

        let mut parts = Vec::new();
        let mut rest = (MatMut::from_column_major_slice_mut(&mut by_column, height, width), &mut lines[..]);
        for (bytes, count) in shares {
            let (rows, lines) = (rest.0.split_at_row_mut(count?), rest.1.split_at_mut(count?));
            parts.push(Part { bytes, rows: rows.0, lines: lines.0, is_read: false });
            rest = (rows.1, lines.1);
        }
        parallel::fill(&mut parts, work, &|_, parts| {
            parts.iter_mut().for_each(|part| part.is_read = self.read_part(part).is_some());
        });
        parts.iter().all(|part| part.is_read).then_some(())?;
        keep_complete(&mut by_column, &lines);
        Some(Plain { by_column, lines })
    }

    /// Ranges of whole lines, of about equal size.
    fn split(&self, size: u64, count: usize) -> Option<impl Iterator<Item = Range<u64>>> {
        let mut file = BufReader::new(File::open(self.path).ok()?);
        let mut cuts = vec![0];
        for share in 1..count as u64 {
            let middle = file.seek(SeekFrom::Start(size / count as u64 * share)).ok()?;
            cuts.push(middle + file.skip_until(b'\n').ok()? as u64);
        }
        cuts.push(size);
        Some((0..count).map(move |share| cuts[share]..cuts[share + 1]))
    }

    fn open(&self, bytes: &Range<u64>) -> Option<Text> {
        let mut text = Text::open_part(self.path, bytes.clone()).ok()?;
        for _ in (0..self.skipped_lines).filter(|_| bytes.start == 0) {
            text.line().ok()??;
        }
        Some(text)
    }

    fn count_lines(&self, bytes: &Range<u64>) -> Option<usize> {
        let (mut text, mut count) = (self.open(bytes)?, 0);
        while let Some(block) = text.lines().ok()? {
            count += memchr::memchr_iter(b'\n', block).count();
        }
        Some(count)
    }

    fn read_part(&self, part: &mut Part) -> Option<()> {
        let (mut text, width) = (self.open(&part.bytes)?, part.rows.ncols());
        // Rows gather in a tile that stays in the cache, and go to the columns a run at a time.
        let tile_height = (16_384 / width).clamp(8, 256).min(part.lines.len());
        let mut tile = memory::zeros(tile_height * width).ok()?;
        let mut done = 0;
        while let Some(mut block) = text.lines().ok()? {
            while !block.is_empty() {
                let line = part.lines.get_mut(done)?;
                (*line, block) = self.read_line(block, &mut tile[done % tile_height * width..][..width])?;
                done += 1;
                if done % tile_height == 0 || done == part.lines.len() {
                    let height = (done - 1) % tile_height + 1;
                    let rows = MatRef::from_row_major_slice(&tile[..height * width], height, width);
                    part.rows.as_mut().subrows_mut(done - height, height).copy_from(rows);
                }
            }
        }
        (done == part.lines.len()).then_some(())
    }

    /// Reads the first line of `text` into `row`, and returns the text after it.
    fn read_line<'t>(&self, mut text: &'t [u8], row: &mut [f64]) -> Option<(Line, &'t [u8])> {
        if let [b'\n', rest @ ..] = text {
            return Some((Line::Empty, rest));
        }
        let (mut filled, mut missing) = (0, 0);
        for (column, &role) in self.roles.iter().enumerate() {
            let end = if column + 1 == self.roles.len() { b'\n' } else { self.separator as u8 };
            if !matches!(role, Role::Feature | Role::Target) {
                text = self.skip_cell(text, end, role)?;
                continue;
            }
            let (value, length) = match short_decimal::leading(text, end) {
                Some(number) => number,
                None if text[0] == end && self.drops_missing && self.separator != Separator::Spaces => {
                    missing += 1;
                    (0.0, 0)
                }
                None => any_number(text, end)?,
            };
            row[if role == Role::Target { row.len() - 1 } else { filled }] = value;
            filled += usize::from(role == Role::Feature);
            text = &text[length + 1..];
        }
        (missing < row.len()).then_some((if missing == 0 { Line::Complete } else { Line::Incomplete }, text))
    }

    /// The text after a cell that is not read, and which `end` must follow.
    fn skip_cell<'t>(&self, text: &'t [u8], end: u8, role: Role) -> Option<&'t [u8]> {
        let length = match text {
            [b'#' | b'`', ..] => return None,
            [b'"', inside @ ..] => memchr::memchr2(b'"', b'\n', inside).filter(|&close| inside[close] == b'"')? + 2,
            _ => memchr::memchr3(self.separator as u8, b'\n', b'\t', text)?,
        };
        let fits = if length == 0 { self.separator != Separator::Spaces } else { role == Role::Dropped };
        (fits && text[length] == end).then(|| &text[length + 1..])
    }
}

/// A finite number after any spaces, which `end` must follow, and the length of both.
#[inline]
fn any_number(text: &[u8], end: u8) -> Option<(f64, usize)> {
    let spaces = text.iter().position(|&byte| byte != b' ')?;
    let (value, length): (f64, usize) = fast_float2::parse_partial(&text[spaces..]).ok()?;
    (value.is_finite() && text[spaces + length] == end).then_some((value, spaces + length))
}

/// Closes the gaps that other lines left in each column.
fn keep_complete(by_column: &mut Vec<f64>, lines: &[Line]) {
    let (mut runs, mut start) = (Vec::new(), 0);
    for run in lines.chunk_by(|line, next| line == next) {
        if run[0] == Line::Complete {
            runs.push(start..start + run.len());
        }
        start += run.len();
    }
    let mut kept = 0;
    for top in (0..by_column.len()).step_by(lines.len().max(1)) {
        for run in &runs {
            if top + run.start != kept {
                by_column.copy_within(top + run.start..top + run.end, kept);
            }
            kept += run.len();
        }
    }
    by_column.truncate(kept);
}
