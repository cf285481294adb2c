//! How far a vector is from being weakly majorized by another.

use super::VectorFunction;
use super::pools::{self, Ranking, Sorting};
use crate::linalg::vector::{dot, norm_inf};
use crate::prox::cones::{Affine, Cones};
use crate::prox::{Base, Stiffness, root};
use std::sync::Arc;

/// The largest, over `k` from 1 up, of `sum_largest(z, k) - sum_largest(w, k)`.
#[derive(Clone, Debug)]
pub struct MajorizationGap(pub Vec<f64>);

/// The vector that weakly majorizes exactly the points with a gap up to `level`, and its derivative in `level`.
fn envelope(sums: &[f64], level: f64) -> (Vec<f64>, Vec<f64>) {
    let mut before = (0.0, 0.0);
    let difference = |(rank, sum): (usize, &f64)| {
        // No entry exceeds the first, which bounds the sums too.
        let count = rank as f64 + 1.0;
        let (own, implied) = (sum + level, count * (sums[0] + level));
        let now = if implied < own { (implied, count) } else { (own, 1.0) };
        let last = std::mem::replace(&mut before, now);
        (now.0 - last.0, now.1 - last.1)
    };
    sums.iter().enumerate().map(difference).unzip()
}

impl MajorizationGap {
    fn sums(&self) -> Vec<f64> {
        Ranking::new(&self.0, Sorting::Values).running_sums()
    }

    /// The envelope of the level set that the prox projects onto.
    fn envelope_of_prox(&self, ranking: &Ranking, step: f64) -> (Vec<f64>, Vec<f64>) {
        let (sums, top) = (self.sums(), self.value(&ranking.sorted));
        let mut excess = |level: f64| {
            let (cuts, rates) = envelope(&sums, level);
            step - dot(&ranking.fit(|rank| cuts[rank]), &rates)
        };
        envelope(&sums, root::between(top - 2.0 * step * sums.len() as f64, top, &mut excess))
    }
}

impl VectorFunction for MajorizationGap {
    fn value(&self, z: &[f64]) -> f64 {
        let sums = Ranking::new(z, Sorting::Values).running_sums();
        sums.iter().zip(self.sums()).map(|(sum, limit)| sum - limit).fold(f64::NEG_INFINITY, f64::max)
    }

    fn prox(&self, z: &mut [f64], step: f64) {
        let ranking = Ranking::new(z, Sorting::ValuesAboveZero);
        let (cuts, _) = self.envelope_of_prox(&ranking, step);
        let fit = ranking.fit(|rank| cuts[rank]);
        ranking.unsort(&ranking.sorted.iter().zip(fit).map(|(z, fit)| z - fit).collect::<Vec<_>>(), z);
    }

    fn stiffness(&self, z: &[f64], _point: &[f64], step: f64) -> Stiffness {
        let ranking = Ranking::new(z, Sorting::ValuesAboveZero);
        let (cuts, mut rates) = self.envelope_of_prox(&ranking, step);
        let stuck_at_kink = (dot(&ranking.fit(|rank| cuts[rank]), &rates) - step).abs() > 1e-12 * (step + norm_inf(z));
        if stuck_at_kink {
            rates.fill(0.0);
        }
        ranking.fit_derivative(|rank| cuts[rank], &rates)
    }

    fn is_homogeneous(&self) -> bool {
        self.0.iter().all(|weight| *weight == 0.0)
    }

    fn recession(&self) -> Option<Base> {
        Some(Base::Vector(Arc::new(MajorizationGap(vec![0.0; self.0.len()]))))
    }

    fn in_cones(&self, cones: &mut Cones, z: &[Affine], s: &Affine, unit: f64) -> Option<Affine> {
        pools::fits_in_cones(z.len(), z.len()).then_some(())?;
        let gap =
            |(rank, limit): (usize, &f64)| pools::largest_in_cones(cones, z, rank as f64 + 1.0) - &(s * (limit / unit));
        let gaps: Vec<Affine> = self.sums().iter().enumerate().map(gap).collect();
        Some(&cones.above(gaps) * unit)
    }
}
