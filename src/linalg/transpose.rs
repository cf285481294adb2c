//! Copies of some columns, stored by rows.

use super::lanes::window;
use super::{Compressed, Dense, Lanes, Matrix, Sparse, parallel};

/// The rows that are handled together.
const BLOCK: usize = 64;

impl Lanes<'_> {
    /// A copy of the transpose.
    pub fn transposed(&self) -> Matrix {
        if !self.is_dense() {
            return Sparse::from_columns(self.len(), Compressed::across(self, self.length())).into();
        }
        let mut entries = vec![0.0; self.len() * self.length()];
        let mut blocks: Vec<_> = entries.chunks_mut(BLOCK * self.len().max(1)).collect();
        parallel::fill(&mut blocks, 2 * self.entries(), &|first, blocks| {
            (first..).zip(blocks).for_each(|(block, rows)| self.write_rows(block * BLOCK, rows));
        });
        Dense::from_vec(self.len(), self.length(), entries).into()
    }

    /// Whether most entries are zero, judging by some that are spread over all the columns.
    pub fn is_mostly_zero(&self) -> bool {
        let step = (self.entries() / 2000).max(1);
        let sample = self.iter().enumerate().flat_map(|(index, lane)| {
            // The first row differs from column to column, and is past the end of many short ones.
            lane.values().iter().skip(index * 7919 % step).step_by(step)
        });
        let (count, zeros) =
            sample.fold((0, 0), |(count, zeros), value| (count + 1, zeros + usize::from(*value == 0.0)));
        3 * zeros > 2 * count
    }

    /// A sparse copy of the transpose, without the zeros that these columns store.
    pub fn transposed_without_zeros(&self) -> Sparse {
        let mut blocks = vec![Compressed::default(); self.length().div_ceil(BLOCK)];
        parallel::fill(&mut blocks, 2 * self.entries(), &|first, blocks| {
            let (mut rows, mut indices, mut values) = (Vec::new(), vec![0; self.len()], vec![0.0; self.len()]);
            for (top, block) in (first * BLOCK..).step_by(BLOCK).zip(blocks) {
                rows.clear();
                rows.resize(BLOCK.min(self.length() - top) * self.len(), 0.0);
                self.write_rows(top, &mut rows);
                for row in rows.chunks(self.len().max(1)) {
                    // Every entry is written, and only the count depends on it, so there is no branch to mispredict.
                    let mut count = 0;
                    for (index, &value) in (0..).zip(row) {
                        (indices[count], values[count]) = (index, value);
                        count += usize::from(value != 0.0);
                    }
                    block.starts.push(count);
                    block.indices.extend(&indices[..count]);
                    block.values.extend(&values[..count]);
                }
            }
        });
        let mut whole = Compressed { starts: vec![0], ..Compressed::default() };
        let total = blocks.iter().map(|block| block.values.len()).sum();
        whole.indices.reserve_exact(total);
        whole.values.reserve_exact(total);
        for block in blocks {
            block.starts.iter().for_each(|count| whole.starts.push(whole.starts[whole.starts.len() - 1] + count));
            whole.indices.extend(block.indices);
            whole.values.extend(block.values);
        }
        Sparse::from_columns(self.len(), whole)
    }

    /// Writes the stored entries of as many rows from `top` on as fill `rows`, row after row.
    fn write_rows(&self, top: usize, rows: &mut [f64]) {
        let end = top + rows.len() / self.len().max(1);
        for (column, &lane) in self.iter().enumerate() {
            self.get(column + 4).inspect(|&&ahead| window(ahead, top, end).1.prefetch());
            let (skipped, part) = window(lane, top, end);
            part.for_each(|row, value| rows[(skipped + row - top) * self.len() + column] = value);
        }
    }
}
