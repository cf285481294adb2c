//! Runs a method through argmin's loop, and shows its points to the certificate.

use super::shared::{distance, mend};
use super::{End, Lesson, METHODS, Method, Obstacle, Outcome, Ready, Record, Settings, Study, Trouble};
use crate::linalg::vector::{norm_inf, norm2};
use crate::solve::{Ending, Judge, Limits, Options, Point, Progress, Run, Solver, Status};
use crate::syntax::Diagnostic;
use argmin::core::{Executor, IterState, KV, Problem, State, TerminationReason, TerminationStatus};

/// An iterate has run away once it is this many times as large as the first ones.
const RUNAWAY: f64 = 1e30;
/// The most entries of the variables that a record keeps.
const MOST_RECORDED: usize = 20;

/// The state of a method between two iterations.
pub(super) trait Iteration {
    fn advance(&mut self) -> Result<(), Trouble>;

    /// The entries of the problem's own variables.
    fn iterate(&self) -> Vec<f64>;

    /// The point to be judged, with the method's estimate of the dual.
    fn point(&self) -> Point;

    fn step(&self) -> Option<f64>;

    fn lesson(&self) -> Lesson;

    /// The `L` that a step must stay below `2/L` for.
    fn lipschitz(&self) -> Option<f64> {
        None
    }

    /// Whether iterating past a proof sharpens the point.
    fn settles(&self) -> bool {
        true
    }

    /// About how many passes over the data an iteration costs.
    fn passes(&self) -> usize {
        1
    }
}

/// A loop body as an argmin solver. The body is told how many iterations came before, and says whether to go on.
struct Loop<F>(F);

type Count = IterState<(), (), (), (), (), f64>;

impl<F: FnMut(usize) -> bool> argmin::core::Solver<(), Count> for Loop<F> {
    fn name(&self) -> &str {
        "textbook method"
    }

    fn next_iter(&mut self, _: &mut Problem<()>, state: Count) -> Result<(Count, Option<KV>), argmin::core::Error> {
        let goes_on = (self.0)(state.get_iter() as usize);
        Ok((if goes_on { state } else { state.terminate_with(TerminationReason::SolverConverged) }, None))
    }

    fn terminate(&mut self, _: &Count) -> TerminationStatus {
        TerminationStatus::NotTerminated
    }
}

/// Calls `body(0)`, `body(1)`, ... until it returns false.
pub(super) fn repeat(body: impl FnMut(usize) -> bool) {
    // The body has no way to fail.
    let _ = Executor::new((), Loop(body)).ctrlc(false).run();
}

/// The limits, with a count of iterations that suits their cost if none is given.
pub(super) fn bounded(limits: &Limits, work: usize) -> Limits {
    let affordable = (4_000_000_000 / work.max(1)).clamp(1000, 100_000);
    Limits { max_iterations: limits.max_iterations.or(Some(affordable)), ..limits.clone() }
}

/// The entries, if they are few enough for a record.
pub(super) fn if_few(entries: Vec<f64>) -> Vec<f64> {
    if entries.len() <= MOST_RECORDED { entries } else { Vec::new() }
}

/// Whether an iterate has overflowed, or grown out of all proportion to the `first` ones.
pub(super) fn has_run_away(x: &[f64], first: f64) -> bool {
    !norm2(x).is_finite() || norm_inf(x) > RUNAWAY * first.max(1.0)
}

/// Shows the judge points, and keeps what it says.
struct Watch<'a, 'j> {
    study: &'a Study<'a>,
    judge: &'j mut dyn Judge,
    history: Vec<Record>,
    last: Option<Point>,
    accepted: Option<Point>,
}

impl Watch<'_, '_> {
    fn offer(&mut self, method: &dyn Iteration, iteration: usize) -> bool {
        let mut point = method.point();
        mend::mend(self.study, &mut point);
        let mut is_accepted = self.judge.accepts(&point);
        let mut reading = self.judge.latest();
        if let Some(clean) = mend::without_noise(&point).filter(|clean| !is_accepted && self.judge.accepts(clean)) {
            (is_accepted, reading, point) = (true, self.judge.latest(), clean);
        }
        if let Some(reading) = reading {
            let sign = self.study.sign();
            self.judge.progress(iteration, reading.primal, reading.dual);
            self.history.push(Record {
                iteration,
                primal: sign * reading.primal,
                dual: sign * reading.dual,
                residuals: Some(reading.residuals),
                step: method.step().filter(|_| iteration > 0),
                entries: if_few(self.study.entries(&point.x)),
            });
        }
        self.accepted = is_accepted.then(|| point.clone()).or(self.accepted.take());
        self.last = Some(point);
        is_accepted
    }

