//! The largest absolute value.

use super::VectorFunction;
use super::pools::{self, Ranking, Sorting};
use crate::linalg::vector::norm_inf;
use crate::prox::Stiffness;
use crate::prox::cones::{Affine, Cones};

/// `||z||_inf`
#[derive(Clone, Copy, Debug)]
pub struct NormInf;

impl VectorFunction for NormInf {
    fn value(&self, z: &[f64]) -> f64 {
        norm_inf(z)
    }

    fn prox(&self, z: &mut [f64], step: f64) {
        pools::shrink(z, Sorting::Magnitudes, |rank| if rank == 0 { step } else { 0.0 });
    }

    fn stiffness(&self, z: &[f64], _point: &[f64], step: f64) -> Stiffness {
        Ranking::new(z, Sorting::Magnitudes).stiffness(|rank| if rank == 0 { step } else { 0.0 })
    }

    fn is_homogeneous(&self) -> bool {
        true
    }

    fn in_cones(&self, cones: &mut Cones, z: &[Affine], _s: &Affine, unit: f64) -> Option<Affine> {
        Some(&cones.above(z.iter().flat_map(|z| [z.clone(), z * -1.0])) * unit)
    }
}
