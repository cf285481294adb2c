//! Factorisations of a Newton matrix, chosen by its shape.

use super::interior::compressed;
use super::model::{assemble, entries};
use crate::linalg::factor::Cholesky;
use crate::linalg::vector::{add_scaled, dot};
use crate::linalg::{Dense, Lane, Lanes, Sparse, Weights};
use clarabel::qdldl::{QDLDLFactorisation, QDLDLSettings};

/// The largest order of a dense factor.
const MOST_DENSE: usize = 4000;
/// The most entries of a row whose outer product is added into a sparse matrix. A longer row borders it.
const SHORT_ROW: usize = 12;

/// The symmetric matrix `upper triangle + rows'*diag(weights)*rows`.
pub struct Parts {
    pub upper: Vec<(usize, usize, f64)>,
    pub rows: Sparse,
    pub weights: Vec<f64>,
}

pub enum Factor {
    Dense(Cholesky),
    /// Of the sparse part with a border of the long rows, whose Schur complement is the whole matrix.
    Bordered(Box<QDLDLFactorisation>),
    /// Of a diagonal plus a few dense rows, by Woodbury's identity. The rows are the columns of `stack`.
    Wide {
        inverse_diagonal: Vec<f64>,
        stack: Dense,
        inner: Cholesky,
    },
}

/// `stack'*diag(weights)*stack`
fn gram(stack: &Dense, weights: &Weights) -> Dense {
    if stack.is_empty() {
        return Dense::zeros(stack.ncols(), stack.ncols());
    }
    let columns = stack.as_slice().chunks_exact(stack.nrows()).map(Lane::Dense).collect();
    Lanes::new(stack.nrows(), columns).gram(weights)
}

impl Parts {
    fn length(&self, row: usize) -> usize {
        self.rows.by_row().lane(row).0.len()
    }

    /// Factors the matrix plus `damping` times the identity. `None` if the numbers have overflowed.
    pub fn factor(&self, damping: f64, fills_in: bool) -> Option<Factor> {
        let size = self.rows.ncols();
        let mut sizes = vec![0.0; size];
        self.upper.iter().filter(|(i, j, _)| i == j).for_each(|&(i, _, entry)| sizes[i] += entry.abs());
        entries(&self.rows, 0, 0).for_each(|(i, j, entry)| sizes[j] += self.weights[i].abs() * entry * entry);
        // Rounding can make the matrix indefinite, so its diagonal is raised by as little as will do.
        let raised = |share: f64| sizes.iter().map(|size| damping + share * size).collect::<Vec<_>>();
        let mut raises = [1e-15, 1e-13, 1e-10, 1e-6].into_iter().map(raised);

        let coupling: Vec<usize> = (0..self.weights.len()).filter(|&row| self.length(row) > 1).collect();
        let long: usize = coupling.iter().map(|&row| self.length(row)).filter(|&length| length > SHORT_ROW).sum();
        let is_wide = 3 * coupling.len() < (2 * size).min(3 * MOST_DENSE)
            && 10 * long > coupling.len() * size
            && self.upper.iter().all(|(i, j, _)| i == j)
            && coupling.iter().filter(|&&row| self.weights[row] < 0.0).count() <= 2;
        if size > 100 && is_wide {
            // This form subtracts, so it needs more room for rounding.
            return [1e-12, 1e-9, 1e-6].into_iter().map(raised).find_map(|raise| self.wide(&coupling, raise));
        }
        if size <= 100 || size <= MOST_DENSE && (fills_in || 16 * (long + self.upper.len()) > size * size) {
            let matrix = self.dense();
            return raises.find_map(|raise| {
                let mut raised = matrix.clone();
                raise.iter().enumerate().for_each(|(i, raise)| raised[(i, i)] += raise);
                Cholesky::in_place(raised).map(Factor::Dense)
            });
        }
        raises.find_map(|raise| self.bordered(&raise))
    }

    /// Some rows, times the roots of their weights, as the columns of a matrix.
    fn stack(&self, rows: &[usize]) -> Dense {
        let mut stack = Dense::zeros(self.rows.ncols(), rows.len());
        for (mut column, &row) in stack.column_iter_mut().zip(rows) {
            self.rows.by_row().view(row).add_to(column.as_mut_slice(), self.weights[row].sqrt());
        }
        stack
    }

