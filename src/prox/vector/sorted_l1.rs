//! The sorted l1 norm.

use super::VectorFunction;
use super::pools::{self, Ranking, Sorting};
use crate::prox::Stiffness;
use crate::prox::cones::{Affine, Cones};

/// The absolute values, largest first, times nonnegative descending weights.
#[derive(Clone, Debug)]
pub struct SortedL1(pub Vec<f64>);

impl VectorFunction for SortedL1 {
    fn value(&self, z: &[f64]) -> f64 {
        Ranking::new(z, Sorting::Magnitudes).weigh(|rank| self.0[rank])
    }

    fn prox(&self, z: &mut [f64], step: f64) {
        pools::shrink(z, Sorting::Magnitudes, |rank| step * self.0[rank]);
    }

    fn stiffness(&self, z: &[f64], _point: &[f64], step: f64) -> Stiffness {
        Ranking::new(z, Sorting::Magnitudes).stiffness(|rank| step * self.0[rank])
    }

    fn is_homogeneous(&self) -> bool {
        true
    }

    fn in_cones(&self, cones: &mut Cones, z: &[Affine], _s: &Affine, unit: f64) -> Option<Affine> {
        let magnitudes = cones.magnitudes(z);
        Some(&pools::weighted_in_cones(cones, &magnitudes, &self.0)? * unit)
    }
}
