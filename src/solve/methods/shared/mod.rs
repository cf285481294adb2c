//! What several methods are made of.

pub mod composite;
pub mod constraints;
pub mod descent;
pub mod mend;
pub mod resolvent;
pub mod samples;
pub mod smooth_dual;
pub mod splitting;
pub mod symbols;

use crate::linalg::vector::{add_scaled, norm2};
use crate::prox::{Base, Curve, Form};
use crate::solve::Block;

/// `x + step*direction`
pub fn moved(x: &[f64], step: f64, direction: &[f64]) -> Vec<f64> {
    let mut sum = x.to_vec();
    add_scaled(&mut sum, step, direction);
    sum
}

/// `||a - b||`
pub fn distance(a: &[f64], b: &[f64]) -> f64 {
    norm2(&moved(a, -1.0, b))
}

/// `factor*x`
pub fn scaled(x: &[f64], factor: f64) -> Vec<f64> {
    x.iter().map(|entry| factor * entry).collect()
}

/// Moves `mean` a `share` of the way to `value`.
pub fn blend(mean: &mut [f64], share: f64, value: &[f64]) {
    mean.iter_mut().zip(value).for_each(|(mean, value)| *mean += share * (value - *mean));
}

/// `a/b`, or 1 where that is no guide to a scale.
pub fn ratio_or_one(a: f64, b: f64) -> f64 {
    Some(a / b).filter(|ratio| ratio.is_normal()).unwrap_or(1.0)
}

/// The curve of a block that is a plain sum over entries.
pub fn curve_of(block: &Block) -> Option<&Curve> {
    if let (Base::Curve(curve), Form::Plain) = (&block.function.base, block.function.form) { Some(curve) } else { None }
}