    /// The lower triangle of the whole matrix.
    fn dense(&self) -> Dense {
        let size = self.rows.ncols();
        let is_full = |row: usize| size > 40 && self.weights[row] > 0.0 && 4 * self.length(row) > size;
        let (full, sparse): (Vec<usize>, Vec<usize>) = (0..self.weights.len()).partition(|&row| is_full(row));
        let mut matrix = gram(&self.stack(&full).transpose(), &Weights::ONE);
        for row in sparse {
            let (columns, values) = self.rows.by_row().lane(row);
            for (first, (&column, value)) in columns.iter().zip(values).enumerate() {
                let target = &mut matrix.as_mut_slice()[column as usize * size..][..size];
                Lane::Sparse(&columns[first..], &values[first..]).add_to(target, self.weights[row] * value);
            }
        }
        self.upper.iter().for_each(|&(i, j, entry)| matrix[(j, i)] += entry);
        matrix
    }

    /// Leaves out the rows of negative weight, each of which costs conjugate gradients one more step.
    fn wide(&self, coupling: &[usize], mut diagonal: Vec<f64>) -> Option<Factor> {
        self.upper.iter().for_each(|&(i, _, entry)| diagonal[i] += entry);
        for row in (0..self.weights.len()).filter(|&row| self.length(row) == 1) {
            self.rows.by_row().view(row).for_each(|j, entry| diagonal[j] += self.weights[row].max(0.0) * entry * entry);
        }
        let inverse_diagonal: Vec<f64> = diagonal.iter().map(|entry| 1.0 / entry).collect();
        let stack = self.stack(&coupling.iter().copied().filter(|&row| self.weights[row] > 0.0).collect::<Vec<_>>());
        let mut inner = gram(&stack, &Weights::Each(inverse_diagonal[..].into()));
        (0..inner.nrows()).for_each(|i| inner[(i, i)] += 1.0);
        Some(Factor::Wide { inverse_diagonal, stack, inner: Cholesky::in_place(inner)? })
    }

    fn bordered(&self, raise: &[f64]) -> Option<Factor> {
        let (mut upper, mut signs) = (self.upper.clone(), vec![1; raise.len()]);
        upper.extend(raise.iter().enumerate().map(|(i, &raise)| (i, i, raise)));
        for (row, &weight) in self.weights.iter().enumerate() {
            let (columns, values) = self.rows.by_row().lane(row);
            let pairs = || columns.iter().map(|&column| column as usize).zip(values.iter().copied());
            if columns.len() <= SHORT_ROW {
                for (count, (j, right)) in pairs().enumerate() {
                    upper.extend(pairs().take(count + 1).map(|(i, left)| (i, j, weight * left * right)));
                }
            } else {
                upper.extend(pairs().map(|(i, value)| (i, signs.len(), weight.abs().sqrt() * value)));
                upper.push((signs.len(), signs.len(), -weight.signum()));
                signs.push(if weight > 0.0 { -1 } else { 1 });
            }
        }
        let matrix = compressed(&assemble(signs.len(), signs.len(), upper));
        let settings = QDLDLSettings { Dsigns: Some(signs), regularize_eps: 1e-300, ..QDLDLSettings::default() };
        let factor = QDLDLFactorisation::new(&matrix, Some(settings)).ok()?;
        (factor.regularize_count() == 0).then(|| Factor::Bordered(Box::new(factor)))
    }
}

impl Factor {
    /// Whether a dense factor of order `size` would have been quicker.
    pub fn has_filled_in(&self, size: usize) -> bool {
        matches!(self, Factor::Bordered(factor) if 12 * factor.nnzL() > size * size)
    }

    /// Replaces `x` by its solution.
    pub fn solve(&mut self, x: &mut [f64]) {
        match self {
            Factor::Dense(factor) => factor.solve(x),
            Factor::Bordered(factor) => {
                let mut padded = x.to_vec();
                padded.resize(factor.D.len(), 0.0);
                factor.solve(&mut padded);
                x.copy_from_slice(&padded[..x.len()]);
            }
            Factor::Wide { inverse_diagonal, stack, inner } => {
                let divided = |x: &[f64]| x.iter().zip(&*inverse_diagonal).map(|(x, by)| x * by).collect::<Vec<_>>();
                let (first, rows) = (divided(x), stack.as_slice().chunks_exact(x.len()));
                let mut shares: Vec<f64> = rows.clone().map(|row| dot(row, &first)).collect();
                inner.solve(&mut shares);
                rows.zip(shares).for_each(|(row, share)| add_scaled(x, -share, row));
                x.copy_from_slice(&divided(x));
            }
        }
    }
}
