//! The geometric mean, negated.

use super::VectorFunction;
use crate::linalg::vector::norm_inf;
use crate::prox::cones::{Affine, Cone, Cones};
use crate::prox::{Curve, Stiffness, root};

/// A mean this small, relative to the argument, is zero.
const FLOOR: f64 = 1e-100;

/// `-(z[1]*...*z[n])^(1/n)` on `z >= 0`.
#[derive(Clone, Copy, Debug)]
pub struct NegGeoMean;

impl VectorFunction for NegGeoMean {
    fn value(&self, z: &[f64]) -> f64 {
        let largest = norm_inf(z);
        if z.iter().any(|z| *z < 0.0) {
            f64::INFINITY
        } else if largest == 0.0 {
            0.0
        } else {
            -largest * (z.iter().map(|z| (z / largest).ln()).sum::<f64>() / z.len() as f64).exp()
        }
    }

    fn prox(&self, z: &mut [f64], step: f64) {
        // Given the mean of the answer, the entries part.
        let (size, count) = (norm_inf(z).max(step), z.len() as f64);
        if step == 0.0 {
            return z.iter_mut().for_each(|z| *z = z.max(0.0));
        }
        let entry = |z: f64, mean: f64| Curve::NegLog.prox(z / size, step / size * mean / count);
        let mut excess = |mean: f64| z.iter().map(|&z| (mean / entry(z, mean)).ln()).sum();
        let mean = root::above(FLOOR, 1.0, &mut excess);
        z.iter_mut().for_each(|z| *z = if mean == FLOOR { z.max(0.0) } else { size * entry(*z, mean) });
    }

    fn stiffness(&self, _z: &[f64], point: &[f64], step: f64) -> Stiffness {
        let Some(gradient) = self.gradient(point) else {
            return Stiffness::of_diagonal(point.iter().map(|entry| f64::from(*entry == 0.0)).collect());
        };
        let value = self.value(point);
        let bends: Vec<f64> = gradient.iter().zip(point).map(|(slope, entry)| -step * slope / entry).collect();
        let flat: Vec<f64> = point.iter().map(|entry| entry / value).collect();
        Stiffness::of_hessian(&bends, -step / value, &gradient, &flat)
    }

    fn gradient(&self, z: &[f64]) -> Option<Vec<f64>> {
        let value = self.value(z);
        (value < 0.0).then(|| z.iter().map(|entry| value / (entry * z.len() as f64)).collect())
    }

    fn is_homogeneous(&self) -> bool {
        true
    }

    fn falls_along(&self, z: &[f64], d: &[f64], noise: f64) -> bool {
        // Some entries grow, and none of the others is stuck at zero.
        let growing = d.iter().filter(|d| **d > noise).count();
        0 < growing && growing < d.len() && z.iter().zip(d).all(|(z, d)| *d > noise || *z > 1e-6)
    }

    fn in_cones(&self, cones: &mut Cones, z: &[Affine], _s: &Affine, unit: f64) -> Option<Affine> {
        Some(&mean_in_cones(cones, z) * -unit)
    }
}

/// A bound from below on the geometric mean, through those of the two halves.
fn mean_in_cones(cones: &mut Cones, z: &[Affine]) -> Affine {
    if z.len() < 2 {
        cones.require(Cone::Nonnegative, z.to_vec());
        return z.iter().cloned().sum();
    }
    let (left, right) = z.split_at(z.len() / 2);
    let (first, second, mean) = (mean_in_cones(cones, left), mean_in_cones(cones, right), cones.fresh());
    cones.mean(left.len() as f64 / z.len() as f64, &first, &second, &mean);
    mean
}
