//! The Cholesky factorisation of sparse matrices that share one pattern.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::sparse::linalg::cholesky::{LltRef, SymbolicCholesky, factorize_symbolic_cholesky};
use faer::sparse::{SparseColMatRef, SymbolicSparseColMat};
use faer::{Conj, MatMut, Par, Side};

/// A factor with its ordering, which is found once.
pub struct SparseCholesky {
    pattern: SymbolicSparseColMat<u32>,
    symbolic: SymbolicCholesky<u32>,
    factor: Vec<f64>,
    memory: MemBuffer,
}

impl SparseCholesky {
    /// Takes the upper triangle's pattern by columns. `None` if the factor would have more than `most` entries.
    pub fn analyse(starts: Vec<u32>, rows: Vec<u32>, most: usize) -> Option<Self> {
        let size = starts.len() - 1;
        let pattern = SymbolicSparseColMat::new_checked(size, size, starts, None, rows);
        let symbolic =
            factorize_symbolic_cholesky(pattern.as_ref(), Side::Upper, Default::default(), Default::default()).ok()?;
        (symbolic.len_val() <= most).then_some(())?;
        let scratch = symbolic.factorize_numeric_llt_scratch::<f64>(Par::Seq, Default::default());
        let memory = MemBuffer::new(scratch.or(symbolic.solve_in_place_scratch::<f64>(1, Par::Seq)));
        Some(Self { factor: vec![0.0; symbolic.len_val()], pattern, symbolic, memory })
    }

    /// Factors the matrix with these entries in the pattern, and says whether it is positive definite.
    pub fn factor(&mut self, entries: &[f64]) -> bool {
        let (matrix, stack) = (SparseColMatRef::new(self.pattern.as_ref(), entries), MemStack::new(&mut self.memory));
        let (regularization, parameters) = Default::default();
        self.symbolic
            .factorize_numeric_llt(&mut self.factor, matrix, Side::Upper, regularization, Par::Seq, stack, parameters)
            .is_ok()
    }

    /// Replaces `column` by its solution.
    pub fn solve(&mut self, column: &mut [f64]) {
        let column = MatMut::from_column_major_slice_mut(column, self.pattern.nrows(), 1);
        let stack = MemStack::new(&mut self.memory);
        LltRef::new(&self.symbolic, &self.factor).solve_in_place_with_conj(Conj::No, column, Par::Seq, stack);
    }
}
