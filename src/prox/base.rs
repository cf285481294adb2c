//! The function that a block is built on.

use super::curve::times;
use super::{Curve, Stiffness, VectorFunction};
use crate::linalg::vector::{dot, norm_inf};
use crate::linalg::{Matrix, factor};
use nalgebra::DVector;
use std::sync::Arc;

/// How far outside a set, relative to its own size, rounding may leave a point of that set.
pub(super) const ROUNDING: f64 = 1e-12;

/// A closed convex function of one group of entries.
#[derive(Clone, Debug)]
pub enum Base {
    /// The sum of the curve over the group's entries.
    Curve(Curve),
    Vector(Arc<dyn VectorFunction>),
    /// `z'*P*z` for a symmetric positive semidefinite `P`.
    Quadratic(Matrix),
}

/// The prox at `z`, with what else the same work gives.
#[derive(Default)]
pub struct Contact {
    pub point: Vec<f64>,
    /// `z - point`, with as little cancellation as can be: the step times a subgradient at `point`.
    pub shift: Vec<f64>,
    /// The derivative of `shift` in `z`. Empty unless it was asked for.
    pub stiffness: Stiffness,
    /// The function at `point`.
    pub(super) value: f64,
    /// The step times the conjugate at the subgradient.
    pub(super) conjugate: f64,
}

impl Base {
    /// The value, which is `inf` outside the domain.
    pub fn value(&self, z: &[f64]) -> f64 {
        match self {
            Base::Curve(curve) => z.iter().map(|&z| curve.value(z)).sum(),
            Base::Vector(function) => function.value(z),
            Base::Quadratic(matrix) => {
                let mut image = vec![0.0; z.len()];
                matrix.add_product(z, &mut image);
                dot(z, &image)
            }
        }
    }

    /// The value at a computed point, which rounding may have left just outside the domain.
    pub(super) fn value_near(&self, z: &[f64]) -> f64 {
        match self.value(z) {
            f64::INFINITY => self.nearest_in_domain(z).map_or(f64::INFINITY, |nearest| self.value(&nearest)),
            value => value,
        }
    }

    /// The projection onto the closure of the domain, if only rounding parts `z` from it.
    fn nearest_in_domain(&self, z: &[f64]) -> Option<Vec<f64>> {
        let contact = self.contact(z, 0.0, false);
        (norm_inf(&contact.shift) <= ROUNDING * norm_inf(z)).then_some(contact.point)
    }

    /// Replaces `z` by `argmin_u step*f(u) + ||u - z||^2/2`. A step of 0 projects onto the domain.
    pub fn prox(&self, z: &mut [f64], step: f64) {
        match self {
            Base::Curve(curve) => z.iter_mut().for_each(|z| *z = curve.prox(*z, step)),
            Base::Vector(function) => function.prox(z, step),
            Base::Quadratic(_) => z.copy_from_slice(&self.contact(z, step, false).point),
        }
    }

    /// Whether `f(t*z) = t*f(z)` for every `t > 0`.
    pub fn is_homogeneous(&self) -> bool {
        match self {
            Base::Curve(Curve::Quadratic(curve)) => {
                curve.knots.iter().all(|knot| *knot == 0.0 || knot.is_infinite())
                    && curve.pieces.iter().all(|piece| piece.square == 0.0 && piece.constant == 0.0)
            }
            Base::Vector(function) => function.is_homogeneous(),
            _ => false,
        }
    }

    /// The limit of `f(z + t*d)/t` as a function of `d`. Where that is not known, a bound on it from above.
    pub fn recession(&self) -> Base {
        match self {
            Base::Curve(curve) => Some(Base::Curve(curve.recession())),
            Base::Vector(function) if function.is_homogeneous() => Some(self.clone()),
            Base::Vector(function) => function.recession(),
            Base::Quadratic(_) => None,
        }
        .unwrap_or_else(|| Base::Curve(Curve::interval(0.0, 0.0)))
    }

