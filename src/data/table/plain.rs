//! The fast way through a table of plain numbers: on several threads, straight into the matrix.
//!
//! It reports nothing. At the first cell that needs any judgement it gives up, and the table is read with care.

use super::columns::Role;
use super::plain_line::{Dialect, Line};
use crate::data::memory;
use crate::data::text::Text;
use crate::linalg::parallel;
use faer::{MatMut, MatRef};
use std::fs::File;
use std::io::{BufRead, BufReader, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

/// The bytes in one share of a large file. A thread that is held up then leaves the rest to the others.
const SHARE: u64 = 2_000_000;

pub struct Plain {
    /// The features and then the target, column after column, of the complete lines.
    pub by_column: Vec<f64>,
    pub lines: Vec<Line>,
    /// The labels, if the targets are their places here.
    pub classes: Vec<Vec<u8>>,
}

pub struct Plan<'a> {
    pub path: &'a Path,
    pub dialect: Dialect<'a>,
    pub skipped_lines: usize,
}

/// One thread's share of the file and of the result.
struct Part<'a> {
    bytes: Range<u64>,
    rows: MatMut<'a, f64>,
    lines: &'a mut [Line],
    classes: Vec<Vec<u8>>,
    is_read: bool,
}

impl Plan<'_> {
    pub fn read(&self) -> Option<Plain> {
        let size = std::fs::metadata(self.path).ok()?.len();
        // The threads are yet to start, so a small file is quicker without them.
        let work = usize::try_from(size).ok()? / 3 * 2;
        let count = parallel::threads(work).max((size / SHARE) as usize);
        let mut shares: Vec<_> = self.split(size, count)?.map(|bytes| (bytes, None)).collect();
        parallel::fill(&mut shares, work, &|_, shares| {
            shares.iter_mut().for_each(|(bytes, lines)| *lines = self.count_lines(bytes));
        });
        let height: usize = shares.iter().map(|share| share.1).sum::<Option<usize>>()?;
        let width = self.dialect.roles.iter().filter(|role| matches!(role, Role::Feature | Role::Target)).count();
        // Each cell takes a byte, unless most lines are empty or ragged.
        memory::check_dense(height, width).ok().filter(|()| (height * width) as u64 <= size)?;
        let (mut by_column, mut lines) = (memory::zeros(height * width).ok()?, memory::zeros(height).ok()?);

        let mut parts = Vec::new();
        let mut rest = (MatMut::from_column_major_slice_mut(&mut by_column, height, width), &mut lines[..]);
        for (bytes, count) in shares {
            let (rows, lines) = (rest.0.split_at_row_mut(count?), rest.1.split_at_mut(count?));
            parts.push(Part { bytes, rows: rows.0, lines: lines.0, classes: Vec::new(), is_read: false });
            rest = (rows.1, lines.1);
        }
        parallel::fill(&mut parts, work, &|_, parts| {
            parts.iter_mut().for_each(|part| part.is_read = self.read_part(part).is_some());
        });
        parts.iter().all(|part| part.is_read).then_some(())?;
        let mut classes = Vec::new();
        for part in parts.iter_mut().filter(|part| !part.classes.is_empty()) {
            part.rows.as_mut().col_mut(width - 1).iter_mut().for_each(|place| *place += classes.len() as f64);
            classes.append(&mut part.classes);
        }
        keep_complete(&mut by_column, &lines);
        Some(Plain { by_column, lines, classes })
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
        let tile_height = (4096 / width).clamp(8, 256).min(part.lines.len());
        let mut tile = memory::zeros(tile_height * width).ok()?;
        let (mut done, mut height) = (0, 0);
        while let Some(mut block) = text.lines().ok()? {
            while !block.is_empty() {
                let line = part.lines.get_mut(done)?;
                (*line, block) = self.dialect.read(block, &mut tile[height * width..][..width], &mut part.classes)?;
                (done, height) = (done + 1, height + 1);
                if height == tile_height || done == part.lines.len() {
                    let rows = MatRef::from_row_major_slice(&tile[..height * width], height, width);
                    part.rows.as_mut().subrows_mut(done - height, height).copy_from(rows);
                    height = 0;
                }
            }
        }
        (done == part.lines.len()).then_some(())
    }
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
