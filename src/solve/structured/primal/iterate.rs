//! The present point, and one Newton step from it with its line search.

use super::working_set::WorkingSet;
use crate::linalg::{Lanes, Weights, vector};
use crate::solve::structured::model::{Expansion, Model, Survey};
use crate::solve::structured::quadratic::Subproblem;
use crate::solve::structured::referee::{Effort, Estimate};

pub struct Iterate<'a> {
    model: &'a Model<'a>,
    pub x: Vec<f64>,
    /// `A*x`
    pub t: Vec<f64>,
    pub loss: Expansion,
    /// The least curvature that the model gives a row, relative to a typical one. It rises when steps overshoot.
    damping: f64,
    /// Whether the penalty's own curvature keeps the steps in bounds, so that rows where the loss is flat cost nothing.
    is_firm: bool,
    /// Whether a rough Hessian has proved too rough.
    pub needs_digits: bool,
    /// The size against which the slopes are measured if they vanish, as in a perfect fit.
    least_force: f64,
}

impl<'a> Iterate<'a> {
    /// At `x`, whose `A*x` is `t`, and which `is_cold` unless it solves a problem nearby. `None` outside the domain.
    pub fn new(model: &'a Model<'a>, x: Vec<f64>, t: Vec<f64>, is_cold: bool, free_count: usize) -> Option<Self> {
        let loss = Some(model.loss.expand(&t)).filter(|loss| loss.value.is_finite())?;
        let is_firm =
            free_count < 2 && model.penalty.curves.kinds().all(|own| own.is_free() || own.least_curvature() > 0.0);
        let damping = if is_cold && loss.curvatures.contains(&0.0) { 0.1 } else { 0.0 };
        let least_force = 1e-4 * vector::norm2(&loss.slopes);
        Some(Self { model, x, t, loss, damping, is_firm, needs_digits: false, least_force })
    }

    /// `norms` keeps the norms of the columns that have been needed.
    pub fn estimate(&self, survey: &Survey, all: &Lanes<'_>, norms: &mut [f64]) -> Estimate {
        let (force, mut residual) = (vector::norm2(&self.loss.slopes).max(self.least_force), 0.0);
        for &(variable, distance) in &survey.outside {
            let column = variable % all.len();
            if norms[column] == 0.0 {
                norms[column] = vector::norm2(all[column].values());
            }
            residual = f64::max(
                residual,
                distance / (force * norms[column] + self.model.program.cost[variable].abs() + distance),
            );
        }
        // The loss's own gap is of second order in the shrinking.
        let gap = survey.gap + (1.0 - survey.shrink).powi(2) * self.loss.value.abs();
        Estimate {
            primal: self.loss.value + survey.value + self.model.affine(&self.x),
            gap,
            residual: 100.0 * residual,
        }
    }

    pub fn gradient_on(&self, set: &WorkingSet<'_>) -> Vec<f64> {
        let mut gradient: Vec<f64> = set.variables().map(|variable| self.model.program.cost[variable]).collect();
        for (slopes, gradient) in self.loss.slopes.chunks(set.lanes.length()).zip(gradient.chunks_mut(set.lanes.len()))
        {
            set.lanes.add_transposed_product(slopes, gradient);
        }
        gradient
    }

    /// The curvatures of each task's rows, or of one task's if all are alike.
    pub fn weights(&self) -> Vec<Weights> {
        let Expansion { slopes, curvatures, value } = &self.loss;
        let mean = curvatures.iter().filter(|each| each.is_finite()).sum::<f64>() / curvatures.len() as f64;
        // Where the loss is flat, this is the curvature of a parabola with the same value and slope.
        let typical = mean.max(0.5 * vector::dot(slopes, slopes) / value.abs().max(f64::MIN_POSITIVE));
        let floor = match self.model.loss.is_quadratic() {
            true => 0.0,
            false if mean == 0.0 => self.damping.max(0.1) * typical,
            false if self.is_firm && self.damping < 1.0 => 0.0,
            false => self.damping * typical,
        };
        let bounded = |&curvature: &f64| if curvature.is_finite() { curvature.max(floor) } else { typical };
        let of_task = |curvatures: &[f64]| match curvatures.iter().all(|each| *each == curvatures[0]) {
            true => Weights::Same(bounded(&curvatures[0])),
            false => Weights::Each(curvatures.iter().map(bounded).collect()),
        };
        let mut weights: Vec<Weights> = curvatures.chunks(self.model.design.height).map(of_task).collect();
        if weights.iter().all(|each| *each == weights[0]) {
            weights.truncate(1);
        }
        weights
    }

