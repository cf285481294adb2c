//! The function of one block: a base function over groups of entries, in one of four forms.

use super::{Curve, VectorFunction};
use crate::linalg::{Matrix, Weights};
use std::sync::Arc;

/// A closed convex function of one group of entries.
#[derive(Clone, Debug)]
pub enum Base {
    /// The sum of the curve over the group's entries.
    Curve(Curve),
    Vector(Arc<dyn VectorFunction>),
    /// `z'*P*z` for a symmetric positive semidefinite `P`.
    Quadratic(Matrix),
}

/// How the base function `f`, with weight `w`, acts on a group `z` and the numbers that follow it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// `w*f(z)`
    Plain,
    /// The indicator of `w*f(z) <= t`.
    Epigraph,
    /// The closure of `w*s*f(z/s)` on `s >= 0`.
    Perspective,
    /// The indicator of `w*s*f(z/s) <= t`.
    PerspectiveEpigraph,
}

/// The sum, over `groups` groups, of a weighted base function in some form.
///
/// Its argument is a matrix stored by columns with one row for each group: `width` columns of `z`,
/// then a column of `s` for a perspective, then a column of `t` for an epigraph. An entrywise loss
/// has `width == 1`; a norm of a whole vector has `groups == 1`.
#[derive(Clone, Debug)]
pub struct Function {
    pub base: Base,
    pub form: Form,
    pub groups: usize,
    pub width: usize,
    /// One nonnegative weight for each group. A weight of zero leaves the indicator of the domain's closure.
    pub weights: Weights,
}

impl Function {
    /// The number of entries in the argument.
    pub fn size(&self) -> usize {
        let extra = match self.form {
            Form::Plain => 0,
            Form::Epigraph | Form::Perspective => 1,
            Form::PerspectiveEpigraph => 2,
        };
        self.groups * (self.width + extra)
    }

    /// The value, which is `inf` outside the domain.
    pub fn value(&self, _z: &[f64]) -> f64 {
        todo!()
    }

    /// Replaces `z` by `argmin_u step*f(u) + ||u - z||^2/2`.
    pub fn prox(&self, _z: &mut [f64], _step: f64) {
        todo!()
    }
}
