//! Closed convex functions of a whole vector or matrix, one in each file.

use std::fmt::Debug;

/// A closed convex function of a vector.
pub trait VectorFunction: Debug + Send + Sync {
    /// The value, which is `inf` outside the domain.
    fn value(&self, z: &[f64]) -> f64;

    /// Replaces `z` by `argmin_u step*f(u) + ||u - z||^2/2`. A step of 0 projects onto the domain.
    fn prox(&self, z: &mut [f64], step: f64);
}
