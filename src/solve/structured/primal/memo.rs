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
    /// Forgets everything, unless it came from the same design and groups.
    pub(super) fn fit_to(&mut self, model: &Model<'_>) {
        let (panels, grouped) = (&model.design.panels, &model.penalty.grouped);
        let is_same = |(ours, theirs): (&(usize, Matrix), &(usize, Matrix))| ours.0 == theirs.0 && ours.1.is(&theirs.1);
        let fits = self.panels.len() == panels.len() && self.panels.iter().zip(panels).all(is_same);
        if !(fits && self.grouped == *grouped) {
            *self = Self { panels: panels.clone(), grouped: grouped.clone(), ..Self::default() };
        }
    }
}
