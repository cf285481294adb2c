//! When an engine offers a point, when it gives up, and how long it works between two checks.

use crate::solve::{Ending, Judge, Limits, Point};

/// An engine's own view of its point.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    pub primal: f64,
    pub gap: f64,
    /// The larger relative infeasibility of the two sides.
    pub residual: f64,
}

/// Stands between the engines and the judge, whose opinion costs several passes over the data.
pub struct Referee<'a> {
    limits: &'a Limits,
    judge: &'a mut dyn Judge,
    pub iterations: usize,
    /// The iterations before the present engine began.
    earlier: usize,
    aim: f64,
    /// The relative error at which the next point is offered.
    target: f64,
    error: f64,
    /// The largest objective so far, which gives an optimum of zero a scale.
    largest: f64,
    /// The error and the objective when either last fell markedly, and the reviews since.
    mark: (f64, f64),
    idle: usize,
    /// The best point within the tolerance, while the aim is higher.
    kept: Option<(f64, Point)>,
}

impl<'a> Referee<'a> {
    /// A gap bounds the square of the distance to the solution, so a `small` problem is solved further than asked.
    pub fn new(limits: &'a Limits, judge: &'a mut dyn Judge, small: bool) -> Self {
        let aim = if small { (1e-6 * limits.tolerance).max(1e-15) } else { 0.9 * limits.tolerance };
        Self {
            limits,
            judge,
            iterations: 0,
            earlier: 0,
            aim,
            target: aim,
            error: 1.0,
            largest: 1e-290,
            mark: (f64::INFINITY, 0.0),
            idle: 0,
            kept: None,
        }
    }

    /// Forgets the last engine's progress.
    pub fn restart(&mut self) {
        (self.earlier, self.target, self.mark, self.kept) = (self.iterations, self.aim, (f64::INFINITY, 0.0), None);
    }

    pub fn target(&self) -> f64 {
        self.target
    }

    /// The reviews since the error last fell markedly.
    pub fn idle(&self) -> usize {
        self.idle
    }

    pub fn interrupted(&self) -> bool {
        self.limits.reached(0)
    }

    /// Counts one iteration, and says if it is the last. An engine has stalled after `patience` iterations in which
    /// its error did not fall markedly, or after 20 times as many in all; one that cannot go on passes 0.
    pub fn review(&mut self, estimate: Estimate, patience: usize, point: &mut dyn FnMut() -> Point) -> Option<Ending> {
        let Estimate { primal, gap, residual } = estimate;
        if !(primal + gap + residual).is_finite() {
            return Some(self.finish(None, Ending::Stalled));
        }
        self.judge.progress(self.iterations, primal, primal - gap);
        self.largest = self.largest.max(primal.abs());
        self.error = (gap.abs() / primal.abs().max(1e-8 * self.largest)).max(residual);
        if self.limits.reached(self.iterations) {
            return Some(self.finish(Some(point()), Ending::Stopped));
        }
        // Far from the solution the gap can stay level while the objective falls.
        let (measure, (last_measure, last_primal)) = (gap.abs().max(residual * primal.abs()), self.mark);
        self.idle += 1;
        if measure < 0.7 * last_measure || (1e-8 * self.largest..0.98 * last_primal).contains(&primal) {
            (self.mark, self.idle) = ((measure.min(last_measure), primal), 0);
        }
        let patience = if self.kept.is_some() && self.idle >= 2 { 0 } else { patience };
        if self.error <= self.target {
            if self.judge.accepts(&point()) {
                return Some(Ending::Accepted);
            }
            self.target = 0.1 * self.error;
            if self.target < 1e-16 {
                return Some(self.finish(None, Ending::Stalled));
            }
        } else if self.idle >= patience || self.iterations - self.earlier >= 20 * patience {
            return Some(self.finish(Some(point()), Ending::Stalled));
        } else if self.target == self.aim
            && self.error < self.kept.as_ref().map_or(0.9 * self.limits.tolerance, |kept| kept.0)
        {
            self.kept = Some((self.error, point()));
        }
        self.iterations += 1;
        None
    }

    fn finish(&mut self, last: Option<Point>, otherwise: Ending) -> Ending {
        let mut points: Vec<_> = last.map(|point| (self.error, point)).into_iter().chain(self.kept.take()).collect();
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        if points.iter().any(|(_, point)| self.judge.accepts(point)) { Ending::Accepted } else { otherwise }
    }

    /// The budget of an inner loop, given the `work` that the next review will cost.
    pub fn effort(&self, work: usize) -> Effort<'a> {
        let enough = (0.2 * self.target / self.error).min(0.1).powi(2);
        Effort::new(self.limits, enough, work)
    }
}

/// Decides when sweeps over a working set should stop. Work is counted in entries of a matrix read.
#[derive(Clone)]
pub struct Effort<'a> {
    limits: &'a Limits,
    /// The fraction of the first sweep's progress at which the tolerance should be met.
    enough: f64,
    /// The fraction at which the sweeps may stop, once they have taken the least work.
    settled: f64,
    least_work: usize,
    is_passing: bool,
    pub first: Option<f64>,
    pub work: usize,
    sweeps: usize,
}

impl<'a> Effort<'a> {
    /// A budget for solving to the last digits, where a review would take this `work`.
    pub fn exhaustive(limits: &'a Limits, work: usize) -> Self {
        Self { settled: 0.0, ..Self::new(limits, (1e-2 * limits.tolerance).powi(2), work) }
    }

    fn new(limits: &'a Limits, enough: f64, work: usize) -> Self {
        let least_work = work.max(20_000);
        Self { limits, enough, settled: 0.01, least_work, is_passing: false, first: None, work: 0, sweeps: 0 }
    }

    /// The same budget, where the gap is of second order in the steps if the whole problem `is_smooth`.
    pub fn smooth(self, is_smooth: bool) -> Self {
        Self { enough: if is_smooth { self.enough.sqrt().min(0.01) } else { self.enough }, ..self }
    }

    /// The same budget, with progress measured against an earlier `first` sweep.
    pub fn after(&self, first: Option<f64>) -> Self {
        Self { first, ..self.clone() }
    }

    /// The same budget, for a set that `is_passing` if it will change much before the next solve.
    pub fn passing(self, is_passing: bool) -> Self {
        Self { is_passing, ..self }
    }

    /// Whether an exact step that takes this `work` is due after sweeps that took `spent`. Waiting until they have
    /// cost about as much bounds the waste. It waits longer while the set, or the face within it, has yet to settle.
    pub fn allows(&self, work: usize, spent: usize, is_settled: bool) -> bool {
        if self.is_passing || !is_settled { spent >= 2 * work } else { 2 * spent >= work }
    }

    /// Counts a sweep with its sum of squared steps. If it is the last, returns whether the sweeps converged.
    pub fn spend(&mut self, work: usize, progress: f64) -> Option<bool> {
        let first = *self.first.get_or_insert(progress);
        (self.work, self.sweeps) = (self.work + work, self.sweeps + 1);
        // Going on is worth it while that costs little beside a review, which may then be the last.
        let is_cheap = 4 * (self.work + work) < self.least_work && progress > 1e-4 * self.enough * first;
        if progress <= self.enough * first && !is_cheap
            || progress <= self.settled * first && self.work >= self.least_work
        {
            return Some(true);
        }
        let exhausted = self.sweeps >= 100 && self.work >= 10 * self.least_work;
        (exhausted || !progress.is_finite() || (work > 100_000 && self.limits.reached(0))).then_some(false)
    }
}
