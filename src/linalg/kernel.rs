//! Kernel matrices `Phi*Phi'`, computed from the points as they are needed.

use super::{Dense, Lane, Matrix, parallel, vector, view};
use faer::{Accum, MatMut, Par};
use std::sync::{Mutex, OnceLock, PoisonError};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum KernelKind {
    /// `exp(-gamma*||a - b||^2)`
    Gaussian { gamma: f64 },
    /// `(a'*b + offset)^degree`
    Polynomial { degree: i32, offset: f64 },
    /// `points` is the kernel matrix itself.
    Given,
}

/// The symmetric positive semidefinite matrix of a kernel between the rows of `points`.
///
/// It is never stored. Its one cache is the last product, so its memory is in proportion to the points'.
#[derive(Debug)]
pub struct Kernel {
    pub kind: KernelKind,
    pub points: Matrix,
    prepared: OnceLock<Points>,
    last: Mutex<Product>,
}

/// Points, one to a column, with their squared norms.
#[derive(Debug)]
struct Points {
    columns: Matrix,
    squares: Vec<f64>,
    /// What was subtracted from each point.
    centre: Vec<f64>,
}

/// `image = K * x`, summed from terms whose coefficients have the total size `mass`.
#[derive(Debug, Default)]
struct Product {
    x: Vec<f64>,
    image: Vec<f64>,
    mass: f64,
}

/// The shape of a block of the kernel that stays in the processor's cache.
const TILE: (usize, usize) = (192, 96);

impl Points {
    fn new(rows: &Matrix, dense: bool, centre: Vec<f64>) -> Self {
        let columns = if dense {
            let mut columns = rows.to_dense().transpose();
            columns.as_mut_slice().chunks_mut(centre.len().max(1)).for_each(|x| vector::add_scaled(x, -1.0, &centre));
            Matrix::from(columns)
        } else {
            Matrix::from(rows.to_sparse().transpose())
        };
        let mut points = Self { columns, squares: Vec::new(), centre };
        let norm = |point: Lane<'_>| vector::dot(point.values(), point.values());
        points.squares = (0..rows.nrows()).map(|index| norm(points.point(index))).collect();
        points
    }

    fn point(&self, index: usize) -> Lane<'_> {
        match &self.columns {
            Matrix::Dense(dense) => Lane::Dense(&dense.as_slice()[index * dense.nrows()..][..dense.nrows()]),
            Matrix::Sparse(sparse) => sparse.by_column().view(index),
            _ => unreachable!("points are stored"),
        }
    }

    fn gather(&self, chosen: &[usize]) -> Dense {
        let width = self.columns.nrows();
        let mut entries = Vec::with_capacity(width * chosen.len());
        chosen.iter().for_each(|&index| entries.extend_from_slice(self.point(index).values()));
        Dense::from_vec(width, chosen.len(), entries)
    }

    /// Writes, by columns, `scale` times the inner products of our points `rows` with `other`'s points `columns`.
    fn inner_products(&self, rows: &[usize], other: &Points, columns: &[usize], scale: f64, out: &mut [f64]) {
        if let Matrix::Dense(_) = self.columns {
            let (left, right) = (self.gather(rows), other.gather(columns));
            let out = MatMut::from_column_major_slice_mut(out, rows.len(), columns.len());
            return faer::linalg::matmul::matmul(
                out,
                Accum::Replace,
                view(&left).transpose(),
                view(&right),
                scale,
                Par::Seq,
            );
        }
        let mut spread = vec![0.0; self.columns.nrows()];
        for (&column, out) in columns.iter().zip(out.chunks_exact_mut(rows.len())) {
            other.point(column).for_each(|index, value| spread[index] = scale * value);
            rows.iter().zip(out).for_each(|(&row, out)| *out = self.point(row).dot(&spread));
            other.point(column).for_each(|index, _| spread[index] = 0.0);
        }
    }
}

impl Kernel {
    pub fn new(kind: KernelKind, points: Matrix) -> Self {
        Self { kind, points, prepared: OnceLock::new(), last: Mutex::default() }
    }

    pub fn size(&self) -> usize {
        self.points.nrows()
    }

    fn prepared(&self) -> &Points {
        self.prepared.get_or_init(|| {
            let (count, width) = self.points.shape();
            let dense = !matches!(&self.points, Matrix::Sparse(sparse) if 16 * sparse.nonzeros() < count * width);
            let mut centre = vec![0.0; width];
            // Distances come from norms and inner products, which cancel less about the mean.
            if dense && matches!(self.kind, KernelKind::Gaussian { .. }) {
                self.points.add_transposed_product(&vec![1.0 / count as f64; count], &mut centre);
            }
            Points::new(&self.points, dense, centre)
        })
    }

    /// Writes, by columns, the kernel between `left`'s points `rows` and our points `columns`.
    fn fill(&self, left: &Points, rows: &[usize], columns: &[usize], out: &mut [f64]) {
        let right = self.prepared();
        match self.kind {
            _ if out.is_empty() => {}
            KernelKind::Gaussian { gamma } => {
                left.inner_products(rows, right, columns, 2.0 * gamma, out);
                let squares: Vec<f64> = rows.iter().map(|&row| gamma * left.squares[row]).collect();
                for (&column, out) in columns.iter().zip(out.chunks_exact_mut(rows.len())) {
                    let own = gamma * right.squares[column];
                    out.iter_mut().zip(&squares).for_each(|(out, square)| *out -= square + own);
                    vector::decay(out);
                }
            }
            KernelKind::Polynomial { degree, offset } => {
                left.inner_products(rows, right, columns, 1.0, out);
                out.iter_mut().for_each(|out| *out = (*out + offset).powi(degree));
            }
            KernelKind::Given => unreachable!("a given kernel has no points to compare"),
        }
    }

