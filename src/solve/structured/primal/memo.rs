//! What one solve leaves for the next on the same data, as along a path.

use super::working_set::Contents;
use crate::linalg::Matrix;
use crate::solve::structured::model::Model;

#[derive(Default)]
pub struct Memo {
    /// What the rest is valid for.
    panels: Vec<(usize, Matrix)>,
    grouped: Vec<bool>,
    pub(super) set: Contents,
    /// The last `x` with its `A*x`. With the same bits of that, the last pull is found again too.
    pub(super) last: (Vec<f64>, Vec<f64>),
}

impl Memo {
    /// Whether it came from the same design and groups.
    pub(super) fn fits(&self, model: &Model<'_>) -> bool {
        let is_same = |(ours, theirs): (&(usize, Matrix), &(usize, Matrix))| ours.0 == theirs.0 && ours.1.is(&theirs.1);
        self.panels.len() == model.design.panels.len()
            && self.panels.iter().zip(&model.design.panels).all(is_same)
            && self.grouped == model.penalty.grouped
    }

    /// Forgets everything, unless it fits.
    pub(super) fn fit_to(&mut self, model: &Model<'_>) {
        if !self.fits(model) {
            *self =
                Self { panels: model.design.panels.clone(), grouped: model.penalty.grouped.clone(), ..Self::default() };
        }
    }
}
