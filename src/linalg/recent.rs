//! The last products with large matrices.
//!
//! An engine measures its gap, and the certificate then asks for the same products, or for multiples of them. Only
//! [`Matrix`] writes here, so what is found is what it would compute again, to within its own rounding.

use super::{Dense, Matrix, sparse, vector};
use std::cell::Cell;
use std::sync::{Arc, Weak};

/// A matrix's storage, which is not kept alive.
enum Source {
    Dense(Weak<Dense>),
    Sparse(sparse::Identity),
}

impl Source {
    /// `None` unless a product costs much more than copying its vectors.
    fn of(matrix: &Matrix) -> Option<Self> {
        (matrix.entries() >= 50_000 + 8 * (matrix.nrows() + matrix.ncols())).then_some(())?;
        match matrix {
            Matrix::Dense(dense) => Some(Source::Dense(Arc::downgrade(dense))),
            Matrix::Sparse(sparse) => Some(Source::Sparse(sparse.identity())),
            Matrix::Kernel(_) | Matrix::Inverse(_) => None,
        }
    }

    fn is(&self, other: &Source) -> bool {
        match (self, other) {
            (Source::Dense(own), Source::Dense(other)) => own.ptr_eq(other),
            (Source::Sparse(own), Source::Sparse(other)) => own.ptr_eq(other),
            _ => false,
        }
    }
}

struct Product {
    source: Source,
    x: Vec<f64>,
    image: Vec<f64>,
}

thread_local! {
    /// One product with a matrix, and one with a transpose.
    static LAST: [Cell<Option<Product>>; 2] = Default::default();
}

/// The number that `old` must be multiplied by to give `new`, to the last bits of each entry.
fn multiple(new: &[f64], old: &[f64]) -> Option<f64> {
    let pivot = old.iter().position(|old| *old != 0.0).filter(|_| new.len() == old.len())?;
    let multiple = Some(new[pivot] / old[pivot]).filter(|multiple| (1e-30..1e30).contains(&multiple.abs()))?;
    let agrees = |(new, old): (&f64, &f64)| (new - multiple * old).abs() <= 4.0 * f64::EPSILON * new.abs();
    new.iter().zip(old).all(agrees).then_some(multiple)
}

/// Adds to `out` what `add_product` would, which is the product of `x` with the `matrix` or its transpose.
pub fn add(matrix: &Matrix, transposed: bool, x: &[f64], out: &mut [f64], add_product: impl FnOnce(&mut [f64])) {
    let Some(source) = Source::of(matrix) else { return add_product(out) };
    let last = LAST.with(|last| last[usize::from(transposed)].take());
    let known = last.filter(|last| last.source.is(&source) && last.image.len() == out.len());
    let (multiple, product) = known.and_then(|last| Some((multiple(x, &last.x)?, last))).unwrap_or_else(|| {
        let mut image = vec![0.0; out.len()];
        add_product(&mut image);
        (1.0, Product { source, x: x.to_vec(), image })
    });
    vector::add_scaled(out, multiple, &product.image);
    LAST.with(|last| last[usize::from(transposed)].set(Some(product)));
}
