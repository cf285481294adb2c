//! Weighted products of lanes with themselves.

use super::roots::Roots;
#[cfg(target_arch = "x86_64")]
use super::rough::Rounded;
use super::{Compressed, Dense, Lane, Lanes, Weights, parallel, vector, view_mut};
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::{Accum, MatMut, MatRef, Par};
use std::ops::Range;

/// How many digits a Gram matrix needs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Digits {
    #[default]
    All,
    /// About five, which a large dense product gives three times as fast.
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

/// Copies the upper triangle to the lower, from column `old` on.
fn mirror(matrix: &mut Dense, old: usize) {
    let size = matrix.nrows();
    for first in (old..size).step_by(32) {
        let end = size.min(first + 32);
        let (_, above, below, mut corner) = view_mut(matrix).get_mut(..end, ..end).split_at_mut(first, first);
        { below }.copy_from(above.transpose());
        (0..end - first).for_each(|column| (0..column).for_each(|row| corner[(column, row)] = corner[(row, column)]));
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

    /// `self' * diag(weights) * self`
    pub fn gram(&self, weights: &Weights) -> Dense {
        self.grow_gram(weights, &Dense::zeros(0, 0), Digits::All)
    }

    /// [`Self::gram`], given its leading corner `known`.
    pub fn grow_gram(&self, weights: &Weights, known: &Dense, digits: Digits) -> Dense {
        let (size, old) = (self.len(), known.nrows());
        let mut gram = Dense::from_vec(size, size, parallel::zeros(size * size));
        for (column, known) in gram.as_mut_slice().chunks_mut(size.max(1)).zip(known.as_slice().chunks(old.max(1))) {
            column[..old].copy_from_slice(known);
        }
        self.add_gram(weights, old, digits, &mut gram);
        gram
    }

    /// Brings `gram` up to date with `changes` of its weights. A row whose weight stays costs next to nothing.
    pub fn amend_gram(&self, changes: &Weights, gram: &mut Dense, digits: Digits) {
        // What is taken away leaves its rounding behind, which must not make the matrix indefinite.
        let raised = 1.0 + if digits == Digits::Few && self.is_dense() { 1e-4 } else { 1e-13 };
        gram.as_mut_slice().iter_mut().step_by(self.len() + 1).for_each(|own| *own *= raised);
        self.add_gram(changes, 0, digits, gram);
    }

    /// Adds to every entry outside the leading corner of order `old`.
    fn add_gram(&self, weights: &Weights, old: usize, digits: Digits, gram: &mut Dense) {
        let (size, entries) = (self.len(), gram.as_mut_slice());
        let work = self.gram_work() / (size * size).max(1) * (size * size - old * old);
        if !self.is_dense() {
            let across = self.across();
            parallel::accumulate(entries, self.length(), work, &|rows, sums| {
                add_sparse_gram(across, weights, (old, size), rows, sums);
            });
        } else if size - old <= NARROW && work < 200_000 {
            let mut weighted = vec![0.0; self.length()];
            for (column, lane) in self.iter().enumerate().skip(old) {
                weighted.fill(0.0);
                lane.add_weighted_to(&mut weighted, 1.0, weights);
                let sums = entries[column * size..].iter_mut().zip(&self[..=column]);
                sums.for_each(|(sum, other)| *sum += other.dot(&weighted));
            }
        } else {
            for roots in [1.0, -1.0].map(|sign| Roots::of(weights, self.length(), sign)) {
                let work = work / self.length().max(1) * roots.rows.len();
                #[cfg(target_arch = "x86_64")]
                if digits == Digits::Few && work > 300_000 && Rounded::is_available() {
                    self.add_rough_gram(&roots, old, work, entries);
                    continue;
                }
                parallel::accumulate(entries, roots.rows.len(), work, &|share, sums| {
                    self.add_dense_gram(&roots, share, old, sums);
                });
            }
        }
        mirror(gram, old);
    }

    /// Adds a `share` of the rows to the upper triangle, from column `old` on, a chunk that fits the cache at a time.
    fn add_dense_gram(&self, roots: &Roots, share: Range<usize>, old: usize, sums: &mut [f64]) {
        let (size, sign) = (self.len(), roots.sign);
        // The padding keeps the columns from competing for the same lines of the cache.
        let stride = share.len().min(256) + 8;
        let mut buffer = vec![0.0; stride * size];
        for chunk in chunks(share, 256) {
            let height = chunk.len();
            roots.weigh(
                self,
                chunk,
                #[inline(always)]
                |column, factor, values| {
                    buffer[column * stride..].iter_mut().zip(values).for_each(|(out, value)| *out = factor * value);
                },
            );
            let (before, fresh) =
                MatRef::from_column_major_slice_with_stride(&buffer, height, size, stride).split_at_col(old);
            let (_, above, _, corner) = MatMut::from_column_major_slice_mut(sums, size, size).split_at_mut(old, old);
            let (whole, upper) = (BlockStructure::Rectangular, BlockStructure::TriangularUpper);
            triangular::matmul(above, whole, Accum::Add, before.transpose(), whole, fresh, whole, sign, Par::Seq);
            triangular::matmul(corner, upper, Accum::Add, fresh.transpose(), whole, fresh, whole, sign, Par::Seq);
        }
        vector::after_product();
    }

    /// Adds every row as [`Self::add_dense_gram`] does, with few digits.
    #[cfg(target_arch = "x86_64")]
    fn add_rough_gram(&self, roots: &Roots, old: usize, work: usize, sums: &mut [f64]) {
        let chunks = chunks(0..roots.rows.len(), 2048);
        let mut rounded = Rounded::new(self.len(), chunks.clone().map(|chunk| chunk.len()).max().unwrap_or(0));
        for chunk in chunks {
            let work = work / roots.rows.len() * chunk.len();
            parallel::fill(&mut rounded.columns(), 2 * chunk.len() * self.len(), &|first, columns| {
                roots.weigh(
                    &self[first..][..columns.len()],
                    chunk.clone(),
                    #[inline(always)]
                    |column, factor, values| columns[column].set(factor, values),
                );
            });
            rounded.add_gram(roots.sign, old, work, sums);
        }
    }
}

/// Ranges of about equal length, none over the `longest`, that cover `whole`.
fn chunks(whole: Range<usize>, longest: usize) -> impl Iterator<Item = Range<usize>> + Clone {
    let (count, end) = (whole.len().div_ceil(longest), whole.end);
    let length = whole.len().div_ceil(count.max(1)).max(1);
    whole.step_by(length).map(move |first| first..end.min(first + length))
}
