//! The Euclidean norm.

use super::VectorFunction;
use crate::linalg::vector::{norm_inf, norm2};
use crate::prox::Stiffness;
use crate::prox::cones::{Affine, Cone, Cones};

/// `||z||_2`
#[derive(Clone, Copy, Debug)]
pub struct Norm2;

impl VectorFunction for Norm2 {
    fn value(&self, z: &[f64]) -> f64 {
        let norm = norm2(z);
        if 1e-140 < norm && norm < 1e140 {
            return norm;
        }
        match norm_inf(z) {
            largest if largest == 0.0 || largest.is_infinite() => largest,
            largest => largest * z.iter().map(|z| (z / largest).powi(2)).sum::<f64>().sqrt(),
        }
    }

    fn prox(&self, z: &mut [f64], step: f64) {
        let norm = self.value(z);
        z.iter_mut().for_each(|z| *z = if norm > step { *z * ((norm - step) / norm) } else { 0.0 });
    }

    fn stiffness(&self, z: &[f64], _point: &[f64], step: f64) -> Stiffness {
        let Some(direction) = self.gradient(z).filter(|_| self.value(z) > step) else {
            return Stiffness::of_diagonal(vec![f64::from(step > 0.0); z.len()]);
        };
        let share = step / self.value(z);
        let mut stiffness = Stiffness::of_diagonal(vec![share; z.len()]);
        stiffness.add_outer(-share, &direction);
        stiffness
    }

    fn gradient(&self, z: &[f64]) -> Option<Vec<f64>> {
        let norm = self.value(z);
        (norm > 0.0).then(|| z.iter().map(|z| z / norm).collect())
    }

    fn is_homogeneous(&self) -> bool {
        true
    }

    fn in_cones(&self, cones: &mut Cones, z: &[Affine], _s: &Affine, unit: f64) -> Option<Affine> {
        let top = cones.fresh();
        cones.require(Cone::SecondOrder, [std::slice::from_ref(&top), z].concat());
        Some(&top * unit)
    }
}
