//! The dual of the sorted l1 norm.

use super::VectorFunction;
use super::pools::{self, Ranking, Sorting};
use crate::linalg::vector::dot;
use crate::prox::cones::{Affine, Cones};
use crate::prox::{Stiffness, root};

/// The largest ratio of the sum of the `k` largest absolute values to the sum of the first `k` weights.
#[derive(Clone, Debug)]
pub struct SortedL1Dual(pub Vec<f64>);

impl SortedL1Dual {
    /// The norm of the prox, which is the projection onto the ball of that radius.
    fn radius(&self, ranking: &Ranking, step: f64) -> f64 {
        let mut excess = |radius: f64| step - dot(&ranking.fit(|rank| radius * self.0[rank]), &self.0);
        if excess(0.0) >= 0.0 { 0.0 } else { root::between(0.0, self.value(&ranking.sorted), &mut excess) }
    }
}

impl VectorFunction for SortedL1Dual {
    fn value(&self, z: &[f64]) -> f64 {
        let sums = Ranking::new(z, Sorting::Magnitudes).running_sums();
        sums.iter().zip(pools::running_sums(&self.0)).map(|(sum, weight)| sum / weight).fold(0.0, f64::max)
    }

    fn prox(&self, z: &mut [f64], step: f64) {
        if step == 0.0 {
            return;
        }
        let ranking = Ranking::new(z, Sorting::Magnitudes);
        let radius = self.radius(&ranking, step);
        let fit = ranking.fit(|rank| radius * self.0[rank]);
        ranking.unsort(&ranking.sorted.iter().zip(fit).map(|(z, fit)| z - fit).collect::<Vec<_>>(), z);
    }

    fn stiffness(&self, z: &[f64], _point: &[f64], step: f64) -> Stiffness {
        let ranking = Ranking::new(z, Sorting::Magnitudes);
        match self.radius(&ranking, step) {
            radius if radius == 0.0 || step == 0.0 => Stiffness::of_diagonal(vec![f64::from(step > 0.0); z.len()]),
            radius => ranking.fit_derivative(|rank| radius * self.0[rank], &self.0),
        }
    }

    fn is_homogeneous(&self) -> bool {
        true
    }

    fn in_cones(&self, cones: &mut Cones, z: &[Affine], _s: &Affine, unit: f64) -> Option<Affine> {
        pools::fits_in_cones(z.len(), z.len()).then_some(())?;
        let (magnitudes, top) = (cones.magnitudes(z), cones.fresh());
        for (rank, weight) in pools::running_sums(&self.0).into_iter().enumerate() {
            let sum = pools::largest_in_cones(cones, &magnitudes, rank as f64 + 1.0);
            cones.order(&sum, &(&top * (weight / self.0[0])));
        }
        Some(&top * (unit / self.0[0]))
    }
}