    /// The time that one entry takes, in multiplications.
    pub fn entry_work(&self) -> usize {
        match &self.points {
            _ if self.kind == KernelKind::Given => 1,
            Matrix::Sparse(sparse) => 4 + sparse.nonzeros() / self.size().max(1),
            points => 4 + points.ncols() / 8,
        }
    }

    fn block(&self, left: &Points, rows: &[usize], columns: &[usize]) -> Dense {
        let mut entries = vec![0.0; rows.len() * columns.len()];
        let mut tiles: Vec<_> = entries.chunks_mut((rows.len() * TILE.1).max(1)).zip(columns.chunks(TILE.1)).collect();
        parallel::fill(&mut tiles, rows.len() * columns.len() * self.entry_work(), &|_, tiles| {
            tiles.iter_mut().for_each(|(out, columns)| self.fill(left, rows, columns, out));
        });
        Dense::from_vec(rows.len(), columns.len(), entries)
    }

    /// The kernel among the chosen points.
    pub fn among(&self, chosen: &[usize]) -> Dense {
        match self.kind {
            KernelKind::Given => {
                let whole = self.points.to_dense();
                Dense::from_fn(chosen.len(), chosen.len(), |row, column| whole[(chosen[row], chosen[column])])
            }
            _ => self.block(self.prepared(), chosen, chosen),
        }
    }

    /// The kernel between each row of `others` and each point.
    pub fn against(&self, others: &Matrix) -> Dense {
        if self.kind == KernelKind::Given {
            return (*others.to_dense()).clone();
        }
        let own = self.prepared();
        let left = Points::new(others, matches!(own.columns, Matrix::Dense(_)), own.centre.clone());
        self.block(&left, &Vec::from_iter(0..others.nrows()), &Vec::from_iter(0..self.size()))
    }

    pub fn to_dense(&self) -> Dense {
        self.among(&Vec::from_iter(0..self.size()))
    }

    /// `out += K * x`. The time is in proportion to the entries of `x` that are not zero, or, if they are fewer,
    /// to those in which `x` differs from a multiple of the last argument.
    pub fn add_product(&self, x: &[f64], out: &mut [f64]) {
        if self.kind == KernelKind::Given {
            return self.points.add_product(x, out);
        }
        let mut fresh = Product { x: x.to_vec(), image: vec![0.0; x.len()], mass: x.iter().map(|x| x.abs()).sum() };
        let mut terms: Vec<(usize, f64)> = x.iter().copied().enumerate().filter(|(_, x)| *x != 0.0).collect();
        if terms.is_empty() {
            return;
        }
        let last = std::mem::take(&mut *self.last.lock().unwrap_or_else(PoisonError::into_inner));
        let (own_mass, pivot) = (fresh.mass, terms[0].0);
        for multiple in last.x.get(pivot).map(|old| [1.0, x[pivot] / old]).into_iter().flatten() {
            let changes = x.iter().zip(&last.x).map(|(x, old)| x - multiple * old).enumerate();
            let changes: Vec<_> =
                changes.filter(|(i, change)| change.abs() > 4.0 * f64::EPSILON * x[*i].abs()).collect();
            let mass = multiple.abs() * last.mass + changes.iter().map(|(_, change)| change.abs()).sum::<f64>();
            // Rounding errors grow with the mass, so a product that has come by a long way is not reused.
            if changes.len() < terms.len() && mass <= 32.0 * own_mass {
                fresh.image = last.image.iter().map(|old| multiple * old).collect();
                (terms, fresh.mass) = (changes, mass);
            }
        }
        self.add_terms(&terms, &mut fresh.image);
        vector::add_scaled(out, 1.0, &fresh.image);
        *self.last.lock().unwrap_or_else(PoisonError::into_inner) = fresh;
    }

    /// Adds `coefficient * K[:, column]` for each term.
    fn add_terms(&self, terms: &[(usize, f64)], out: &mut [f64]) {
        let (columns, coefficients): (Vec<usize>, Vec<f64>) = terms.iter().copied().unzip();
        let points = self.prepared();
        parallel::fill(out, self.size() * terms.len() * self.entry_work(), &|first, out| {
            let mut tile = vec![0.0; TILE.0.min(out.len()) * TILE.1.min(terms.len())];
            for (index, out) in out.chunks_mut(TILE.0).enumerate() {
                let rows: Vec<usize> = (first + index * TILE.0..).take(out.len()).collect();
                for (columns, coefficients) in columns.chunks(TILE.1).zip(coefficients.chunks(TILE.1)) {
                    self.fill(points, &rows, columns, &mut tile[..rows.len() * columns.len()]);
                    for (column, &coefficient) in tile.chunks_exact(rows.len()).zip(coefficients) {
                        vector::add_scaled(out, coefficient, column);
                    }
                }
            }
        });
    }
}
