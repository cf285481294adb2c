//! Weighted products of lanes with themselves.

use super::lanes::{CHUNK, window};
use super::{Compressed, Dense, Lane, Lanes, Weights, parallel};
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::traits::ComplexField;
use faer::{Accum, MatMut, MatRef, Par};
use num_traits::AsPrimitive;
use std::ops::Range;

/// How many digits a Gram matrix needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Digits {
    All,
    /// About six, which a large dense product gives twice as fast. The diagonal is raised to cover the error.
    Few,
}

/// The most new columns for which plain inner products beat packing for a matrix product.
const NARROW: usize = 24;

/// Adds the outer products of `rows` to the upper triangle of a matrix of order `size`, from column `old` on.
fn add_sparse_gram(
    across: &Compressed,
    weights: &Weights,
    (old, size): (usize, usize),
    rows: Range<usize>,
    sums: &mut [f64],
) {
    for row in rows.filter(|&row| weights.at(row) != 0.0) {
        let (indices, values) = across.lane(row);
        for last in (0..indices.len()).rev().take_while(|&last| indices[last] as usize >= old) {
            let column = &mut sums[indices[last] as usize * size..][..size];
            Lane::Sparse(&indices[..=last], &values[..=last]).add_to(column, weights.at(row) * values[last]);
        }
    }
}

impl Lanes<'_> {
    /// About how long [`Self::gram`] takes.
    pub fn gram_work(&self) -> usize {
        Self::gram_work_for(self.length(), self.len(), self.entries())
    }

    /// [`Self::gram_work`] for `count` lanes of this `length`, with so many `entries` in all.
    pub fn gram_work_for(length: usize, count: usize, entries: usize) -> usize {
        let is_dense = 4 * entries >= length * count;
        6 * count * count + if is_dense { length * count * (2 + count / 40) } else { entries * (4 + entries / length) }
    }

    /// `self' * diag(weights) * self` for nonnegative weights.
    pub fn gram(&self, weights: &Weights) -> Dense {
        self.grow_gram(weights, &Dense::zeros(0, 0), Digits::All)
    }

    /// [`Self::gram`], given its leading corner `known`.
    pub fn grow_gram(&self, weights: &Weights, known: &Dense, digits: Digits) -> Dense {
        let (size, old) = (self.len(), known.nrows());
        let mut entries = vec![0.0; size * size];
        let work = self.gram_work() * (size - old) / size.max(1);
        let is_rough = digits == Digits::Few && self.is_dense() && self.gram_work() > 2_000_000;
        if is_rough {
            let threads = parallel::threads(work);
            let mut shares = Vec::from_iter((0..threads).map(|_| vec![0.0_f32; size * size]));
            parallel::fill(&mut shares, work, &|first, shares| {
                for (index, sums) in (first..).zip(shares) {
                    self.add_dense_gram(
                        weights,
                        old,
                        self.length() * index / threads..self.length() * (index + 1) / threads,
                        sums,
                    );
                }
            });
            for share in &shares {
                entries.iter_mut().zip(share).skip(old * size).for_each(|(sum, rough)| *sum += f64::from(*rough));
            }
        } else if self.is_dense() && size - old <= NARROW && work < 200_000 {
            let mut weighted = vec![0.0; self.length()];
            for (column, lane) in self.iter().enumerate().skip(old) {
                weighted.fill(0.0);
                lane.add_weighted_to(&mut weighted, 1.0, weights);
                entries[column * size..]
                    .iter_mut()
                    .zip(&self[..=column])
                    .for_each(|(sum, other)| *sum = other.dot(&weighted));
            }
        } else {
            let across = (!self.is_dense()).then(|| self.across());
            parallel::accumulate(&mut entries, self.length(), work, &|rows, sums| match across {
                Some(across) => add_sparse_gram(across, weights, (old, size), rows, sums),
                None => self.add_dense_gram(weights, old, rows, sums),
            });
        }
        for index in (old..size).filter(|_| is_rough) {
            let own = &mut entries[index * (size + 1)];
            if !(1e-25..1e25).contains(own) && self[index].weighted_square(weights) != 0.0 {
                return self.grow_gram(weights, known, Digits::All);
            }
            *own *= 1.0 + 2e-6;
        }
        for (column, known) in known.as_slice().chunks_exact(old.max(1)).enumerate() {
            entries[column * size..][..old].copy_from_slice(known);
        }
        for first in (old..size).step_by(16) {
            for row in 0..size.min(first + 16) {
                for column in first.max(row + 1)..size.min(first + 16) {
                    entries[row * size + column] = entries[column * size + row];
                }
            }
        }
        Dense::from_vec(size, size, entries)
    }

    /// Adds the share of `rows` to the upper triangle, from column `old` on, a chunk that fits the cache at a time.
    fn add_dense_gram<T>(&self, weights: &Weights, old: usize, rows: Range<usize>, sums: &mut [T])
    where
        T: ComplexField + Copy + 'static,
        f64: AsPrimitive<T>,
    {
        let (size, zero, one): (_, T, T) = (self.len(), 0.0.as_(), 1.0.as_());
        // The padding keeps the columns from competing for the same lines of the cache.
        let stride = CHUNK.min(rows.len()) + 16;
        let mut buffer = vec![zero; stride * size];
        for first in rows.clone().step_by(CHUNK) {
            let height = CHUNK.min(rows.end - first);
            let roots: Vec<f64> = (first..first + height).map(|row| weights.at(row).sqrt()).collect();
            for (packed, lane) in buffer.chunks_exact_mut(stride).zip(self.iter()) {
                match window(*lane, first, first + height).1 {
                    Lane::Dense(values) => {
                        packed
                            .iter_mut()
                            .zip(values)
                            .zip(&roots)
                            .for_each(|((out, value), root)| *out = (root * value).as_());
                    }
                    sparse => {
                        packed.fill(zero);
                        sparse.for_each(|row, value| packed[row - first] = (roots[row - first] * value).as_());
                    }
                }
            }
            let (before, fresh) =
                MatRef::from_column_major_slice_with_stride(&buffer, height, size, stride).split_at_col(old);
            let (_, above, _, corner) = MatMut::from_column_major_slice_mut(sums, size, size).split_at_mut(old, old);
            let (whole, upper) = (BlockStructure::Rectangular, BlockStructure::TriangularUpper);
            triangular::matmul(above, whole, Accum::Add, before.transpose(), whole, fresh, whole, one, Par::Seq);
            triangular::matmul(corner, upper, Accum::Add, fresh.transpose(), whole, fresh, whole, one, Par::Seq);
        }
    }
}