    /// Losses that flatten out, as the logistic does, make Newton steps too short. This takes one more along the
    /// same line, up to the first kink.
    fn go_further(&mut self, set: &WorkingSet<'_>, problem: &Subproblem<'_>, step: &[f64], change: &[f64]) {
        let Some((mut slope, mut bend, room)) = problem.separable_along(step) else { return };
        let linear: f64 =
            set.variables().zip(step).map(|(variable, step)| self.model.program.cost[variable] * step).sum();
        let (rise, curvature) = (slope + linear, bend);
        slope = rise + vector::dot(&self.loss.slopes, change);
        bend +=
            self.loss.curvatures.iter().zip(change).map(|(curvature, change)| curvature * change * change).sum::<f64>();
        let length = (-1.3 * slope / bend).min(2.0);
        if length > 0.1 && length < room {
            let mut t = self.t.clone();
            vector::add_scaled(&mut t, length, change);
            let loss = self.model.loss.expand(&t);
            if loss.value + length * (rise + 0.5 * length * curvature) < self.loss.value {
                set.variables().zip(step).for_each(|(variable, step)| self.x[variable] += length * step);
                (self.t, self.loss) = (t, loss);
            }
        }
    }

    /// The change of `t` under a `step` to `target`, and the new `t` if that was found first.
    fn image_of(&self, set: &WorkingSet<'_>, target: &[f64], step: &[f64]) -> (Vec<f64>, Option<Vec<f64>>) {
        let count = |x: &[f64]| x.iter().filter(|x| **x != 0.0).count();
        if self.model.loss.is_quadratic() && self.model.design.tasks == 1 && 2 * count(step) > count(&self.x) {
            // This costs no more, and leaves the certificate the product that it will ask for.
            let mut x = self.x.clone();
            set.variables().zip(target).for_each(|(variable, target)| x[variable] = *target);
            let end = self.model.design.times(&x);
            return (end.iter().zip(&self.t).map(|(end, t)| end - t).collect(), Some(end));
        }
        let mut change = vec![0.0; self.t.len()];
        for (step, change) in step.chunks(set.lanes.len()).zip(change.chunks_mut(set.lanes.length())) {
            set.lanes.add_product(step, change);
        }
        (change, None)
    }

    /// Solves the model over `set` and searches along the step.
    /// Returns whether to go on, and whether the model was solved as well as `effort` asks.
    pub fn step(&mut self, set: &WorkingSet<'_>, gradient: Vec<f64>, effort: &mut Effort<'_>) -> (bool, bool) {
        if set.lanes.is_empty() {
            return (false, true);
        }
        let mut problem = set.subproblem(&self.x, gradient);
        let converged = problem.solve(effort);
        let step = problem.step_to(&problem.x);
        let (change, mut end) = self.image_of(set, &problem.x, &step);
        let noise = 1e-13 * (self.loss.value.abs() + problem.separable_size() + self.model.affine(&self.x).abs());
        if set.is_explicit() {
            let (modelled, actual) = (problem.energy(), set.held.curvature.energy(&change, set.lanes.length()));
            self.needs_digits |= (modelled - actual).abs() > 0.3 * actual + noise;
        }
        let promise = problem.first_order_change(&problem.x);
        let linear: f64 =
            set.variables().zip(&step).map(|(variable, step)| self.model.program.cost[variable] * step).sum();
        let mut x = problem.x.clone();
        for length in (0..20).map(|cuts| 0.4_f64.powi(cuts)) {
            if length < 1.0 {
                x.iter_mut()
                    .zip(set.variables().zip(&step))
                    .for_each(|(x, (at, step))| *x = self.x[at] + length * step);
            }
            let t = end.take().unwrap_or_else(|| self.t.iter().zip(&change).map(|(t, own)| t + length * own).collect());
            let loss = self.model.loss.expand(&t);
            let rise = loss.value - self.loss.value + length * linear + problem.separable_change(&x);
            if rise <= 1e-3 * length * promise + noise {
                set.variables().zip(x).for_each(|(variable, x)| self.x[variable] = x);
                (self.t, self.loss) = (t, loss);
                if length == 1.0 && promise < -1e6 * noise && !self.model.loss.is_quadratic() {
                    self.go_further(set, &problem, &step, &change);
                }
                self.damping =
                    if length == 1.0 { 0.05 * self.damping } else { (self.damping.max(1e-3) / length).min(1.0) };
                return (vector::norm_inf(&step) > 1e-15 * vector::norm_inf(&problem.x), converged);
            }
        }
        // A model with too little curvature can step so far that no cut brings it back.
        (!self.model.loss.is_quadratic() && std::mem::replace(&mut self.damping, 1.0) < 1.0, converged)
    }
}
