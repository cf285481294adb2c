//! The p-norm.

use super::VectorFunction;
use crate::linalg::vector::norm_inf;
use crate::prox::cones::{Affine, Cone, Cones};
use crate::prox::{Curve, Stiffness, root};

/// `||z||_p`, for a finite `p > 1`.
#[derive(Clone, Copy, Debug)]
pub struct NormP(pub f64);

impl VectorFunction for NormP {
    fn value(&self, z: &[f64]) -> f64 {
        match norm_inf(z) {
            largest if largest == 0.0 || largest.is_infinite() => largest,
            largest => largest * z.iter().map(|z| (z / largest).abs().powf(self.0)).sum::<f64>().powf(1.0 / self.0),
        }
    }

    fn prox(&self, z: &mut [f64], step: f64) {
        let p = self.0;
        if step == 0.0 {
            return;
        }
        if NormP(p / (p - 1.0)).value(z) <= step {
            return z.fill(0.0);
        }
        // Given the norm of the answer, its entries part.
        let direction = |norm: f64| -> Vec<f64> {
            z.iter().map(|z| Curve::AbsPower(p).prox(z / norm, step / (p * norm))).collect()
        };
        let largest = self.value(z);
        let norm = root::above(1e-20 * largest, largest, &mut |norm| 1.0 - self.value(&direction(norm)));
        let direction = direction(norm);
        z.iter_mut().zip(direction).for_each(|(z, entry)| *z = norm * entry);
    }

    fn stiffness(&self, _z: &[f64], point: &[f64], step: f64) -> Stiffness {
        let Some(gradient) = self.gradient(point).filter(|_| step > 0.0) else {
            return Stiffness::of_diagonal(vec![f64::from(step > 0.0); point.len()]);
        };
        let norm = self.value(point);
        let weight = step * (self.0 - 1.0) / norm;
        let direction: Vec<f64> = point.iter().map(|entry| entry / norm).collect();
        let bends: Vec<f64> = direction.iter().map(|entry| weight * entry.abs().powf(self.0 - 2.0)).collect();
        Stiffness::of_hessian(&bends, weight, &gradient, &direction)
    }

    fn gradient(&self, z: &[f64]) -> Option<Vec<f64>> {
        let norm = self.value(z);
        (norm > 0.0).then(|| z.iter().map(|z| (z / norm).abs().powf(self.0 - 1.0).copysign(*z)).collect())
    }

    fn is_homogeneous(&self) -> bool {
        true
    }

    fn in_cones(&self, cones: &mut Cones, z: &[Affine], _s: &Affine, unit: f64) -> Option<Affine> {
        let top = cones.fresh();
        let mut rest = top.clone();
        for z in z {
            let share = cones.fresh();
            cones.mean(1.0 / self.0, &share, &top, z);
            rest = rest - &share;
        }
        cones.require(Cone::Zero, vec![rest]);
        Some(&top * unit)
    }
}
