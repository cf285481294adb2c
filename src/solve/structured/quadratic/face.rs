//! Newton steps on a face: the coordinates on kinks stay, and the others keep to their spans.

use super::{Hessian, Subproblem};
use crate::linalg::factor::Cholesky;
use crate::solve::structured::model::Span;

/// The most coordinates in a Newton step.
const LARGEST_FACE: usize = 6000;

impl<'a> Subproblem<'a> {
    fn face(&self) -> impl Iterator<Item = (usize, &'a Span)> {
        self.singles.iter().filter_map(|&(single, _)| Some((single, self.curves[single].around(self.x[single])?)))
    }

    /// About how long a Newton step takes, if there is one to take.
    pub(super) fn newton_work(&self) -> Option<usize> {
        let Hessian::Explicit(_) = self.hessian else { return None };
        let size = self.face().count();
        (self.clusters.is_empty() && (1..=LARGEST_FACE).contains(&size)).then(|| size * size * (4 + size / 80) + 2000)
    }

    pub(super) fn newton(&mut self) {
        let mut leapt = false;
        if !self.keep_if_better(|this| leapt = this.descend(true)) && leapt {
            self.keep_if_better(|this| _ = this.descend(false));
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
            let mut matrix = self.hessian.among(&Vec::from_iter(face.iter().map(|entry| entry.0)));
            face.iter().enumerate().for_each(|(index, (_, span))| matrix[(index, index)] += span.curvature);
            let Some(mut factor) = Cholesky::nearly(&matrix) else { return leaps > 0 };
            let mut x: Vec<f64> = face.iter().map(|&(single, _)| self.x[single]).collect();
            let mut descent: Vec<f64> =
                face.iter().map(|&(single, span)| -self.slope(single) - span.slope_at(self.x[single])).collect();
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
