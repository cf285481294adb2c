//! Newton steps on a face: the coordinates on kinks stay, and the others keep to their spans.

use super::{Cluster, Hessian, Subproblem};
use crate::linalg::Dense;
use crate::linalg::factor::Cholesky;
use crate::solve::structured::model::Span;

/// The most coordinates in a Newton step.
const LARGEST_FACE: usize = 6000;

impl<'a> Subproblem<'a> {
    /// The singles that are off their kinks, then such members of the clusters that are not zero.
    pub(super) fn face(&self) -> impl Iterator<Item = (usize, &'a Span)> {
        let moving = self.clusters.iter().filter(|cluster| cluster.norm(&self.x) > 0.0);
        let coordinates = self
            .singles
            .iter()
            .map(|single| single.0)
            .chain(moving.flat_map(|cluster| cluster.members.iter().copied()));
        coordinates.filter_map(|at| Some((at, self.curves[at].around(self.x[at])?)))
    }

    /// About how long a Newton step takes, if there is one to take.
    pub(super) fn newton_work(&self) -> Option<usize> {
        let Hessian::Explicit(_) = self.hessian else { return None };
        let size = self.face().count();
        (1..=LARGEST_FACE).contains(&size).then(|| size * size * (4 + size / 80) + 2000)
    }

    pub(super) fn newton(&mut self) {
        let mut leapt = false;
        if !self.clusters.is_empty() {
            self.search_curved();
        } else if !self.keep_if_better(|this| leapt = this.descend(true)) && leapt {
            self.keep_if_better(|this| _ = this.descend(false));
        }
    }

    /// The Hessian and the negative gradient on `face`, without the clusters' norms.
    fn equations(&self, face: &[(usize, &Span)]) -> (Dense, Vec<f64>) {
        let mut matrix = self.hessian.among(&Vec::from_iter(face.iter().map(|entry| entry.0)));
        face.iter().enumerate().for_each(|(index, (_, span))| matrix[(index, index)] += span.curvature);
        (matrix, face.iter().map(|&(at, span)| -self.slope(at) - span.slope_at(self.x[at])).collect())
    }

    /// Norms are not quadratic, so their step needs a search. A cluster that would turn back stops at zero.
    fn search_curved(&mut self) {
        let mut face: Vec<_> = self.face().collect();
        face.sort_unstable_by_key(|entry| entry.0);
        let ((mut matrix, mut solved), mut step) = (self.equations(&face), vec![0.0; self.x.len()]);
        for cluster in self.clusters.iter().filter(|cluster| cluster.norm(&self.x) > 0.0) {
            let norm = cluster.norm(&self.x);
            let place = |&member: &usize| {
                Some((face.binary_search_by_key(&member, |entry| entry.0).ok()?, self.x[member] / norm))
            };
            let direction: Vec<(usize, f64)> = cluster.members.iter().filter_map(place).collect();
            for &(row, own) in &direction {
                solved[row] -= cluster.weight * own;
                for &(column, other) in &direction {
                    matrix[(row, column)] += cluster.weight / norm * (f64::from(row == column) - own * other);
                }
            }
        }
        let Some(factor) = Cholesky::nearly(&matrix) else { return };
        factor.solve(&mut solved);
        face.iter().zip(solved).for_each(|(&(at, _), solved)| step[at] = solved);
        for length in (0..8).map(|cuts| 0.3_f64.powi(cuts)) {
            let mut point: Vec<f64> = self.x.iter().zip(&step).map(|(x, step)| x + length * step).collect();
            for Cluster { members, .. } in &self.clusters {
                if members.iter().map(|&member| point[member] * self.x[member]).sum::<f64>() <= 0.0 {
                    members.iter().for_each(|&member| point[member] = 0.0);
                }
            }
            if self.try_point(&point) {
                return;
            }
        }
    }

    /// Walks to the minimum over the face, and leaves a coordinate behind at each end of a span that it meets.
    ///
    /// With `may_leap`, a step that crosses many ends stops at all of them at once, which saves time and can go
    /// uphill. Returns whether it did so.
    fn descend(&mut self, may_leap: bool) -> bool {
        let mut leaps = 0;
        loop {
            let mut face: Vec<_> = self.face().collect();
            let (matrix, mut descent) = self.equations(&face);
            let Some(mut factor) = Cholesky::nearly(&matrix) else { return leaps > 0 };
            let mut x: Vec<f64> = face.iter().map(|&(single, _)| self.x[single]).collect();
            let leap = loop {
                let mut step = descent.clone();
                factor.solve(&mut step);
                let (mut crossings, mut nearest) = (0, (1.0, None));
                for (index, ((_, span), (&x, &step))) in face.iter().zip(x.iter().zip(&step)).enumerate() {
                    let end = span.clamp(x + step);
                    if end != x + step && step.is_finite() {
                        crossings += 1;
                        if (end - x) / step <= nearest.0 {
                            nearest = ((end - x) / step, Some((index, end)));
                        }
                    }
                }
                let leap = may_leap && leaps < 10 && crossings > 3 + face.len() / 50;
                let (length, stop) = if leap { (1.0, None) } else { nearest };
                for (index, (_, span)) in face.iter().enumerate() {
                    x[index] = span.clamp(x[index] + length * step[index]);
                    descent[index] *= 1.0 - length;
                }
                let Some((index, end)) = stop else { break leap };
                self.set(face.remove(index).0, end);
                x.remove(index);
                descent.remove(index);
                factor.remove(index);
            };
            face.iter().zip(x).for_each(|(&(single, _), x)| _ = self.set(single, x));
            if !leap {
                return leaps > 0;
            }
            leaps += 1;
        }
    }
}
