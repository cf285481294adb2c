//! The last products with large matrices.
//!
//! An engine measures its gap, and the certificate then asks for the same products, or for multiples of them. Only
//! [`Matrix`] writes here, so what is found is what it would compute again, to within its own rounding.

use super::{Dense, Matrix, parallel, product, sparse, vector, view};
use std::cell::Cell;
use std::sync::{Arc, Weak};

/// A matrix's storage, which is not kept alive.
#[derive(Clone)]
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
    /// Whether it outlasts later products with the same matrix.
    is_expected: bool,
}

thread_local! {
    /// For matrices and then for transposes: the last product, and any that were made ahead.
    static KNOWN: [Cell<Vec<Product>>; 2] = Default::default();
}

/// The number that `old` must be multiplied by to give `new`, to the last bits of each entry.
fn multiple(new: &[f64], old: &[f64]) -> Option<f64> {
    let pivot = old.iter().position(|old| *old != 0.0).filter(|_| new.len() == old.len())?;
    let multiple = Some(new[pivot] / old[pivot]).filter(|multiple| (1e-30..1e30).contains(&multiple.abs()))?;
    let agrees =
        |(new, old): (&f64, &f64)| new.is_finite() && (new - multiple * old).abs() <= 4.0 * f64::EPSILON * new.abs();
    new.iter().zip(old).all(agrees).then_some(multiple)
}

/// Adds to `out` what `add_product` would, which is the product of `x` with the `matrix` or its transpose.
pub fn add(matrix: &Matrix, transposed: bool, x: &[f64], out: &mut [f64], add_product: impl FnOnce(&mut [f64])) {
    let Some(source) = Source::of(matrix) else { return add_product(out) };
    let mut known = KNOWN.with(|known| known[usize::from(transposed)].take());
    let mut fitting = known.iter().filter(|own| own.source.is(&source) && own.image.len() == out.len());
    if let Some((multiple, image)) = fitting.find_map(|own| Some((multiple(x, &own.x)?, &own.image))) {
        vector::add_scaled(out, multiple, image);
    } else {
        let mut image = parallel::zeros(out.len());
        add_product(&mut image);
        vector::add_scaled(out, 1.0, &image);
        known.retain(|own| own.is_expected && own.source.is(&source));
        known.push(Product { source, x: x.to_vec(), image, is_expected: false });
    }
    KNOWN.with(|own| own[usize::from(transposed)].set(known));
}

impl Matrix {
    /// Says that the products with these `columns` are about to be asked for, so that they can be made together.
    pub fn expect(&self, transposed: bool, columns: &Dense) {
        let (Matrix::Dense(dense), Some(source)) = (self, Source::of(self)) else { return };
        let images = product(if transposed { view(dense).transpose() } else { view(dense) }, view(columns));
        let pairs = columns.as_slice().chunks(columns.nrows()).zip(images.as_slice().chunks(images.nrows()));
        let expected = |(x, image): (&[f64], &[f64])| Product {
            source: source.clone(),
            x: x.to_vec(),
            image: image.to_vec(),
            is_expected: true,
        };
        KNOWN.with(|known| known[usize::from(transposed)].set(pairs.map(expected).collect()));
    }
}