    /// Whether `f(z + t*d)`, less `t` times the recession function at `d`, is known to fall without limit.
    ///
    /// Entries of `d` up to `noise` count as zero.
    pub fn falls_along(&self, z: &[f64], d: &[f64], noise: f64) -> bool {
        match self {
            Base::Curve(curve) => d.iter().any(|&d| d.abs() > noise && curve.falls_for_ever(d.signum())),
            Base::Vector(function) => function.falls_along(z, d, noise),
            Base::Quadratic(_) => false,
        }
    }

    pub(super) fn contact(&self, z: &[f64], step: f64, with_stiffness: bool) -> Contact {
        match self {
            Base::Curve(curve) => curve_contact(curve, z, step, with_stiffness),
            Base::Vector(function) => vector_contact(function.as_ref(), z, step, with_stiffness),
            Base::Quadratic(matrix) => quadratic_contact(matrix, z, step),
        }
    }
}

fn curve_contact(curve: &Curve, z: &[f64], step: f64, with_stiffness: bool) -> Contact {
    let mut all = Contact::default();
    for &z in z {
        let one = curve.contact(z, step);
        let value = curve.value(one.point);
        all.point.push(one.point);
        all.shift.push(one.shift);
        all.value += value;
        all.conjugate += match one.piece {
            Some(piece) if one.stiffness < 0.5 => times(step, curve.conjugate_at_slope_of(piece, one.point)),
            _ => one.shift * one.point - times(step, value),
        };
        if with_stiffness {
            all.stiffness.diagonal.push(one.stiffness);
        }
    }
    all
}

fn vector_contact(function: &dyn VectorFunction, z: &[f64], step: f64, with_stiffness: bool) -> Contact {
    let mut point = z.to_vec();
    function.prox(&mut point, step);
    let mut shift: Vec<f64> = z.iter().zip(&point).map(|(z, point)| z - point).collect();
    // The gradient has more digits than the difference, unless the function bends sharply.
    if let Some(gradient) = function.gradient(&point) {
        let noise = 16.0 * f64::EPSILON * norm_inf(z).max(norm_inf(&point));
        if gradient.iter().zip(&shift).all(|(slope, shift)| (step * slope - shift).abs() <= noise) {
            shift = gradient.iter().map(|slope| step * slope).collect();
        }
    }
    let value = function.value(&point);
    let conjugate = if function.is_homogeneous() { 0.0 } else { dot(&shift, &point) - times(step, value) };
    let stiffness = if with_stiffness { function.stiffness(z, &point, step) } else { Stiffness::default() };
    Contact { point, shift, stiffness, value, conjugate }
}

fn quadratic_contact(matrix: &Matrix, z: &[f64], step: f64) -> Contact {
    let Some((values, vectors)) = factor::eigen(&matrix.to_dense()) else {
        let unknown = vec![f64::NAN; z.len()];
        let stiffness = Stiffness::of_diagonal(unknown.clone());
        return Contact { point: unknown.clone(), shift: unknown, stiffness, value: f64::NAN, conjugate: f64::NAN };
    };
    let noise = f64::EPSILON * values.len() as f64 * norm_inf(&values);
    let along = vectors.tr_mul(&DVector::from_column_slice(z));
    let (mut point, mut shift, mut value) = (along.clone(), along, 0.0);
    let mut stiffness = Stiffness::of_diagonal(vec![0.0; z.len()]);
    for (k, &eigenvalue) in values.iter().enumerate() {
        let eigenvalue = if eigenvalue > noise { eigenvalue } else { 0.0 };
        let bend = 2.0 * step * eigenvalue;
        point[k] /= 1.0 + bend;
        shift[k] = bend * point[k];
        value += eigenvalue * point[k] * point[k];
        stiffness.add_outer(bend / (1.0 + bend), vectors.column(k).as_slice());
    }
    let (point, shift) = ((&vectors * point).data.into(), (&vectors * shift).data.into());
    Contact { point, shift, stiffness, value, conjugate: step * value }
}
