//! The soft maximum.

use super::Max;
use super::VectorFunction;
use crate::prox::cones::{Affine, Cones};
use crate::prox::{Base, Curve, Stiffness, root};
use std::sync::Arc;

/// `log(sum(exp(z)))`
#[derive(Clone, Copy, Debug)]
pub struct LogSumExp;

impl VectorFunction for LogSumExp {
    fn value(&self, z: &[f64]) -> f64 {
        let largest = Max.value(z);
        let Some(place) = z.iter().position(|z| *z == largest && z.is_finite()) else { return largest };
        largest + z[..place].iter().chain(&z[place + 1..]).map(|z| (z - largest).exp()).sum::<f64>().ln_1p()
    }

    fn prox(&self, z: &mut [f64], step: f64) {
        if step == 0.0 {
            return;
        }
        // Given how far the value falls, the entries part.
        let value = self.value(z);
        let logarithm = |z: f64, fall: f64| Curve::Exp.prox(z - value + fall, step);
        let mut excess = |fall: f64| z.iter().map(|&z| logarithm(z, fall).exp()).sum::<f64>() - 1.0;
        let fall = root::between(step / z.len() as f64, step, &mut excess);
        z.iter_mut().for_each(|z| *z -= step * logarithm(*z, fall).exp());
    }

    fn stiffness(&self, z: &[f64], point: &[f64], step: f64) -> Stiffness {
        // After a long step, rounding in the point spoils its gradient.
        let moved = || z.iter().zip(point).map(|(z, point)| (z - point) / step).collect();
        let gradient = self.gradient(point).filter(|_| step < 1e4).unwrap_or_else(moved);
        let bends: Vec<f64> = gradient.iter().map(|slope| step * slope).collect();
        Stiffness::of_hessian(&bends, step, &gradient, &vec![1.0; point.len()])
    }

    fn gradient(&self, z: &[f64]) -> Option<Vec<f64>> {
        let largest = Max.value(z);
        let total: f64 = z.iter().map(|z| (z - largest).exp()).sum();
        Some(z.iter().map(|z| (z - largest).exp() / total).collect())
    }

    fn recession(&self) -> Option<Base> {
        Some(Base::Vector(Arc::new(Max)))
    }

    fn in_cones(&self, cones: &mut Cones, z: &[Affine], s: &Affine, unit: f64) -> Option<Affine> {
        let top = &cones.fresh() * unit.max(1.0);
        let total = z.iter().map(|z| cones.exponential(z * unit - &top, s)).sum();
        cones.order(&total, s);
        Some(top)
    }
}
