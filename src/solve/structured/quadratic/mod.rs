//! The subproblem on a working set: a quadratic plus separable terms, solved by coordinate descent with
//! Anderson extrapolation and Newton steps on the coordinates that are off their kinks.

mod face;
mod hessian;

pub use hessian::Hessian;

use super::anderson::Anderson;
use super::model::Spans;
use super::referee::Effort;
use super::revisit::{self, Yield};
use crate::linalg::vector;

/// `weight*||x[members]||`
pub struct Cluster {
    members: Vec<usize>,
    weight: f64,
    /// A bound on the Hessian's largest eigenvalue over the members.
    curvature: f64,
}

impl Cluster {
    pub fn new(members: Vec<usize>, weight: f64, hessian: Hessian<'_>) -> Self {
        let block = hessian.among(&members);
        let row_sum = block.column_iter().map(|column| column.abs().sum()).fold(0.0, f64::max);
        Self { members, weight, curvature: row_sum.min(block.norm()).max(LEAST_CURVATURE) }
    }

    fn norm(&self, x: &[f64]) -> f64 {
        self.members.iter().map(|&member| x[member] * x[member]).sum::<f64>().sqrt()
    }

    fn value(&self, x: &[f64]) -> f64 {
        self.weight * self.norm(x)
    }
}

/// Stands in for the curvature of a column of zeros.
const LEAST_CURVATURE: f64 = 1e-150;

/// `minimize gradient'*d + d'*H*d/2 + sum of curves(x) + sum of clusters(x)` for `x = start + d`.
pub struct Subproblem<'a> {
    pub x: Vec<f64>,
    pub gradient: Vec<f64>,
    start: Vec<f64>,
    image: Vec<f64>,
    hessian: Hessian<'a>,
    curves: Vec<Spans<'a>>,
    /// The coordinates that move alone, with their curvatures. Any that is in no cluster either stays put.
    singles: Vec<(usize, f64)>,
    clusters: Vec<Cluster>,
}

impl<'a> Subproblem<'a> {
    pub fn new(
        hessian: Hessian<'a>,
        start: Vec<f64>,
        gradient: Vec<f64>,
        curves: Vec<Spans<'a>>,
        singles: impl Iterator<Item = usize>,
        clusters: Vec<Cluster>,
    ) -> Self {
        let (size, length) = hessian.shape();
        let singles = singles.map(|single| (single, hessian.diagonal(single).max(LEAST_CURVATURE))).collect();
        let image = vec![0.0; start.len() / size.max(1) * length];
        Self { x: start.clone(), gradient, start, image, hessian, curves, singles, clusters }
    }

    /// Returns whether the steps shrank as far as `effort` asks.
    pub fn solve(&mut self, effort: &mut Effort<'_>) -> bool {
        let tasks = self.x.len() / self.hessian.shape().0.max(1);
        let (mut anderson, mut since_newton, mut last_moved) = (Anderson::new(10), 0, 0);
        loop {
            let before = self.x.clone();
            let progress = self.sweep();
            let moved = self.x.iter().zip(&before).filter(|(x, before)| x != before).count();
            let sweep_work = self.hessian.sweep_work(tasks, moved);
            let size: f64 = self.singles.iter().map(|&(single, curvature)| curvature * self.x[single].powi(2)).sum();
            if progress <= 1e-31 * size {
                return true;
            }
            if let Some(converged) = effort.spend(sweep_work, progress) {
                return converged;
            }
            if let Hessian::Implicit(..) = self.hessian {
                effort.work += self.revisit(&before, Yield { work: sweep_work, gain: progress });
            }
            anderson.record(before, &self.x);
            since_newton += sweep_work;
            let is_settled = moved.abs_diff(std::mem::replace(&mut last_moved, moved)) <= 1 + moved / 100;
            if self.newton_work().is_some_and(|work| effort.allows(work, since_newton, is_settled)) {
                self.newton();
                anderson.clear();
                since_newton = 0;
            } else if anderson.is_full() {
                anderson.extrapolate().inspect(|point| _ = self.try_point(point));
                anderson.clear();
            }
        }
    }

    fn revisit(&mut self, before: &[f64], whole: Yield) -> usize {
        let hessian = self.hessian;
        let step = |single, curvature, change: f64| Yield {
            work: hessian.step_work(single),
            gain: curvature * change * change,
        };
        let yields = self
            .singles
            .iter()
            .map(|&(single, own)| ((single, own), step(single, own, self.x[single] - before[single])));
        revisit::repeat(whole, revisit::keen(whole, 2.0, yields), |hot| {
            let steps = hot.iter().map(|&(single, own)| step(single, own, self.set(single, self.best(single, own))));
            steps.fold(Yield::default(), |sum, own| Yield { work: sum.work + own.work, gain: sum.gain + own.gain })
        })
    }