    /// Iterates until a point is accepted and has settled, since a gap bounds only the square of its error.
    fn follow(&mut self, method: &mut dyn Iteration) -> (usize, Option<Trouble>) {
        let study = self.study;
        let limits = bounded(study.limits, method.passes() * study.work());
        let (mut done, mut due, mut first, mut trouble, mut proved_at) = (0, 0, 0.0, None, None);
        let mut before = method.iterate();
        repeat(|count| {
            let (x, is_last) = (method.iterate(), limits.reached(count));
            first = if count <= 1 { norm_inf(&x).max(first) } else { first };
            if has_run_away(&x, first) {
                trouble = Some(Trouble::Diverged { step: study.settings.step, lipschitz: method.lipschitz() });
                return false;
            }
            done = count;
            let is_due = count >= due;
            let is_accepted = (is_due || is_last || study.settings.records_all) && self.offer(method, count);
            // Only a point that is due can end the run, so that a trace does not change it.
            if is_accepted && is_due {
                let has_settled = distance(&x, &before) <= 0.1 * limits.tolerance * norm2(&x);
                if has_settled || !method.settles() || count >= 2 + 2 * *proved_at.get_or_insert(count) {
                    return false;
                }
            }
            // Rounding can undo a proof, and the point that had it is kept.
            if study.settings.step.is_none() && proved_at.is_some_and(|first| count >= 2 + 2 * first) {
                return false;
            }
            due = if is_due { count + 1 + count / 50 } else { due };
            before = x;
            trouble = if is_last { None } else { method.advance().err() };
            if trouble.is_some() && self.history.last().is_none_or(|record| record.iteration < count) {
                self.offer(method, count);
            }
            !is_last && trouble.is_none()
        });
        let (step, lipschitz) = (study.settings.step, method.lipschitz());
        let is_too_long = step.zip(lipschitz).is_some_and(|(step, lipschitz)| step * lipschitz >= 2.0);
        let has_gained = |history: &[Record]| {
            let [.., earlier, last] = history else { return true };
            let values = [&history[0], earlier].map(|record| study.sign() * (record.primal - last.primal));
            values.iter().all(|gain| *gain > 0.0)
        };
        let is_lost = is_too_long && !has_gained(&self.history);
        (done, trouble.or(is_lost.then_some(Trouble::Diverged { step, lipschitz })))
    }
}

fn refusal(method: &Method, Obstacle(reason): Obstacle, study: &Study<'_>) -> Diagnostic {
    let others = METHODS.into_iter().filter(|other| other.name != method.name && (other.begin)(study).is_ok());
    let others: Vec<&str> = others.map(|other| other.name).collect();
    let help = match others.is_empty() {
        true => "leave `--method` out, and the solver will choose".into(),
        false => format!("these methods do apply: {}", others.join(", ")),
    };
    Diagnostic::new(format!("{} does not apply: {reason}", method.name)).help(help)
}

/// Solves a convex problem by one method.
pub fn solve(
    solver: &Solver<'_>,
    method: &'static Method,
    settings: &Settings,
    options: &Options,
    progress: &mut dyn FnMut(Progress),
) -> Result<Outcome, Diagnostic> {
    let (mut estimates, mut history, mut trouble, mut lesson) = (Vec::new(), None, None, None);
    let mut listen = |estimate: Progress| {
        estimates.push(Record::from(estimate));
        progress(estimate);
    };
    let solution = solver.solve_by(&[], options, &mut listen, |lowered, limits, judge| {
        let study = Study::new(solver.problem, &solver.dual.split, lowered, settings, limits)?;
        match (method.begin)(&study).map_err(|obstacle| refusal(method, obstacle, &study))? {
            Ready::Engine(engine, told) => {
                lesson = settings.explains.then_some(told);
                Ok((Run { method: method.name, ..engine(judge) }, None))
            }
            Ready::Stepwise(mut iteration) => {
                lesson = settings.explains.then(|| iteration.lesson());
                let mut watch = Watch { study: &study, judge, history: Vec::new(), last: None, accepted: None };
                let iterations;
                (iterations, trouble) = watch.follow(iteration.as_mut());
                history = Some(watch.history);
                let reported = if settings.step.is_some() { watch.last } else { watch.accepted };
                Ok((Run { ending: Ending::Stopped, method: method.name, iterations }, reported))
            }
        }
    })?;
    Record::conclude(&mut estimates, &solution);
    let trouble = trouble.filter(|_| solution.status != Status::Optimal);
    Ok(Outcome { end: End::Judged(Box::new(solution)), history: history.unwrap_or(estimates), trouble, lesson })
}
