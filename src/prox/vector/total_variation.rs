//! Total variation along a line.

use super::VectorFunction;
use crate::prox::Stiffness;
use crate::prox::cones::{Affine, Cones};
use std::collections::VecDeque;

/// `sum(abs(diff(z)))`
#[derive(Clone, Copy, Debug)]
pub struct TotalVariation;

/// For each entry but the last, the range in which it follows the next entry exactly; and the last entry's value.
///
/// The best cost of the entries so far has a piecewise linear derivative in the latest one, kept as the places
/// where its slope changes. The penalty clips that derivative to `step` on both sides.
fn ranges(z: &[f64], step: f64) -> (Vec<(f64, f64)>, f64) {
    let mut bends: VecDeque<(f64, f64)> = VecDeque::new();
    let mut ranges = Vec::with_capacity(z.len());
    for (i, &entry) in z.iter().enumerate() {
        let (clipped, last) = (if i == 0 { 0.0 } else { step }, i + 1 == z.len());
        let (mut slope, mut reach) = (1.0, entry + clipped - if last { 0.0 } else { step });
        while let Some(&(place, change)) = bends.front().filter(|bend| slope * bend.0 < reach) {
            (slope, reach) = (slope + change, reach + change * place);
            bends.pop_front();
        }
        let lower = reach / slope;
        if last {
            return (ranges, lower);
        }
        bends.push_front((lower, slope));
        let (mut slope, mut reach) = (1.0, entry - clipped + step);
        while let Some(&(place, change)) = bends.back().filter(|bend| bends.len() > 1 && slope * bend.0 > reach) {
            (slope, reach) = (slope - change, reach - change * place);
            bends.pop_back();
        }
        bends.push_back((reach / slope, -slope));
        ranges.push((lower, reach / slope));
    }
    (ranges, 0.0)
}

impl VectorFunction for TotalVariation {
    fn value(&self, z: &[f64]) -> f64 {
        z.windows(2).map(|pair| (pair[1] - pair[0]).abs()).sum()
    }

    fn prox(&self, z: &mut [f64], step: f64) {
        if step == 0.0 || z.is_empty() {
            return;
        }
        // Any larger step gives the same constant, with fewer digits.
        let (ranges, mut next) = ranges(z, step.min(self.value(z) * z.len() as f64));
        z[ranges.len()] = next;
        for (z, (lower, upper)) in z.iter_mut().zip(ranges).rev() {
            next = next.max(lower).min(upper);
            *z = next;
        }
    }

    fn stiffness(&self, _z: &[f64], point: &[f64], step: f64) -> Stiffness {
        let mut stiffness = Stiffness::of_diagonal(vec![0.0; point.len()]);
        let mut start = 0;
        for run in point.chunk_by(|a, b| step > 0.0 && a == b) {
            stiffness.tie((start..start + run.len()).map(|place| (place, 1.0)).collect());
            start += run.len();
        }
        stiffness
    }

    fn is_homogeneous(&self) -> bool {
        true
    }

    fn in_cones(&self, cones: &mut Cones, z: &[Affine], _s: &Affine, unit: f64) -> Option<Affine> {
        let steps: Vec<Affine> = z.windows(2).map(|pair| pair[1].clone() - &pair[0]).collect();
        Some(&cones.magnitudes(&steps).into_iter().sum::<Affine>() * unit)
    }
}
