//! Dense factorisations.

use super::{Dense, parallel, vector, view, view_mut};
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt;
use faer::linalg::{evd, svd};
use faer::{ColMut, Par};

/// The order above which dividing a spectral problem is faster than QR steps.
const DIVIDE_ABOVE: usize = 32;

/// Threads repay their waiting for each other only on a large matrix.
fn threads_for(rows: usize, cols: usize) -> Par {
    if rows.min(cols) < 1000 { Par::Seq } else { Par::rayon(parallel::threads(rows * cols)) }
}

/// The Cholesky factorisation of a positive definite matrix.
#[derive(Debug)]
pub struct Cholesky {
    /// The factor is the lower triangle of the last `size` rows and columns.
    storage: Dense,
    size: usize,
}

impl Cholesky {
    /// Reads the lower triangle. `None` if the matrix is not positive definite.
    pub fn new(matrix: &Dense) -> Option<Self> {
        Self::in_place(matrix.clone())
    }

    /// As [`Self::new`], in the matrix's own storage.
    pub fn in_place(mut storage: Dense) -> Option<Self> {
        let (size, threads) = (storage.nrows(), threads_for(storage.nrows(), storage.ncols()));
        let mut memory =
            MemBuffer::new(llt::factor::cholesky_in_place_scratch::<f64>(size, threads, Default::default()));
        let stack = MemStack::new(&mut memory);
        llt::factor::cholesky_in_place(view_mut(&mut storage), Default::default(), threads, stack, Default::default())
            .ok()?;
        Some(Self { storage, size })
    }

    /// Factors a positive semidefinite matrix after raising its diagonal by as small a fraction as will do.
    pub fn nearly(matrix: &Dense) -> Option<Self> {
        let largest = vector::norm_inf(matrix.diagonal().as_slice());
        [1e-13, 1e-10, 1e-7].into_iter().find_map(|fraction| {
            let mut raised = matrix.clone();
            for entry in raised.as_mut_slice().iter_mut().step_by(matrix.nrows() + 1) {
                *entry += fraction * if *entry > 0.0 { *entry } else { largest.max(1.0) };
            }
            Self::in_place(raised)
        })
    }

    pub fn size(&self) -> usize {
        self.size
    }

    /// Where column `index` of the factor lies in the storage, from the diagonal down.
    fn column(&self, index: usize) -> std::ops::Range<usize> {
        let stride = self.storage.nrows();
        let place = stride - self.size + index;
        place * stride + place..(place + 1) * stride
    }

    /// Replaces each column in `columns` by its solution.
    pub fn solve(&self, columns: &mut [f64]) {
        let count = columns.len() / self.size.max(1);
        if count > 1 {
            let skipped = self.storage.nrows() - self.size;
            let factor = view(&self.storage).get(skipped.., skipped..);
            let columns = faer::MatMut::from_column_major_slice_mut(columns, self.size, count);
            return llt::solve::solve_in_place(factor, columns, threads_for(self.size, count), MemStack::new(&mut []));
        }
        for index in 0..self.size.min(columns.len()) {
            let column = &self.storage.as_slice()[self.column(index)];
            columns[index] /= column[0];
            let solved = columns[index];
            vector::add_scaled(&mut columns[index + 1..], -solved, &column[1..]);
        }
        for index in (0..self.size.min(columns.len())).rev() {
            let column = &self.storage.as_slice()[self.column(index)];
            columns[index] = (columns[index] - vector::dot(&column[1..], &columns[index + 1..])) / column[0];
        }
    }

    /// Becomes the factorisation of the matrix without row and column `index`, in time `size^2`.
    pub fn remove(&mut self, index: usize) {
        let mut spill = self.storage.as_slice()[self.column(index)][1..].to_vec();
        for later in index + 1..self.size {
            let range = self.column(later);
            let (column, spill) = (&mut self.storage.as_mut_slice()[range], &mut spill[later - index - 1..]);
            let radius = (column[0] * column[0] + spill[0] * spill[0]).sqrt();
            let (cosine, sine) = (column[0] / radius, spill[0] / radius);
            for (kept, spilled) in column.iter_mut().zip(spill) {
                (*kept, *spilled) = (cosine * *kept + sine * *spilled, cosine * *spilled - sine * *kept);
            }
        }
        for earlier in (0..index).rev() {
            let (from, to, above) = (self.column(earlier), self.column(earlier + 1), index - earlier);
            self.storage.as_mut_slice().copy_within(from.start..from.start + above, to.start);
            self.storage.as_mut_slice().copy_within(from.start + above + 1..from.end, to.start + above);
        }
        self.size -= 1;
    }
}

/// The eigenvalues, ascending, and eigenvectors of a symmetric matrix. `None` if it is not finite.
pub fn eigen(symmetric: &Dense) -> Option<(Vec<f64>, Dense)> {
    symmetric.iter().all(|x| x.is_finite()).then_some(())?;
    let (size, threads) = (symmetric.nrows(), threads_for(symmetric.nrows(), symmetric.ncols()));
    let (mut values, mut vectors) = (vec![0.0; size], Dense::zeros(size, size));
    let mut method = faer::Spec::<evd::SelfAdjointEvdParams, f64>::default();
    method.recursion_threshold = DIVIDE_ABOVE;
    let scratch = evd::self_adjoint_evd_scratch::<f64>(size, evd::ComputeEigenvectors::Yes, threads, method);
    evd::self_adjoint_evd(
        view(symmetric),
        ColMut::from_slice_mut(&mut values).as_diagonal_mut(),
        Some(view_mut(&mut vectors)),
        threads,
        MemStack::new(&mut MemBuffer::new(scratch)),
        method,
    )
    .ok()?;
    Some((values, vectors))
}

/// The thin `(U, singular values, V)`, values descending. `None` if the matrix is not finite.
pub fn svd(matrix: &Dense) -> Option<(Dense, Vec<f64>, Dense)> {
    matrix.iter().all(|x| x.is_finite()).then_some(())?;
    let ((rows, cols), thin) = (matrix.shape(), svd::ComputeSvdVectors::Thin);
    let (rank, threads) = (rows.min(cols), threads_for(rows, cols));
    let (mut left, mut values, mut right) = (Dense::zeros(rows, rank), vec![0.0; rank], Dense::zeros(cols, rank));
    let mut method = faer::Spec::<svd::SvdParams, f64>::default();
    method.recursion_threshold = DIVIDE_ABOVE;
    let scratch = svd::svd_scratch::<f64>(rows, cols, thin, thin, threads, method);
    svd::svd(
        view(matrix),
        ColMut::from_slice_mut(&mut values).as_diagonal_mut(),
        Some(view_mut(&mut left)),
        Some(view_mut(&mut right)),
        threads,
        MemStack::new(&mut MemBuffer::new(scratch)),
        method,
    )
    .ok()?;
    Some((left, values, right))
}
