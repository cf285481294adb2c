//! A matrix whose columns are borrowed: from several matrices, or a few from one.

use super::{Compressed, Lane, Matrix, Sparse, parallel};
use std::sync::OnceLock;

/// Columns of one length.
#[derive(Debug)]
pub struct Lanes<'a> {
    length: usize,
    lanes: Vec<Lane<'a>>,
    entries: usize,
    work: usize,
    /// The matrix whose columns these are, if they are all of a sparse one.
    source: Option<&'a Sparse>,
    across: OnceLock<Compressed>,
}

impl<'a> std::ops::Deref for Lanes<'a> {
    type Target = [Lane<'a>];

    fn deref(&self) -> &[Lane<'a>] {
        &self.lanes
    }
}

impl<'a> Lanes<'a> {
    pub fn new(length: usize, lanes: Vec<Lane<'a>>) -> Self {
        let entries = lanes.iter().map(|lane| lane.values().len()).sum();
        let work = lanes.iter().map(|lane| lane.work()).sum();
        Self { length, lanes, entries, work, source: None, across: OnceLock::new() }
    }

    /// The columns of a stored matrix. An implicit matrix has none.
    pub fn of(matrix: &'a Matrix) -> Self {
        let lanes = match matrix {
            Matrix::Dense(dense) => dense.as_slice().chunks_exact(dense.nrows().max(1)).map(Lane::Dense).collect(),
            Matrix::Sparse(sparse) => sparse.by_column().views().collect(),
            Matrix::Kernel(_) | Matrix::Inverse(_) => Vec::new(),
        };
        let source = if let Matrix::Sparse(sparse) = matrix { Some(sparse) } else { None };
        Self { source, ..Self::new(matrix.nrows(), lanes) }
    }

    pub fn select(&self, chosen: &[usize]) -> Self {
        let source = self.source.filter(|_| chosen.iter().copied().eq(0..self.len()));
        Self { source, ..Self::new(self.length, chosen.iter().map(|&lane| self.lanes[lane]).collect()) }
    }

    /// The length of each lane.
    pub fn length(&self) -> usize {
        self.length
    }

    /// The number of stored entries.
    pub fn entries(&self) -> usize {
        self.entries
    }

    /// About how long a product takes.
    pub fn work(&self) -> usize {
        self.work
    }

    /// Whether dense methods suit these lanes better than sparse ones.
    pub fn is_dense(&self) -> bool {
        4 * self.entries >= self.length * self.len()
    }

    /// `out += self * x`
    pub fn add_product(&self, x: &[f64], out: &mut [f64]) {
        let used = || self.lanes.iter().zip(x).filter(|(_, x)| **x != 0.0);
        let work = used().map(|(lane, _)| lane.work()).sum();
        let used: Vec<_> = used().collect();
        parallel::accumulate(out, used.len(), work, &|range, out| {
            used[range].iter().for_each(|(lane, x)| lane.add_to(out, **x));
        });
    }

    /// `out += self' * y`
    pub fn add_transposed_product(&self, y: &[f64], out: &mut [f64]) {
        parallel::fill(out, self.work(), &|first, out| {
            out.iter_mut().zip(&self.lanes[first..]).for_each(|(out, lane)| *out += lane.dot(y));
        });
    }

    /// The same entries, by rows.
    pub(super) fn across(&self) -> &Compressed {
        match self.source {
            Some(sparse) => sparse.by_row(),
            None => self.across.get_or_init(|| Compressed::across(&self.lanes, self.length)),
        }
    }
}

/// The entries from `first` up to `end`, and what must be added to their indices.
#[inline]
pub(super) fn window(lane: Lane<'_>, first: usize, end: usize) -> (usize, Lane<'_>) {
    match lane {
        Lane::Dense(values) => (first, Lane::Dense(&values[first..end])),
        Lane::Sparse(indices, values) => {
            let place = |row: usize| match indices.last() {
                _ if row == 0 => 0,
                Some(&last) if (last as usize) < row => indices.len(),
                _ => indices.partition_point(|&index| (index as usize) < row),
            };
            let range = place(first)..place(end);
            (0, Lane::Sparse(&indices[range.clone()], &values[range]))
        }
    }
}
