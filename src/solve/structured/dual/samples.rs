//! The rows of the design, with no copy of a sparse matrix that is stored by rows.

use crate::linalg::{Dense, Lane, Lanes, Matrix};
use crate::solve::structured::model::Design;
use std::ops::Range;

/// The transpose of the widest panel, with the panels of one free variable, such as an intercept's, beside it.
pub struct Samples {
    transposed: Matrix,
    pub variables: Range<usize>,
    /// Each of the other variables with its column.
    pub sides: Vec<(usize, Vec<f64>)>,
    /// The design again, in the form that is quickest to multiply by.
    pub design: Design,
}

impl Samples {
    pub fn new(design: &Design, free: &[usize]) -> Self {
        let is_side = |(first, matrix): &&(usize, Matrix)| matrix.ncols() == 1 && free.contains(first);
        let (sides, others): (Vec<_>, Vec<_>) = design.panels.iter().partition(is_side);
        let mut design = design.clone();
        let [(first, main)] = others[..] else {
            return Self { transposed: design.transposed(), variables: 0..design.width, sides: Vec::new(), design };
        };
        let transposed = if matches!(main, Matrix::Dense(_)) && Lanes::of(main).is_mostly_zero() {
            let transposed = Matrix::from(Lanes::of(main).transposed_without_zeros());
            design.panels.iter_mut().filter(|own| own.0 == *first).for_each(|own| own.1 = transposed.transpose());
            transposed
        } else {
            main.transpose()
        };
        let sides = sides.iter().map(|(variable, column)| (*variable, column.to_dense().as_slice().to_vec())).collect();
        Self { transposed, variables: *first..first + main.ncols(), sides, design }
    }

    /// Each row's entries for the `variables`.
    pub fn lanes(&self) -> Lanes<'_> {
        Lanes::of(&self.transposed)
    }

    /// The design of the `chosen` rows, whose `lanes` are given.
    pub fn among(&self, chosen: &[usize], lanes: &Lanes<'_>) -> Design {
        let side = |(variable, column): &(usize, Vec<f64>)| {
            (*variable, Dense::from_fn(chosen.len(), 1, |row, _| column[chosen[row]]).into())
        };
        let panels = [(self.variables.start, lanes.transposed())].into_iter().chain(self.sides.iter().map(side));
        Design { panels: panels.collect(), height: chosen.len(), width: self.design.width, tasks: 1 }
    }

    /// One entry of `A*x`.
    #[inline(always)]
    pub fn dot(&self, row: usize, lane: Lane<'_>, x: &[f64]) -> f64 {
        let own = lane.dot(&x[self.variables.clone()]);
        self.sides.iter().fold(own, |sum, (variable, column)| sum + column[row] * x[*variable])
    }
}
