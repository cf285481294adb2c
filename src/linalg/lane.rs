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
    #[inline]
    pub fn for_each(self, mut visit: impl FnMut(usize, f64)) {
        match self {
            Lane::Dense(values) => values.iter().enumerate().for_each(|(index, &value)| visit(index, value)),
            Lane::Sparse(indices, values) => {
                indices.iter().zip(values).for_each(|(&index, &value)| visit(index as usize, value));
            }
        }
    }

    #[inline]
    pub fn dot(self, x: &[f64]) -> f64 {
        match self {
            Lane::Dense(values) => vector::dot(values, x),
            Lane::Sparse(indices, values) => {
                let ((index_pairs, last_index), (value_pairs, last_value)) = (indices.as_chunks(), values.as_chunks());
                let (mut even, mut odd) = (0.0, 0.0);
                for (&[i, j], &[a, b]) in index_pairs.iter().zip(value_pairs) {
                    even += a * x[i as usize];
                    odd += b * x[j as usize];
                }
                if let (&[i], &[a]) = (last_index, last_value) {
                    even += a * x[i as usize];
                }
                even + odd
            }
        }
    }

    /// `out += scale * self`
    #[inline]
    pub fn add_to(self, out: &mut [f64], scale: f64) {
        match self {
            Lane::Dense(values) => vector::add_scaled(out, scale, values),
            Lane::Sparse(..) => self.for_each(|index, value| out[index] += scale * value),
        }
    }

    /// `out += scale * weights .* self`
    #[inline]
    pub fn add_weighted_to(self, out: &mut [f64], scale: f64, weights: &Weights) {
        match (self, weights) {
            (_, Weights::Same(weight)) => self.add_to(out, scale * weight),
            (Lane::Dense(values), Weights::Each(weights)) => {
                out.iter_mut().zip(values).zip(&**weights).for_each(|((out, value), w)| *out += scale * w * value);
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
            Weights::Each(weights) => {
                let mut sum = 0.0;
                self.for_each(|index, value| sum += weights[index] * value * value);
                sum
            }
        }
    }

    /// Starts loading a lane that will be read soon.
    #[inline]
    pub fn prefetch(self) {
        if let Lane::Sparse(indices, _) = self {
            vector::prefetch(indices);
        }
        vector::prefetch(self.values());
    }
}
