//! The inner product of two sorted vectors.

use super::VectorFunction;
use super::pools::{self, Ranking, Sorting};
use crate::linalg::vector::dot;
use crate::prox::Stiffness;
use crate::prox::cones::{Affine, Cones};

/// `sort(z)'*sort(w)`, for a `w` as long as `z` and in any order.
#[derive(Clone, Debug)]
pub struct DotSort(pub Vec<f64>);

impl DotSort {
    fn descending(&self) -> Vec<f64> {
        Ranking::new(&self.0, Sorting::Values).sorted
    }
}

impl VectorFunction for DotSort {
    fn value(&self, z: &[f64]) -> f64 {
        dot(&Ranking::new(z, Sorting::Values).sorted, &self.descending())
    }

    fn prox(&self, z: &mut [f64], step: f64) {
        let weights = self.descending();
        pools::shrink(z, Sorting::Values, |rank| step * weights[rank]);
    }

    fn stiffness(&self, z: &[f64], _point: &[f64], step: f64) -> Stiffness {
        let weights = self.descending();
        Ranking::new(z, Sorting::Values).stiffness(|rank| step * weights[rank])
    }

    fn is_homogeneous(&self) -> bool {
        true
    }

    fn in_cones(&self, cones: &mut Cones, z: &[Affine], _s: &Affine, unit: f64) -> Option<Affine> {
        Some(&pools::weighted_in_cones(cones, z, &self.descending())? * unit)
    }
}
