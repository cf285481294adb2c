//! The points of a kernel, laid out for blocks of inner products and distances.

use super::{Dense, Matrix, Sparse, vector, view};
use faer::{Accum, MatMut, Par};
use std::ops::Range;

#[derive(Debug)]
pub enum Points {
    /// Points `p`, less `centre`, as rows `[p, -p'*p/2, 1]` and as columns `[p; 1; -p'*p/2]`, whose products are
    /// the squared distances times -1/2.
    Dense { rows: Dense, columns: Dense, centre: Vec<f64> },
    /// Some rows of a matrix, each with `-p'*p/2`.
    Sparse { matrix: Sparse, rows: Vec<(usize, f64)> },
}

impl Points {
    /// The rows of `matrix`. The `centre` is subtracted only from `dense` points.
    pub fn new(matrix: &Matrix, dense: bool, centre: Vec<f64>) -> Self {
        let (count, width) = matrix.shape();
        if !dense {
            let matrix = matrix.to_sparse();
            let halves = matrix.by_row().views().map(|point| -0.5 * vector::dot(point.values(), point.values()));
            return Points::Sparse { rows: halves.enumerate().collect(), matrix };
        }
        let (stored, mut columns) = (matrix.to_dense(), Dense::repeat(width + 2, count, 1.0));
        for (index, point) in columns.as_mut_slice().chunks_exact_mut(width + 2).enumerate() {
            (0..width).for_each(|feature| point[feature] = stored[(index, feature)] - centre[feature]);
            point[width + 1] = -0.5 * vector::dot(&point[..width], point);
        }
        Self::from_columns(columns, centre)
    }

    fn from_columns(columns: Dense, centre: Vec<f64>) -> Self {
        let mut rows = columns.transpose();
        rows.swap_columns(centre.len(), centre.len() + 1);
        Points::Dense { rows, columns, centre }
    }

    /// Other points, in the same layout.
    pub fn alike(&self, matrix: &Matrix) -> Self {
        match self {
            Points::Dense { centre, .. } => Self::new(matrix, true, centre.clone()),
            Points::Sparse { .. } => Self::new(matrix, false, Vec::new()),
        }
    }

    pub fn select(&self, chosen: &[usize]) -> Self {
        match self {
            Points::Dense { columns, centre, .. } => Self::from_columns(columns.select_columns(chosen), centre.clone()),
            Points::Sparse { matrix, rows } => {
                Points::Sparse { matrix: matrix.clone(), rows: chosen.iter().map(|&index| rows[index]).collect() }
            }
        }
    }

    pub fn len(&self) -> usize {
        match self {
            Points::Dense { rows, .. } => rows.nrows(),
            Points::Sparse { rows, .. } => rows.len(),
        }
    }

    /// Writes, by columns, `scale` times the inner products, or with `distances` the squared distances times -1/2.
    pub fn compare(
        left: (&Points, Range<usize>),
        right: (&Points, Range<usize>),
        scale: f64,
        distances: bool,
        out: &mut [f64],
    ) {
        match (left.0, right.0) {
            (Points::Dense { rows, centre, .. }, Points::Dense { columns, .. }) => {
                let depth = centre.len() + if distances { 2 } else { 0 };
                let out = MatMut::from_column_major_slice_mut(out, left.1.len(), right.1.len());
                let (rows, columns) = (view(rows).get(left.1, ..depth), view(columns).get(..depth, right.1));
                faer::linalg::matmul::matmul(out, Accum::Replace, rows, columns, scale, Par::Seq);
            }
            (Points::Sparse { matrix, rows }, Points::Sparse { matrix: other, rows: others }) => {
                let (mut spread, norms) = (vec![0.0; matrix.ncols()], f64::from(distances));
                for (&(source, own), out) in others[right.1].iter().zip(out.chunks_exact_mut(left.1.len())) {
                    other.by_row().view(source).add_to(&mut spread, 1.0);
                    for (&(row, half), out) in rows[left.1.clone()].iter().zip(out) {
                        *out = scale * (matrix.by_row().view(row).dot(&spread) + norms * (half + own));
                    }
                    other.by_row().view(source).for_each(|index, _| spread[index] = 0.0);
                }
            }
            _ => unreachable!("points that are compared have one layout"),
        }
    }
}
