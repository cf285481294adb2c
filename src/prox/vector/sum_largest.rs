//! The sum of the largest entries.

use super::VectorFunction;
use super::pools::{self, Ranking, Sorting};
use crate::prox::Stiffness;
use crate::prox::cones::{Affine, Cones};

/// The sum of the `k` largest entries. A fractional `k` takes that part of the next.
#[derive(Clone, Copy, Debug)]
pub struct SumLargest(pub f64);

impl SumLargest {
    fn weight(&self, rank: usize) -> f64 {
        (self.0 - rank as f64).clamp(0.0, 1.0)
    }
}

impl VectorFunction for SumLargest {
    fn value(&self, z: &[f64]) -> f64 {
        Ranking::new(z, Sorting::Values).weigh(|rank| self.weight(rank))
    }

    fn prox(&self, z: &mut [f64], step: f64) {
        pools::shrink(z, Sorting::Values, |rank| step * self.weight(rank));
    }

    fn stiffness(&self, z: &[f64], _point: &[f64], step: f64) -> Stiffness {
        Ranking::new(z, Sorting::Values).stiffness(|rank| step * self.weight(rank))
    }

    fn is_homogeneous(&self) -> bool {
        true
    }

    fn in_cones(&self, cones: &mut Cones, z: &[Affine], _s: &Affine, unit: f64) -> Option<Affine> {
        Some(&pools::largest_in_cones(cones, z, self.0) * unit)
    }
}
