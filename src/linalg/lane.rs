//! One row or column of a matrix, however the matrix is stored.

use super::{Weights, vector};

/// A borrowed vector. The choice between its forms is made once for a lane, never for an entry.
#[derive(Clone, Copy, Debug)]
pub enum Lane<'a> {
    Dense(&'a [f64]),
    /// Increasing indices, with their values.
    Sparse(&'a [u32], &'a [f64]),
}

impl<'a> Lane<'a> {
    /// The stored entries.
    #[inline]
    pub fn values(self) -> &'a [f64] {
        match self {
            Lane::Dense(values) | Lane::Sparse(_, values) => values,
        }
    }

    /// About how long a product takes, in the units of [`super::parallel`].
    #[inline]
    pub fn work(self) -> usize {
        match self {
            Lane::Dense(values) => 10 + values.len() / 2,
            Lane::Sparse(_, values) => 10 + values.len(),
        }
    }

    /// Calls `visit(index, value)` for each stored entry.
    #[inline(always)]
    pub fn for_each(self, mut visit: impl FnMut(usize, f64)) {
        match self {
            Lane::Dense(values) => values.iter().enumerate().for_each(|(index, &value)| visit(index, value)),
            Lane::Sparse(indices, values) => {
                // Pairs halve the loop's own cost, which is much of the whole.
                let ((index_pairs, last_index), (value_pairs, last_value)) = (indices.as_chunks(), values.as_chunks());
                for (&[i, j], &[a, b]) in index_pairs.iter().zip(value_pairs) {
                    visit(i as usize, a);
                    visit(j as usize, b);
                }
                if let (&[i], &[a]) = (last_index, last_value) {
                    visit(i as usize, a);
                }
            }
        }
    }

    #[inline(always)]
    pub fn dot(self, x: &[f64]) -> f64 {
        match self {
            Lane::Dense(values) => vector::dot(values, x),
            Lane::Sparse(indices, values) => {
                let ((index_fours, last_indices), (value_fours, last_values)) =
                    (indices.as_chunks::<4>(), values.as_chunks::<4>());
                let mut sums = [0.0; 4];
                for (indices, values) in index_fours.iter().zip(value_fours) {
                    (0..4).for_each(|place| sums[place] += values[place] * x[indices[place] as usize]);
                }
                last_indices.iter().zip(last_values).for_each(|(&index, value)| sums[0] += value * x[index as usize]);
                (sums[0] + sums[1]) + (sums[2] + sums[3])
            }
        }
    }

    /// The inner product of `|self|` and `x`.
    pub fn absolute_dot(self, x: &[f64]) -> f64 {
        // Several sums hide the latency of an addition.
        let mut sums = [0.0; 8];
        match self {
            Lane::Dense(values) => values.chunks(8).zip(x.chunks(8)).for_each(|(values, x)| {
                sums.iter_mut().zip(values.iter().zip(x)).for_each(|(sum, (value, x))| *sum += value.abs() * x);
            }),
            Lane::Sparse(..) => self.for_each(|index, value| sums[0] += value.abs() * x[index]),
        }
        sums.iter().sum()
    }

    /// `out += scale * self`
    #[inline(always)]
    pub fn add_to(self, out: &mut [f64], scale: f64) {
        match self {
            Lane::Dense(values) => vector::add_scaled(out, scale, values),
            Lane::Sparse(..) => self.for_each(|index, value| out[index] += scale * value),
        }
    }

    /// `out += scale * weights .* self`
    #[inline(always)]
    pub fn add_weighted_to(self, out: &mut [f64], scale: f64, weights: &Weights) {
        match (self, weights) {
            (_, Weights::Same(weight)) => self.add_to(out, scale * weight),
            (Lane::Dense(values), Weights::Each(weights)) => {
                vector::add_scaled_products(out, scale, values, weights);
            }
            (_, Weights::Each(weights)) => {
                let weights = &weights[..out.len()];
                self.for_each(|index, value| out[index] += scale * weights[index] * value);
            }
        }
    }

    /// The sum of `weights .* self .* self`.
    pub fn weighted_square(self, weights: &Weights) -> f64 {
        match weights {
            Weights::Same(weight) => weight * vector::dot(self.values(), self.values()),
            Weights::Each(weights) => match self {
                Lane::Dense(values) => vector::weighted_square(values, weights),
                Lane::Sparse(indices, values) => {
                    indices.iter().zip(values).map(|(&index, value)| weights[index as usize] * value * value).sum()
                }
            },
        }
    }

    /// Starts loading a lane that will be read soon.
    #[inline(always)]
    pub fn prefetch(self) {
        if let Lane::Sparse(indices, _) = self {
            vector::prefetch(indices);
        }
        vector::prefetch(self.values());
    }
}
