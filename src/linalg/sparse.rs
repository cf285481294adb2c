//! Sparse matrices, compressed by rows or by columns as the work needs.

use super::lanes::window;
use super::{Dense, Lane, parallel};
use std::sync::{Arc, OnceLock, Weak};

/// Lanes (rows or columns) of sorted, distinct indices with their values.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Compressed {
    pub starts: Vec<usize>,
    pub indices: Vec<u32>,
    pub values: Vec<f64>,
}

impl Compressed {
    pub fn lanes(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline]
    pub fn lane(&self, lane: usize) -> (&[u32], &[f64]) {
        let range = self.starts[lane]..self.starts[lane + 1];
        (&self.indices[range.clone()], &self.values[range])
    }

    #[inline]
    pub fn view(&self, lane: usize) -> Lane<'_> {
        let (indices, values) = self.lane(lane);
        Lane::Sparse(indices, values)
    }

    pub fn views(&self) -> impl Iterator<Item = Lane<'_>> + Clone {
        (0..self.lanes()).map(|lane| self.view(lane))
    }

    /// The entries of `lanes`, each of this `length`, compressed the other way.
    pub(super) fn across(lanes: &[Lane<'_>], length: usize) -> Self {
        let mut counts = vec![0; length];
        lanes.iter().for_each(|lane| lane.for_each(|index, _| counts[index] += 1));
        let Filling { lanes: mut whole, mut next } = Filling::new(counts);
        // Each thread fills its own run of new lanes. Shorter runs also keep the places being written in the cache.
        let (total, work) = (whole.values.len(), 4 * whole.values.len());
        let count = parallel::threads(work).max((length / 20_000).min(total / (8 * lanes.len() + 1)));
        let (mut rest, mut runs, mut first) =
            ((&mut next[..], &mut whole.indices[..], &mut whole.values[..]), vec![], 0);
        for share in 1..=count {
            let end = whole.starts[..length].partition_point(|&start| start * count <= total * share);
            let (base, entries) = (whole.starts[first], whole.starts[end] - whole.starts[first]);
            let (next, indices, values) =
                (rest.0.split_at_mut(end - first), rest.1.split_at_mut(entries), rest.2.split_at_mut(entries));
            runs.push((first..end, base, next.0, indices.0, values.0));
            (rest, first) = ((next.1, indices.1, values.1), end);
        }
        parallel::fill(&mut runs, work, &|_, runs| {
            for (run, base, next, indices, values) in runs {
                for (position, &lane) in (0..).zip(lanes) {
                    let (skipped, part) = window(lane, run.start, run.end);
                    part.for_each(|index, value| {
                        let slot = &mut next[skipped + index - run.start];
                        (indices[*slot - *base], values[*slot - *base]) = (position, value);
                        *slot += 1;
                    });
                }
            }
        });
        whole
    }
}

/// Lanes of known sizes that take their entries in any order.
pub(super) struct Filling {
    lanes: Compressed,
    next: Vec<usize>,
}

impl Filling {
    pub fn new(mut counts: Vec<usize>) -> Self {
        let mut total = 0;
        counts.iter_mut().for_each(|count| total += std::mem::replace(count, total));
        let starts = counts.iter().copied().chain([total]).collect();
        Self { lanes: Compressed { starts, indices: vec![0; total], values: vec![0.0; total] }, next: counts }
    }

    #[inline]
    pub fn push(&mut self, lane: usize, index: usize, value: f64) {
        let slot = &mut self.next[lane];
        (self.lanes.indices[*slot], self.lanes.values[*slot]) = (index as u32, value);
        *slot += 1;
    }

    /// Sorts each lane, and adds entries that share a place.
    pub fn sorted(self) -> Compressed {
        let Compressed { mut starts, mut indices, mut values } = self.lanes;
        let (mut kept, mut entries) = (0, Vec::new());
        for (start, &end) in starts.iter_mut().zip(&self.next) {
            let range = std::mem::replace(start, kept)..end;
            if range.start == kept && indices[range.clone()].is_sorted_by(|a, b| a < b) {
                kept = end;
                continue;
            }
            entries.clear();
            entries.extend(range.map(|slot| (indices[slot], values[slot])));
            entries.sort_by_key(|entry| entry.0);
            for same in entries.chunk_by(|a, b| a.0 == b.0) {
                (indices[kept], values[kept]) = (same[0].0, same.iter().map(|entry| entry.1).sum());
                kept += 1;
            }
        }
        starts[self.next.len()] = kept;
        indices.truncate(kept);
        values.truncate(kept);
        Compressed { starts, indices, values }
    }
}

type Layout = Arc<OnceLock<Compressed>>;

/// Tells one matrix from any other, and from its transpose, without keeping it alive.
pub(super) type Identity = Weak<OnceLock<Compressed>>;

/// A sparse matrix. Clones and transposes share its storage; the second layout is built on first use.
#[derive(Clone, Debug)]
pub struct Sparse {
    rows: usize,
    cols: usize,
    by_row: Layout,
    by_column: Layout,
}

impl Sparse {
    pub fn from_rows(cols: usize, by_row: Compressed) -> Self {
        Self { rows: by_row.lanes(), cols, by_row: Arc::new(by_row.into()), by_column: Layout::default() }
    }

    pub fn from_columns(rows: usize, by_column: Compressed) -> Self {
        Self::from_rows(rows, by_column).transpose()
    }

