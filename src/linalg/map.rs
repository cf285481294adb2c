//! Linear maps from the stacked variables that keep the user's matrices whole and uncopied.

use super::{Matrix, Sparse};
use std::sync::Arc;

/// One number for every entry, or the same number for all.
#[derive(Clone, Debug, PartialEq)]
pub enum Weights {
    Same(f64),
    Each(Arc<[f64]>),
}

impl Weights {
    pub const ONE: Weights = Weights::Same(1.0);

    #[inline]
    pub fn at(&self, index: usize) -> f64 {
        match self {
            Weights::Same(weight) => *weight,
            Weights::Each(weights) => weights[index],
        }
    }

    /// The product, entry by entry.
    pub fn times(&self, other: &Weights) -> Weights {
        match (self, other) {
            (Weights::Same(a), Weights::Same(b)) => Weights::Same(a * b),
            (Weights::Each(each), other) | (other, Weights::Each(each)) => {
                Weights::Each(each.iter().enumerate().map(|(i, weight)| weight * other.at(i)).collect())
            }
        }
    }
}

#[derive(Clone, Debug)]
pub enum Operator {
    Identity(usize),
    /// `M*X` (or `M'*X`) for an `X` of `repeats` columns, both stored by columns.
    Matrix {
        matrix: Matrix,
        transposed: bool,
        repeats: usize,
    },
}

impl Operator {
    pub fn of(matrix: impl Into<Matrix>) -> Self {
        Operator::Matrix { matrix: matrix.into(), transposed: false, repeats: 1 }
    }

    pub fn shape(&self) -> (usize, usize) {
        match self {
            Operator::Identity(size) => (*size, *size),
            Operator::Matrix { matrix, transposed: false, repeats } => {
                (matrix.nrows() * repeats, matrix.ncols() * repeats)
            }
            Operator::Matrix { matrix, transposed: true, repeats } => {
                (matrix.ncols() * repeats, matrix.nrows() * repeats)
            }
        }
    }

    /// `out += self * x`, or `out += self' * x` if `adjoint`.
    pub fn add_product(&self, adjoint: bool, x: &[f64], out: &mut [f64]) {
        match self {
            Operator::Identity(_) => super::vector::add_scaled(out, 1.0, x),
            Operator::Matrix { matrix, transposed, repeats } => {
                let (from, to) = ((x.len() / repeats).max(1), (out.len() / repeats).max(1));
                for (x, out) in x.chunks(from).zip(out.chunks_mut(to)) {
                    if *transposed == adjoint {
                        matrix.add_product(x, out)
                    } else {
                        matrix.add_transposed_product(x, out)
                    }
                }
            }
        }
    }
}

/// `scale .* (operator * x[column..])`, added to the output from `row` on.
#[derive(Clone, Debug)]
pub struct Part {
    pub row: usize,
    pub column: usize,
    pub operator: Operator,
    pub scale: Weights,
}

impl Part {
    /// Every entry, as `(row, column, value)` of the whole map.
    pub fn push_triplets(&self, out: &mut Vec<(u32, u32, f64)>) {
        let mut push = |i: usize, j: usize, value: f64| {
            let value = value * self.scale.at(i);
            if value != 0.0 {
                out.push(((self.row + i) as u32, (self.column + j) as u32, value));
            }
        };
        match &self.operator {
            Operator::Identity(size) => (0..*size).for_each(|i| push(i, i, 1.0)),
            Operator::Matrix { matrix, transposed, repeats } => {
                let sparse = if *transposed { matrix.to_sparse().transpose() } else { matrix.to_sparse() };
                for k in 0..*repeats {
                    for (i, j, value) in sparse.triplets() {
                        push(k * sparse.nrows() + i as usize, k * sparse.ncols() + j as usize, value);
                    }
                }
            }
        }
    }
}

/// A sum of parts, which may overlap.
#[derive(Clone, Debug, Default)]
pub struct Map {
    pub rows: usize,
    pub parts: Vec<Part>,
}

impl Map {
    /// `out += self * x`
    pub fn add_product(&self, x: &[f64], out: &mut [f64]) {
        for part in &self.parts {
            let (rows, cols) = part.operator.shape();
            let mut image = vec![0.0; rows];
            part.operator.add_product(false, &x[part.column..][..cols], &mut image);
            for (i, value) in image.iter().enumerate() {
                out[part.row + i] += part.scale.at(i) * value;
            }
        }
    }

    /// `out += self' * y`
    pub fn add_transposed_product(&self, y: &[f64], out: &mut [f64]) {
        for part in &self.parts {
            let (rows, cols) = part.operator.shape();
            let scaled: Vec<f64> = (0..rows).map(|i| part.scale.at(i) * y[part.row + i]).collect();
            part.operator.add_product(true, &scaled, &mut out[part.column..][..cols]);
        }
    }

    /// The whole map as one matrix with `cols` columns.
    pub fn to_sparse(&self, cols: usize) -> Sparse {
        let mut entries = Vec::new();
        self.parts.iter().for_each(|part| part.push_triplets(&mut entries));
        Sparse::from_triplets(self.rows, cols, entries)
    }
}
