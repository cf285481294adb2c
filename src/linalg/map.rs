//! Linear maps from the stacked variables that keep the user's matrices whole and uncopied.

use super::sparse::Filling;
use super::{Compressed, Dense, Lanes, Matrix, Sparse};
use std::sync::Arc;

/// One number for every entry, or the same number for all.
#[derive(Clone, Debug, PartialEq)]
pub enum Weights {
    Same(f64),
    Each(Arc<[f64]>),
}

impl Weights {
    pub const ONE: Weights = Weights::Same(1.0);

    /// The same for all, if they are.
    pub fn of(each: &[f64]) -> Self {
        match each {
            [first, others @ ..] if others.iter().all(|other| other == first) => Weights::Same(*first),
            _ => Weights::Each(each.into()),
        }
    }

    #[inline]
    pub fn at(&self, index: usize) -> f64 {
        match self {
            Weights::Same(weight) => *weight,
            Weights::Each(weights) => weights[index],
        }
    }

    /// As many weights from `first` on as there is `room` for.
    #[inline(always)]
    pub fn run<'a>(&'a self, first: usize, room: &'a mut [f64]) -> &'a [f64] {
        match self {
            Weights::Same(weight) => {
                room.fill(*weight);
                room
            }
            Weights::Each(weights) => &weights[first..][..room.len()],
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
    /// Calls `visit(row, column, value)`, with places in the whole map, for each entry that is not zero.
    pub fn for_each_entry(&self, mut visit: impl FnMut(usize, usize, f64)) {
        let mut scaled = |i: usize, j: usize, value: f64| {
            let value = value * self.scale.at(i);
            if value != 0.0 {
                visit(self.row + i, self.column + j, value);
            }
        };
        let Operator::Matrix { matrix, transposed, repeats } = &self.operator else {
            return (0..self.operator.shape().0).for_each(|i| scaled(i, i, 1.0));
        };
        let (stored, flipped) = match matrix {
            Matrix::Sparse(sparse) if sparse.stored().1 => (sparse.transpose().into(), !transposed),
            Matrix::Sparse(_) => (matrix.clone(), *transposed),
            _ => (Matrix::Dense(matrix.to_dense()), *transposed),
        };
        let lanes = Lanes::of(&stored);
        for repeat in 0..*repeats {
            for (position, lane) in (repeat * stored.ncols()..).zip(lanes.iter()) {
                lane.for_each(|index, value| {
                    let index = repeat * stored.nrows() + index;
                    let (i, j) = if flipped { (position, index) } else { (index, position) };
                    scaled(i, j, value);
                });
            }
        }
    }

    /// Every entry, as `(row, column, value)` of the whole map.
    pub fn push_triplets(&self, out: &mut Vec<(u32, u32, f64)>) {
        self.for_each_entry(|row, column, value| out.push((row as u32, column as u32, value)));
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

    /// The number of entries that a product reads.
    pub fn entries(&self) -> usize {
        let entries = |part: &Part| match &part.operator {
            Operator::Identity(size) => *size,
            Operator::Matrix { matrix, repeats, .. } => matrix.entries() * repeats,
        };
        self.parts.iter().map(entries).sum()
    }

    /// The whole map as one matrix with `cols` columns.
    pub fn to_sparse(&self, cols: usize) -> Sparse {
        Sparse::from_columns(self.rows, self.compressed(cols, false))
    }

    fn compressed(&self, cols: usize, by_row: bool) -> Compressed {
        let mut counts = vec![0; if by_row { self.rows } else { cols }];
        for part in &self.parts {
            part.for_each_entry(|row, column, _| counts[if by_row { row } else { column }] += 1);
        }
        let mut filling = Filling::new(counts);
        for part in &self.parts {
            part.for_each_entry(|row, column, value| match by_row {
                true => filling.push(row, column, value),
                false => filling.push(column, row, value),
            });
        }
        filling.sorted()
    }

    /// The whole map, or its transpose, stored by columns: dense or sparse as suits its entries.
    pub fn to_matrix(&self, cols: usize, transposed: bool) -> Matrix {
        let (height, width) = if transposed { (cols, self.rows) } else { (self.rows, cols) };
        if 2 * self.entries() < height * width {
            return Sparse::from_columns(height, self.compressed(cols, transposed)).into();
        }
        let (mut entries, (row_step, column_step)) =
            (vec![0.0; height * width], if transposed { (height, 1) } else { (1, height) });
        for part in &self.parts {
            part.for_each_entry(|row, column, value| entries[row * row_step + column * column_step] += value);
        }
        Dense::from_vec(height, width, entries).into()
    }
}
