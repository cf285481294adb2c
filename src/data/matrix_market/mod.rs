//! MatrixMarket files: coordinate and array layouts, with every real field and symmetry.

mod entries;
mod header;

pub use header::recognises;

use super::text::Text;
use super::wording::count;
use super::{Contents, DataError, Result, memory};
use crate::linalg::{Compressed, Dense, Sparse};
use header::Header;
use std::path::Path;

pub fn read(path: &Path, file_size: u64) -> Result<Contents> {
    let header = Header::read(&mut Text::open(path)?)?;
    // An entry takes a digit and a line end at the least.
    if header.entries as u64 > file_size / 2 {
        let message =
            format!("the header promises {} entries, too large for a file of {file_size} bytes", header.entries);
        return Err(DataError::new(message).help("the file may have been cut short"));
    }
    let mut notes = vec![format!("MatrixMarket {}", header.description)];
    Ok(if header.is_coordinate {
        Contents::plain(sparse(path, &header, &mut notes)?, notes)
    } else {
        Contents::plain(dense(path, &header)?, notes)
    })
}

fn dense(path: &Path, header: &Header) -> Result<Dense> {
    let mut matrix = Dense::from_vec(header.rows, header.cols, memory::zeros(header.rows * header.cols)?);
    entries::each(path, header, usize::MAX, |row, col, value| {
        matrix[(row, col)] = value;
        Ok(())
    })?;
    Ok(matrix)
}

/// Reads the file twice, to count and then to place, so that nothing but the matrix is ever held.
fn sparse(path: &Path, header: &Header, notes: &mut Vec<String>) -> Result<Sparse> {
    let by_row = runs_along_rows(path, header)?;
    let orient = |row: usize, col: usize| if by_row { (row, col) } else { (col, row) };
    let (lane_count, lane_length) = orient(header.rows, header.cols);

    // The count of a lane goes two places on. Summed, `starts[lane + 1]` is then its next free place, and ends as its end.
    let mut starts: Vec<usize> = memory::zeros(lane_count + 2)?;
    entries::each(path, header, usize::MAX, |row, col, _| {
        starts[orient(row, col).0 + 2] += 1;
        Ok(())
    })?;
    for lane in 1..starts.len() {
        starts[lane] += starts[lane - 1];
    }
    let total = starts.pop().unwrap_or_default();
    let mut lanes = Compressed { starts, indices: memory::zeros(total)?, values: memory::zeros(total)? };
    let changed = || DataError::new("the file changed while it was being read");
    entries::each(path, header, usize::MAX, |row, col, value| {
        let (lane, index) = orient(row, col);
        let place = lanes.starts[lane + 1];
        *lanes.values.get_mut(place).ok_or_else(changed)? = value;
        lanes.indices[place] = index as u32;
        lanes.starts[lane + 1] += 1;
        Ok(())
    })?;
    if !lanes.starts.is_sorted() || lanes.starts[lane_count] != total {
        return Err(changed());
    }

    merge_repeats(&mut lanes)?;
    if lanes.values.len() < total {
        notes.push(format!("added up {}", count(total - lanes.values.len(), "repeated value")));
    }
    Ok(if by_row { Sparse::from_rows(lane_length, lanes) } else { Sparse::from_columns(lane_length, lanes) })
}

/// Storing a matrix the way that its file runs keeps the writes close together.
fn runs_along_rows(path: &Path, header: &Header) -> Result<bool> {
    let (mut previous, mut votes) = ((usize::MAX, usize::MAX), 0);
    entries::each(path, header, 256, |row, col, _| {
        votes += i32::from(row == previous.0) - i32::from(col == previous.1);
        previous = (row, col);
        Ok(())
    })?;
    Ok(votes > 0)
}

/// Sorts each lane, and adds up the values that share a place.
fn merge_repeats(Compressed { starts, indices, values }: &mut Compressed) -> Result<()> {
    let (mut start, mut kept) = (0, 0);
    for end in &mut starts[1..] {
        memory::sort_lane(&mut indices[start..*end], &mut values[start..*end])?;
        for place in start..*end {
            if place > start && indices[place] == indices[kept - 1] {
                values[kept - 1] += values[place];
            } else {
                (indices[kept], values[kept]) = (indices[place], values[place]);
                kept += 1;
            }
        }
        start = std::mem::replace(end, kept);
    }
    indices.truncate(kept);
    values.truncate(kept);
    Ok(())
}
