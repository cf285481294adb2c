//! Functions of the eigenvalues of a symmetric matrix.

use super::{Spectral, VectorFunction};
use crate::prox::Base;
use std::sync::Arc;

/// `inner` of the eigenvalues of the symmetric part of a square matrix, stored whole by columns.
#[derive(Clone, Debug)]
pub struct Eigen {
    pub order: usize,
    /// The order of its entries must not matter to it.
    pub inner: Base,
}

impl Eigen {
    fn spectral(&self) -> Spectral<'_> {
        Spectral { rows: self.order, cols: self.order, symmetric: true, inner: &self.inner }
    }
}

impl VectorFunction for Eigen {
    fn value(&self, z: &[f64]) -> f64 {
        self.spectral().value(z)
    }

    fn prox(&self, z: &mut [f64], step: f64) {
        self.spectral().prox(z, step);
    }

    fn is_homogeneous(&self) -> bool {
        self.inner.is_homogeneous()
    }

    fn recession(&self) -> Option<Base> {
        Some(Base::Vector(Arc::new(Eigen { inner: self.inner.recession(), ..*self })))
    }

    fn falls_along(&self, z: &[f64], d: &[f64], noise: f64) -> bool {
        let spectral = self.spectral();
        spectral.values(z).zip(spectral.values(d)).is_some_and(|(z, d)| self.inner.falls_along(&z, &d, noise))
    }

    fn as_spectral(&self) -> Option<Spectral<'_>> {
        Some(self.spectral())
    }
}
