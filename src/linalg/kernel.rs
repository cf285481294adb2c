//! Kernel matrices `Phi*Phi'`, computed from the points as they are needed.

use super::{Dense, Matrix, product, view};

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
#[derive(Debug)]
pub struct Kernel {
    pub kind: KernelKind,
    pub points: Matrix,
}

impl Kernel {
    pub fn new(kind: KernelKind, points: Matrix) -> Self {
        Self { kind, points }
    }

    pub fn size(&self) -> usize {
        self.points.nrows()
    }

    /// The kernel between each row of `others` and each point.
    pub fn against(&self, others: &Matrix) -> Dense {
        let (others, points) = (others.to_dense(), self.points.to_dense());
        let inner = || product(view(&others), view(&points).transpose());
        match self.kind {
            KernelKind::Given => (*others).clone(),
            KernelKind::Polynomial { degree, offset } => inner().map(|dot| (dot + offset).powi(degree)),
            KernelKind::Gaussian { gamma } => {
                let squares = |m: &Dense| m.row_iter().map(|row| row.norm_squared()).collect::<Vec<_>>();
                let (left, right) = (squares(&others), squares(&points));
                inner().map_with_location(|i, j, dot| (-gamma * (left[i] + right[j] - 2.0 * dot).max(0.0)).exp())
            }
        }
    }

    pub fn to_dense(&self) -> Dense {
        self.against(&self.points)
    }

    /// `out += K * x`
    pub fn add_product(&self, x: &[f64], out: &mut [f64]) {
        Matrix::from(self.to_dense()).add_product(x, out);
    }
}
