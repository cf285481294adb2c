//! Kernel matrices `Phi*Phi'`, computed from the points as they are needed.

use super::points::Points;
use super::{Dense, Matrix, parallel, vector};
use std::ops::Range;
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

/// `image = K * x`, summed from terms whose coefficients have the total size `mass`.
#[derive(Debug, Default)]
struct Product {
    x: Vec<f64>,
    image: Vec<f64>,
    mass: f64,
}

/// The shape of a block of the kernel that stays in the processor's cache.
const TILE: (usize, usize) = (192, 96);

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

    /// Writes, by columns, the kernel between some points of `left` and some of `right`.
    fn fill(&self, left: (&Points, Range<usize>), right: (&Points, Range<usize>), out: &mut [f64]) {
        match self.kind {
            _ if out.is_empty() => {}
            KernelKind::Gaussian { gamma } => {
                Points::compare(left, right, 2.0 * gamma, true, out);
                vector::decay(out);
            }
            KernelKind::Polynomial { degree, offset } => {
                Points::compare(left, right, 1.0, false, out);
                out.iter_mut().for_each(|out| *out = (*out + offset).powi(degree));
            }
            KernelKind::Given => unreachable!("a given kernel has no points to compare"),
        }
    }

    /// About how long one entry takes.
    pub fn entry_work(&self) -> usize {
        match &self.points {
            _ if self.kind == KernelKind::Given => 1,
            Matrix::Sparse(sparse) => 4 + sparse.nonzeros() / self.size().max(1),
            points => 2 + points.ncols() / 25,
        }
    }

    fn block(&self, left: &Points, right: &Points) -> Dense {
        let (rows, cols) = (left.len(), right.len());
        let mut entries = vec![0.0; rows * cols];
        let mut tiles: Vec<_> = entries.chunks_mut((rows * TILE.1).max(1)).collect();
        parallel::fill(&mut tiles, rows * cols * self.entry_work(), &|first, tiles| {
            for (start, out) in (first * TILE.1..).step_by(TILE.1).zip(tiles) {
                self.fill((left, 0..rows), (right, start..start + out.len() / rows), out);
            }
        });
        Dense::from_vec(rows, cols, entries)
    }

    /// The kernel among the chosen points.
    pub fn among(&self, chosen: &[usize]) -> Dense {
        match self.kind {
            KernelKind::Given => {
                let whole = self.points.to_dense();
                Dense::from_fn(chosen.len(), chosen.len(), |row, column| whole[(chosen[row], chosen[column])])
            }
            _ => {
                let points = self.prepared().select(chosen);
                self.block(&points, &points)
            }
        }
    }

    /// The kernel between each row of `others` and each point.
    pub fn against(&self, others: &Matrix) -> Dense {
        if self.kind == KernelKind::Given {
            return (*others.to_dense()).clone();
        }
        let own = self.prepared();
        self.block(&own.alike(others), own)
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
        let (points, sources) = (self.prepared(), self.prepared().select(&columns));
        let mut strips: Vec<_> = out.chunks_mut(TILE.0).collect();
        parallel::fill(&mut strips, self.size() * terms.len() * self.entry_work(), &|first, strips| {
            let mut tile = vec![0.0; TILE.0.min(self.size()) * TILE.1.min(terms.len())];
            for (top, out) in (first * TILE.0..).step_by(TILE.0).zip(strips) {
                for (start, coefficients) in (0..).step_by(TILE.1).zip(coefficients.chunks(TILE.1)) {
                    let tile = &mut tile[..out.len() * coefficients.len()];
                    self.fill((points, top..top + out.len()), (&sources, start..start + coefficients.len()), tile);
                    for (column, &coefficient) in tile.chunks_exact(out.len()).zip(coefficients) {
                        vector::add_scaled(out, coefficient, column);
                    }
                }
            }
        });
    }
}
