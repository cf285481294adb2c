//! Functions of the singular values of a matrix.

use super::{Spectral, VectorFunction};
use crate::prox::Base;
use std::sync::Arc;

/// `inner` of the singular values of a matrix stored by columns.
#[derive(Clone, Debug)]
pub struct Singular {
    pub rows: usize,
    pub cols: usize,
    /// Neither the order nor the signs of its entries may matter to it.
    pub inner: Base,
}

impl Singular {
    fn spectral(&self) -> Spectral<'_> {
        Spectral { rows: self.rows, cols: self.cols, symmetric: false, inner: &self.inner }
    }
}

impl VectorFunction for Singular {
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
        Some(Base::Vector(Arc::new(Singular { inner: self.inner.recession(), ..*self })))
    }

    fn as_spectral(&self) -> Option<Spectral<'_>> {
        Some(self.spectral())
    }
}
