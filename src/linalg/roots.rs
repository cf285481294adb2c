//! Columns times the square roots of their rows' weights, whose plain Gram matrix is then the weighted one.

use super::lanes::window;
use super::{Lane, Weights, vector};
use std::ops::Range;

/// The rows whose weights have one sign, with the square roots of those weights.
pub struct Roots {
    pub sign: f64,
    pub rows: Vec<usize>,
    roots: Weights,
}

impl Roots {
    pub fn of(weights: &Weights, length: usize, sign: f64) -> Self {
        let rows: Vec<usize> = (0..length).filter(|&row| sign * weights.at(row) > 0.0).collect();
        let roots = match weights {
            Weights::Same(weight) => Weights::Same(weight.abs().sqrt()),
            Weights::Each(weights) => Weights::Each(rows.iter().map(|&row| weights[row].abs().sqrt()).collect()),
        };
        Self { sign, rows, roots }
    }

    /// Calls `take(index, factor, values)` for each lane. `factor*values` is a `chunk` of its rows, times their roots.
    #[inline(always)]
    pub fn weigh(&self, lanes: &[Lane<'_>], chunk: Range<usize>, mut take: impl FnMut(usize, f64, &[f64])) {
        let rows = &self.rows[chunk.clone()];
        let (first, end) = (rows[0], rows[rows.len() - 1] + 1);
        let (mut spread, mut weighted) = (Vec::new(), vec![0.0; rows.len()]);
        vector::vectorized(
            #[inline(always)]
            || {
                for (column, &lane) in lanes.iter().enumerate() {
                    // The processor does not foresee the jump to another column.
                    if let Some(Lane::Dense(ahead)) = lanes.get(column + 1) {
                        ahead[first..end].iter().step_by(8).for_each(vector::prefetch_line);
                    }
                    let values = match window(lane, first, end).1 {
                        Lane::Dense(values) => values,
                        sparse => {
                            spread.clear();
                            spread.resize(end - first, 0.0);
                            sparse.for_each(|row, value| spread[row - first] = value);
                            &spread[..]
                        }
                    };
                    let roots = match &self.roots {
                        Weights::Same(root) => {
                            take(column, *root, values);
                            continue;
                        }
                        Weights::Each(roots) => &roots[chunk.clone()],
                    };
                    if rows.len() == values.len() {
                        for ((out, root), value) in weighted.iter_mut().zip(roots).zip(values) {
                            *out = root * value;
                        }
                    } else {
                        for ((out, root), row) in weighted.iter_mut().zip(roots).zip(rows) {
                            *out = root * values[row - first];
                        }
                    }
                    take(column, 1.0, &weighted);
                }
            },
        );
    }
}