    /// From `(row, column, value)` in any order. Repeated places are added.
    pub fn from_triplets(rows: usize, cols: usize, entries: Vec<(u32, u32, f64)>) -> Self {
        let mut counts = vec![0; cols];
        entries.iter().for_each(|&(_, col, _)| counts[col as usize] += 1);
        let mut filling = Filling::new(counts);
        entries.into_iter().for_each(|(row, col, value)| filling.push(col as usize, row as usize, value));
        Self::from_columns(rows, filling.sorted())
    }

    pub fn diagonal(entries: &[f64]) -> Self {
        let size = entries.len();
        let lanes =
            Compressed { starts: (0..=size).collect(), indices: (0..size as u32).collect(), values: entries.to_vec() };
        Self::from_columns(size, lanes)
    }

    pub fn from_dense(dense: &Dense) -> Self {
        let mut lanes = Compressed { starts: vec![0], ..Compressed::default() };
        for column in dense.column_iter() {
            for (row, &value) in column.iter().enumerate().filter(|(_, value)| **value != 0.0) {
                lanes.indices.push(row as u32);
                lanes.values.push(value);
            }
            lanes.starts.push(lanes.indices.len());
        }
        Self::from_columns(dense.nrows(), lanes)
    }

    pub fn nrows(&self) -> usize {
        self.rows
    }

    pub fn ncols(&self) -> usize {
        self.cols
    }

    /// A layout that is already built, and whether it is the one by rows.
    pub fn stored(&self) -> (&Compressed, bool) {
        match (self.by_row.get(), self.by_column.get()) {
            (Some(by_row), _) => (by_row, true),
            (None, Some(by_column)) => (by_column, false),
            (None, None) => unreachable!("every constructor fills one layout"),
        }
    }

    pub(super) fn identity(&self) -> Identity {
        Arc::downgrade(&self.by_row)
    }

    pub fn nonzeros(&self) -> usize {
        self.stored().0.values.len()
    }

    pub fn by_row(&self) -> &Compressed {
        self.by_row.get_or_init(|| Compressed::across(&Vec::from_iter(self.stored().0.views()), self.rows))
    }

    pub fn by_column(&self) -> &Compressed {
        self.by_column.get_or_init(|| Compressed::across(&Vec::from_iter(self.stored().0.views()), self.cols))
    }

    pub fn transpose(&self) -> Self {
        Self { rows: self.cols, cols: self.rows, by_row: self.by_column.clone(), by_column: self.by_row.clone() }
    }

    /// Every stored `(row, column, value)`.
    pub fn triplets(&self) -> impl Iterator<Item = (u32, u32, f64)> + '_ {
        let (lanes, by_row) = self.stored();
        (0..lanes.lanes()).flat_map(move |lane| {
            let (indices, values) = lanes.lane(lane);
            indices.iter().zip(values).map(move |(&index, &value)| {
                if by_row { (lane as u32, index, value) } else { (index, lane as u32, value) }
            })
        })
    }

    /// The same pattern, with each value replaced by `change(row, column, value)`.
    pub fn map(&self, change: impl Fn(usize, usize, f64) -> f64) -> Self {
        let (lanes, by_row) = self.stored();
        let values = self.triplets().map(|(row, col, value)| change(row as usize, col as usize, value)).collect();
        let lanes = Compressed { starts: lanes.starts.clone(), indices: lanes.indices.clone(), values };
        if by_row { Self::from_rows(self.cols, lanes) } else { Self::from_columns(self.rows, lanes) }
    }

    pub fn to_dense(&self) -> Dense {
        let mut dense = Dense::zeros(self.rows, self.cols);
        for (row, col, value) in self.triplets() {
            dense[(row as usize, col as usize)] = value;
        }
        dense
    }

    /// `out += self * x`
    pub fn add_product(&self, x: &[f64], out: &mut [f64]) {
        let mut by_column = self.by_column.get();
        if self.by_row.get().is_some() && 4 * x.iter().filter(|x| **x != 0.0).count() > x.len() {
            by_column = None;
        }
        if let Some(columns) = by_column {
            let used = |range: std::ops::Range<usize>| range.filter(|&column| x[column] != 0.0);
            let work = used(0..self.cols).map(|column| columns.lane(column).0.len()).sum();
            parallel::accumulate(out, self.cols, work, &|range, out| {
                used(range).for_each(|column| columns.view(column).add_to(out, x[column]));
            });
        } else {
            let rows = self.by_row();
            parallel::fill(&mut out[..self.rows], self.nonzeros(), &|first, out| {
                out.iter_mut().zip(first..).for_each(|(out, row)| *out += rows.view(row).dot(x));
            });
        }
    }

    /// The sparse product `self * right`.
    pub fn times(&self, right: &Sparse) -> Sparse {
        let (left, right_columns) = (self.by_column(), right.by_column());
        let mut lanes = Compressed { starts: vec![0], ..Compressed::default() };
        let mut sums = vec![0.0; self.rows];
        let mut seen_in = vec![usize::MAX; self.rows];
        for col in 0..right.cols {
            let first = lanes.indices.len();
            let (inner, weights) = right_columns.lane(col);
            for (&k, weight) in inner.iter().zip(weights) {
                let (rows, values) = left.lane(k as usize);
                for (&row, value) in rows.iter().zip(values) {
                    if std::mem::replace(&mut seen_in[row as usize], col) != col {
                        lanes.indices.push(row);
                    }
                    sums[row as usize] += value * weight;
                }
            }
            lanes.indices[first..].sort_unstable();
            lanes.values.extend(lanes.indices[first..].iter().map(|&row| std::mem::take(&mut sums[row as usize])));
            lanes.starts.push(lanes.indices.len());
        }
        Self::from_columns(self.rows, lanes)
    }
}
