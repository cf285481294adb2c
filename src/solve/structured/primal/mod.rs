//! For a smooth loss with a separable penalty: proximal Newton steps on a working set of variables.
//!
//! Each iteration passes once over all the data, to measure the gap and to choose the set. For a quadratic loss the
//! model is exact, and this is coordinate descent with working sets.

mod amendment;
mod forecast;
mod memo;
mod working_set;

pub use forecast::forecast;
pub use memo::Memo;

use super::model::{Expansion, Model, Survey, Unit, is_smooth};
use super::quadratic::Subproblem;
use super::referee::{Effort, Estimate, Referee};
use crate::linalg::{Digits, Lanes, Weights, vector};
use crate::solve::{Ending, Point};
use std::mem::take;
use working_set::{Contents, WorkingSet};

pub fn suits(model: &Model<'_>) -> bool {
    model.bowl.is_none() && model.design.height > 0 && model.loss.all_curves(is_smooth)
}

struct Iterate<'a> {
    model: &'a Model<'a>,
    x: Vec<f64>,
    /// `A*x`
    t: Vec<f64>,
    loss: Expansion,
    /// The least curvature that the model gives a row, relative to a typical one. It rises when steps overshoot.
    damping: f64,
    /// Whether the penalty's own curvature keeps the steps in bounds, so that rows where the loss is flat cost nothing.
    is_firm: bool,
    /// Whether a rough Hessian has proved too rough.
    needs_digits: bool,
    /// The size against which the slopes are measured if they vanish, as in a perfect fit.
    least_force: f64,
}

/// `None` if the starting point is outside the loss's domain.
pub fn run(model: &Model<'_>, start: Option<&Point>, memo: &mut Memo, referee: &mut Referee<'_>) -> Option<Ending> {
    memo.fit_to(model);
    let x = model.start(start);
    let t = if memo.last.0 == x { take(&mut memo.last).1 } else { model.design.times(&x) };
    let free_variables = model.free_variables();
    let is_firm = free_variables.len() < 2
        && model.penalty.curves.kinds().all(|own| own.is_free() || own.least_curvature() > 0.0);
    let mut at = Iterate {
        model,
        loss: model.loss.expand(&t),
        x,
        t,
        damping: 0.0,
        is_firm,
        needs_digits: false,
        least_force: 0.0,
    };
    at.least_force = 1e-4 * vector::norm2(&at.loss.slopes);
    at.loss.value.is_finite().then_some(())?;
    if at.loss.curvatures.contains(&0.0) && start.is_none() {
        at.damping = 0.1;
    }
    let (all, may_shrink) = (model.design.columns(), model.may_shrink());
    let [mut set, mut free] = [take(&mut memo.set), Contents::default()].map(|held| WorkingSet::new(model, held, &all));
    free.extend(Some(free_variables).filter(|free| free.len() <= 20).into_iter().flatten().map(Unit::Single), &all);
    let (mut norms, mut moved, mut is_hard) = (vec![0.0; all.len()], true, false);
    let mut settled = 0;
    loop {
        // The dual needs the free variables' gradient to vanish, and it is cheap to see to that alone.
        for _ in 0..if free.lanes.is_empty() || set.is_explicit() { 0 } else { 2 } {
            let gradient = at.gradient_on(&free);
            free.weigh(at.weights(), Digits::All, true);
            at.step(&free, gradient, &mut referee.effort(0));
        }
        let pull = model.design.pull(&model.program.cost, &at.loss.slopes);
        let mut survey = model.penalty.survey(&at.x, &pull, may_shrink);
        let estimate = at.estimate(&survey, &all, &mut norms);
        let mut point = || model.point(&at.x, &at.loss.slopes, &pull, survey.shrink);
        if let Some(ending) = referee.review(estimate, if moved { 15 } else { 0 }, &mut point) {
            (memo.set, memo.last) = (set.held, (at.x, at.t));
            return Some(ending);
        }
        set.choose(&mut survey, &all);
        // A rough Hessian only slows the steps, and that only where the columns are nearly dependent.
        settled += usize::from(survey.violators.is_empty());
        at.needs_digits |= is_hard || referee.idle() >= 3 || settled > if model.loss.is_quadratic() { 3 } else { 10 };
        // Nor is it quicker where one more factorisation would cost as much as the exact matrix.
        at.needs_digits |= !set.is_explicit() && model.loss.is_quadratic() && 6 * survey.moving.len() > all.length();
        let digits = if at.needs_digits { Digits::All } else { Digits::Few };
        let work = set.weigh(at.weights(), digits, is_hard) / 8 + model.design.tasks * all.work();
        let gradient = set.variables().map(|variable| -pull[variable]).collect();
        let converged;
        (moved, converged) = at.step(&set, gradient, &mut referee.effort(work).passing(set.is_growing));
        is_hard |= !converged;
    }
}

impl Iterate<'_> {
    /// `norms` keeps the norms of the columns that have been needed.
    fn estimate(&self, survey: &Survey, all: &Lanes<'_>, norms: &mut [f64]) -> Estimate {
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

    fn gradient_on(&self, set: &WorkingSet<'_>) -> Vec<f64> {
        let mut gradient: Vec<f64> = set.variables().map(|variable| self.model.program.cost[variable]).collect();
        for (slopes, gradient) in self.loss.slopes.chunks(set.lanes.length()).zip(gradient.chunks_mut(set.lanes.len()))
        {
            set.lanes.add_transposed_product(slopes, gradient);
        }
        gradient
    }

    /// The curvatures of each task's rows, or of one task's if all are alike.
    fn weights(&self) -> Vec<Weights> {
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
    fn step(&mut self, set: &WorkingSet<'_>, gradient: Vec<f64>, effort: &mut Effort<'_>) -> (bool, bool) {
        if set.lanes.is_empty() {
            return (false, true);
        }
        let mut problem = set.subproblem(&self.x, gradient);
        let converged = problem.solve(effort);
        let step = problem.step_to(&problem.x);
        let (change, mut end) = self.image_of(set, &problem.x, &step);
        let noise = 1e-13 * (self.loss.value.abs() + problem.separable_size() + self.model.affine(&self.x).abs());
        if set.is_explicit() {
            let (modelled, actual) = (problem.energy(), set.energy(&change));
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
