//! Anderson's extrapolation of a fixed-point iteration.

use crate::linalg::factor::Cholesky;
use crate::linalg::{Dense, vector};
use std::collections::VecDeque;

/// The last few steps, each as where it ended and how it moved.
pub struct Anderson {
    depth: usize,
    steps: VecDeque<(Vec<f64>, Vec<f64>)>,
}

impl Anderson {
    pub fn new(depth: usize) -> Self {
        Self { depth, steps: VecDeque::new() }
    }

    pub fn is_full(&self) -> bool {
        self.steps.len() == self.depth
    }

    pub fn clear(&mut self) {
        self.steps.clear();
    }

    pub fn record(&mut self, mut before: Vec<f64>, after: &[f64]) {
        if self.is_full() {
            self.steps.pop_front();
        }
        vector::add_scaled(&mut before, -1.0, after);
        self.steps.push_back((after.to_vec(), before));
    }

    /// The affine combination of the steps' ends whose moves come nearest to cancelling.
    pub fn extrapolate(&self) -> Option<Vec<f64>> {
        let count = self.steps.len();
        let inner = |i: usize, j: usize| if i < j { 0.0 } else { vector::dot(&self.steps[i].1, &self.steps[j].1) };
        let mut shares = vec![1.0; count];
        Cholesky::nearly(&Dense::from_fn(count, count, inner))?.solve(&mut shares);
        let (total, mut point) = (shares.iter().sum::<f64>(), vec![0.0; self.steps.back()?.0.len()]);
        for ((end, _), share) in self.steps.iter().zip(shares) {
            vector::add_scaled(&mut point, share / total, end);
        }
        point.iter().all(|entry| entry.is_finite()).then_some(point)
    }
}
