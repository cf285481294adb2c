//! Limits on size, and allocation that fails with a message where the usual kind would abort.

use super::{DataError, Result};
use crate::linalg::{Dense, MAX_ENTRIES};

/// The most rows, and the most columns, of a sparse matrix.
pub const MAX_SIDE: usize = 100_000_000;

/// Makes room for `more` items. Growing by a quarter keeps the unused room small beside a large matrix.
#[inline]
pub fn reserve<T>(items: &mut Vec<T>, more: usize) -> Result<()> {
    if items.capacity() - items.len() >= more {
        return Ok(());
    }
    items.try_reserve_exact(more.max(items.len() / 4)).map_err(|_| {
        let megabytes = items.len().saturating_add(more).saturating_mul(size_of::<T>()).div_ceil(1_000_000);
        DataError::new(format!("too large for the memory available: it needs {megabytes} MB or more"))
    })
}

/// `vec!` gets zeroed pages without touching them, but cannot fail, so the room is tried first.
pub fn zeros<T: Clone + Default>(count: usize) -> Result<Vec<T>> {
    let mut trial: Vec<T> = Vec::new();
    reserve(&mut trial, count)?;
    trial.shrink_to(1);
    drop(std::hint::black_box(trial));
    Ok(vec![T::default(); count])
}

pub fn check_dense(rows: usize, cols: usize) -> Result<()> {
    if rows.saturating_mul(cols) <= MAX_ENTRIES {
        return Ok(());
    }
    let error = DataError::new(format!("{rows} x {cols} is too large: the limit is {MAX_ENTRIES} dense entries"));
    Err(error.help("if most entries are 0, save it as LIBSVM or coordinate MatrixMarket"))
}

pub fn check_side(size: usize) -> Result<()> {
    if size <= MAX_SIDE {
        return Ok(());
    }
    Err(DataError::new(format!("a size of {size} is too large: the limit is {MAX_SIDE} rows or columns")))
}

/// The matrix whose entries `by_row` lists row after row.
pub fn from_rows(rows: usize, cols: usize, by_row: Vec<f64>) -> Result<Dense> {
    if rows == 1 || cols == 1 {
        return Ok(Dense::from_vec(rows, cols, by_row));
    }
    let mut by_column = Vec::new();
    reserve(&mut by_column, by_row.len())?;
    // Eight columns fill a cache line of the source, so each line is fetched once.
    for first in (0..cols).step_by(8) {
        let last = cols.min(first + 8);
        by_column.resize(last * rows, 0.0);
        for (row, entries) in by_row.chunks_exact(cols).enumerate() {
            for (col, &entry) in (first..).zip(&entries[first..last]) {
                by_column[col * rows + row] = entry;
            }
        }
    }
    Ok(Dense::from_vec(rows, cols, by_column))
}

/// Sorts one row or column of a sparse matrix by index.
pub fn sort_lane(indices: &mut [u32], values: &mut [f64]) -> Result<()> {
    if !indices.is_sorted() {
        let mut pairs = Vec::new();
        reserve(&mut pairs, indices.len())?;
        pairs.extend(indices.iter().copied().zip(values.iter().copied()));
        pairs.sort_unstable_by_key(|pair| pair.0);
        for (place, pair) in pairs.into_iter().enumerate() {
            (indices[place], values[place]) = pair;
        }
    }
    Ok(())
}
