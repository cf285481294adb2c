//! The largest entry.

use super::VectorFunction;
use super::pools::{self, Ranking, Sorting};
use crate::prox::Stiffness;
use crate::prox::cones::{Affine, Cones};

/// `max(z)`
#[derive(Clone, Copy, Debug)]
pub struct Max;

impl VectorFunction for Max {
    fn value(&self, z: &[f64]) -> f64 {
        z.iter().copied().fold(f64::NEG_INFINITY, f64::max)
    }

    fn prox(&self, z: &mut [f64], step: f64) {
        pools::shrink(z, Sorting::Values, |rank| if rank == 0 { step } else { 0.0 });
    }

    fn stiffness(&self, z: &[f64], _point: &[f64], step: f64) -> Stiffness {
        Ranking::new(z, Sorting::Values).stiffness(|rank| if rank == 0 { step } else { 0.0 })
    }

    fn is_homogeneous(&self) -> bool {
        true
    }

    fn in_cones(&self, cones: &mut Cones, z: &[Affine], _s: &Affine, unit: f64) -> Option<Affine> {
        Some(&cones.above(z.iter().cloned()) * unit)
    }
}