    /// The derivative of the quadratic part at `x`.
    #[inline]
    pub fn slope(&self, coordinate: usize) -> f64 {
        self.gradient[coordinate] + self.hessian.product(coordinate, &self.image)
    }

    /// Returns the change.
    #[inline]
    fn set(&mut self, coordinate: usize, value: f64) -> f64 {
        let change = value - std::mem::replace(&mut self.x[coordinate], value);
        if change != 0.0 {
            self.hessian.step(coordinate, change, &mut self.image);
        }
        change
    }

    #[inline]
    fn best(&self, coordinate: usize, curvature: f64) -> f64 {
        self.curves[coordinate].minimize(curvature, curvature * self.x[coordinate] - self.slope(coordinate))
    }

    /// Minimizes over each unit in turn. Returns the sum of the squared steps, weighted by their curvatures.
    fn sweep(&mut self) -> f64 {
        let mut progress = 0.0;
        for index in 0..self.singles.len() {
            self.singles.get(index + 2).inspect(|next| self.hessian.prefetch(next.0));
            let (single, curvature) = self.singles[index];
            progress += curvature * self.set(single, self.best(single, curvature)).powi(2);
        }
        let (clusters, mut targets) = (std::mem::take(&mut self.clusters), Vec::new());
        for Cluster { members, weight, curvature } in &clusters {
            targets.clear();
            targets.extend(members.iter().map(|&member| self.best(member, *curvature)));
            let reach = (curvature + self.curves[members[0]].0[0].curvature) * vector::norm2(&targets);
            let kept = if reach > *weight { 1.0 - weight / reach } else { 0.0 };
            for (&member, target) in members.iter().zip(&targets) {
                progress += curvature * self.set(member, kept * target + 0.0).powi(2);
            }
        }
        self.clusters = clusters;
        progress
    }

    /// The linear term and the separable terms at `x`, less their values at the start.
    pub fn first_order_change(&self, x: &[f64]) -> f64 {
        vector::dot(&self.gradient, &self.step_to(x)) + self.separable_change(x)
    }

    /// The separable terms at `x`, less their values at the start.
    pub fn separable_change(&self, x: &[f64]) -> f64 {
        let ends = self.curves.iter().zip(x).zip(&self.start);
        ends.map(|((curve, &x), &start)| curve.value(x) - curve.value(start)).sum::<f64>()
            + self.clusters.iter().map(|each| each.value(x) - each.value(&self.start)).sum::<f64>()
    }

    /// The size of the separable terms, which sets their rounding error.
    pub fn separable_size(&self) -> f64 {
        self.curves.iter().zip(&self.x).map(|(curve, &x)| curve.value(x).abs()).sum::<f64>()
            + self.clusters.iter().map(|cluster| cluster.value(&self.x)).sum::<f64>()
    }

    /// The slope and curvature of the separable terms along `step` from `x`, and the length to the first kink.
    pub fn separable_along(&self, step: &[f64]) -> Option<(f64, f64, f64)> {
        let mut moved = self.curves.iter().zip(&self.x).zip(step).filter(|(_, step)| **step != 0.0);
        self.clusters.is_empty().then_some(())?;
        moved.try_fold((0.0, 0.0, f64::INFINITY), |(slope, bend, room), ((curve, &x), &step)| {
            let span = curve.around(x)?;
            let end = if step > 0.0 { span.to } else { span.from };
            Some((
                slope + span.slope_at(x) * step,
                bend + span.curvature * step * step,
                f64::min(room, (end - x) / step),
            ))
        })
    }

    pub fn step_to(&self, x: &[f64]) -> Vec<f64> {
        x.iter().zip(&self.start).map(|(x, start)| x - start).collect()
    }

    fn objective(&self) -> f64 {
        self.first_order_change(&self.x) + 0.5 * self.energy()
    }

    /// `d'*H*d`
    pub fn energy(&self) -> f64 {
        self.hessian.energy(&self.step_to(&self.x), &self.image)
    }

    /// Runs `attempt`, and undoes it unless it lowers the objective. Returns whether it was kept.
    fn keep_if_better(&mut self, attempt: impl FnOnce(&mut Self)) -> bool {
        let (x, image, objective) = (self.x.clone(), self.image.clone(), self.objective());
        attempt(self);
        let better = self.objective() <= objective;
        if !better {
            (self.x, self.image) = (x, image);
        }
        better
    }

    /// Moves towards `point` without crossing a kink, if that is better.
    fn try_point(&mut self, point: &[f64]) -> bool {
        let face: Vec<_> = self.face().collect();
        self.keep_if_better(|this| face.iter().for_each(|&(at, span)| _ = this.set(at, span.clamp(point[at]))))
    }
}
