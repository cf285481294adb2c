//! A matrix whose columns are borrowed: from several matrices, or a few from one.

use super::{Compressed, Dense, Lane, Matrix, Sparse, Weights, parallel, vector};
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::{Accum, MatMut, MatRef, Par};
use std::sync::OnceLock;

/// Columns of one length.
#[derive(Debug)]
pub struct Lanes<'a> {
    length: usize,
    lanes: Vec<Lane<'a>>,
    entries: usize,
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
        Self { length, lanes, entries, across: OnceLock::new() }
    }

    /// The columns of a stored matrix. An implicit matrix has none.
    pub fn of(matrix: &'a Matrix) -> Self {
        let lanes = match matrix {
            Matrix::Dense(dense) => dense.as_slice().chunks_exact(dense.nrows().max(1)).map(Lane::Dense).collect(),
            Matrix::Sparse(sparse) => sparse.by_column().views().collect(),
            Matrix::Kernel(_) | Matrix::Inverse(_) => Vec::new(),
        };
        Self::new(matrix.nrows(), lanes)
    }

    pub fn select(&self, chosen: &[usize]) -> Self {
        Self::new(self.length, chosen.iter().map(|&lane| self.lanes[lane]).collect())
    }

    /// The length of each lane.
    pub fn length(&self) -> usize {
        self.length
    }

    /// The number of stored entries.
    pub fn entries(&self) -> usize {
        self.entries
    }

    /// Whether dense methods suit these lanes better than sparse ones.
    pub fn is_dense(&self) -> bool {
        4 * self.entries >= self.length * self.len()
    }

    /// `out += self * x`
    pub fn add_product(&self, x: &[f64], out: &mut [f64]) {
        let used = || self.lanes.iter().zip(x).filter(|(_, x)| **x != 0.0);
        let work = used().map(|(lane, _)| lane.values().len()).sum();
        let used: Vec<_> = used().collect();
        parallel::accumulate(out, used.len(), work, &|range, out| {
            used[range].iter().for_each(|(lane, x)| lane.add_to(out, **x));
        });
    }

    /// `out += self' * y`
    pub fn add_transposed_product(&self, y: &[f64], out: &mut [f64]) {
        parallel::fill(out, self.entries, &|first, out| {
            out.iter_mut().zip(&self.lanes[first..]).for_each(|(out, lane)| *out += lane.dot(y));
        });
    }

    /// A copy of the transpose.
    pub fn transposed(&self) -> Matrix {
        if !self.is_dense() {
            return Sparse::from_columns(self.len(), Compressed::across(self.lanes.iter().copied(), self.length))
                .into();
        }
        let mut dense = Dense::from_vec(self.len(), self.length, vec![0.0; self.len() * self.length]);
        let (count, entries) = (self.len(), dense.as_mut_slice());
        for first in (0..self.length).step_by(CHUNK) {
            for (column, lane) in self.lanes.iter().enumerate() {
                let (skipped, part) = window(*lane, first, self.length.min(first + CHUNK));
                part.for_each(|row, value| entries[(skipped + row) * count + column] = value);
            }
        }
        dense.into()
    }

    /// About how long [`Self::gram`] takes, in the time that a product spends on one entry.
    pub fn gram_work(&self) -> usize {
        Self::gram_work_for(self.length, self.len(), self.entries)
    }

    /// [`Self::gram_work`] for `count` lanes of this `length`, with so many `entries` in all.
    pub fn gram_work_for(length: usize, count: usize, entries: usize) -> usize {
        if 4 * entries >= length * count {
            length * count * (2 + count / 12)
        } else {
            entries * (4 + entries / length / 2)
        }
    }

    /// `self' * diag(weights) * self` for nonnegative weights, given its leading corner `known`.
    pub fn gram(&self, weights: &Weights, known: &Dense) -> Dense {
        let (size, old) = (self.len(), known.nrows());
        let mut gram = Dense::from_vec(size, size, vec![0.0; size * size]);
        let work = self.gram_work() * (size - old) / size.max(1);
        if self.is_dense() {
            let job = |rows, sums: &mut [f64]| self.add_dense_gram(weights, old, rows, sums);
            parallel::accumulate(gram.as_mut_slice(), self.length, work, &job);
        } else {
            let across = self.across.get_or_init(|| Compressed::across(self.lanes.iter().copied(), self.length));
            parallel::accumulate(gram.as_mut_slice(), self.length, work, &|rows, sums| {
                for row in rows.filter(|&row| weights.at(row) != 0.0) {
                    let (indices, values) = across.lane(row);
                    for last in (0..indices.len()).rev().take_while(|&last| indices[last] as usize >= old) {
                        let column = &mut sums[indices[last] as usize * size..][..size];
                        Lane::Sparse(&indices[..=last], &values[..=last])
                            .add_to(column, weights.at(row) * values[last]);
                    }
                }
            });
        }
        let entries = gram.as_mut_slice();
        for (column, known) in known.as_slice().chunks_exact(old.max(1)).enumerate() {
            entries[column * size..][..old].copy_from_slice(known);
        }
        for row in 0..size {
            for column in old.max(row + 1)..size {
                entries[row * size + column] = entries[column * size + row];
            }
        }
        gram
    }

    /// Adds the share of `rows` to the upper triangle, from column `old` on, a chunk that fits the cache at a time.
    fn add_dense_gram(&self, weights: &Weights, old: usize, rows: std::ops::Range<usize>, sums: &mut [f64]) {
        let size = self.len();
        let mut buffer = vec![0.0; CHUNK.min(rows.len()) * size];
        for first in rows.clone().step_by(CHUNK) {
            let height = CHUNK.min(rows.end - first);
            let roots: Vec<f64> = (first..first + height).map(|row| weights.at(row).sqrt()).collect();
            for (column, (packed, lane)) in buffer.chunks_exact_mut(height).zip(&self.lanes).enumerate() {
                if let Some(Lane::Dense(next)) = self.lanes.get(column + 2) {
                    vector::prefetch(&next[first..]);
                }
                match window(*lane, first, first + height).1 {
                    Lane::Dense(values) => {
                        packed.iter_mut().zip(values).zip(&roots).for_each(|((out, value), root)| *out = root * value);
                    }
                    sparse => {
                        packed.fill(0.0);
                        sparse.for_each(|row, value| packed[row - first] = roots[row - first] * value);
                    }
                }
            }
            let (before, fresh) =
                MatRef::from_column_major_slice(&buffer[..height * size], height, size).split_at_col(old);
            let (_, above, _, corner) = MatMut::from_column_major_slice_mut(sums, size, size).split_at_mut(old, old);
            let (whole, upper) = (BlockStructure::Rectangular, BlockStructure::TriangularUpper);
            triangular::matmul(above, whole, Accum::Add, before.transpose(), whole, fresh, whole, 1.0, Par::Seq);
            triangular::matmul(corner, upper, Accum::Add, fresh.transpose(), whole, fresh, whole, 1.0, Par::Seq);
        }
    }
}

/// The rows that are handled together.
const CHUNK: usize = 256;

/// The entries from `first` up to `end`, and what must be added to their indices.
fn window(lane: Lane<'_>, first: usize, end: usize) -> (usize, Lane<'_>) {
    match lane {
        Lane::Dense(values) => (first, Lane::Dense(&values[first..end])),
        Lane::Sparse(indices, values) => {
            let place = |row: usize| indices.partition_point(|&index| (index as usize) < row);
            let range = place(first)..place(end);
            (0, Lane::Sparse(&indices[range.clone()], &values[range]))
        }
    }
}
