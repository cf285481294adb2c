//! The engines that take any program: interior point and proximal.

mod conditions;
mod envelope;
mod factor;
mod infeasible;
mod interior;
mod laws;
mod model;
mod newton;
mod proximal;
mod sizes;
mod strategy;
#[cfg(test)]
mod tests;
mod tidy;
mod unbounded;
mod units;

pub use conditions::Conditions;
pub(super) use newton::conjugate_gradients;
pub use sizes::Sizes;

use super::{Ending, Judge, Limits, Point, Program, Run};

/// The most entries of data that these engines take. They keep several copies.
const MOST_ENTRIES: usize = 40_000_000;

/// The limits of a run, the work done so far, and who hears of it.
struct Budget<'a> {
    limits: &'a Limits,
    iterations: usize,
    judge: &'a mut dyn Judge,
    /// The unit and the constant that turn a model's objective into the program's. `None` for a side problem.
    objective: Option<(f64, f64)>,
}

impl Budget<'_> {
    fn is_spent(&self) -> bool {
        self.limits.reached(self.iterations)
    }

    /// Works on a side problem, whose values are not reported.
    fn aside<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let objective = self.objective.take();
        let result = work(self);
        self.objective = objective;
        result
    }

    fn report(&mut self, primal: f64, dual: f64) {
        if let Some((unit, constant)) = self.objective {
            self.judge.progress(self.iterations, unit * primal + constant, unit * dual + constant);
        }
    }
}

/// Solves any program, from `start` if there is one.
pub fn run(program: &Program, start: Option<&Point>, limits: &Limits, judge: &mut dyn Judge) -> Run {
    if program.entries() > MOST_ENTRIES {
        return Run { ending: Ending::Stalled, method: "none that takes this much data", iterations: 0 };
    }
    strategy::run(program, start, Budget { limits, iterations: 0, judge, objective: None })
}

/// Whether the interior-point engine takes a program.
pub fn has_cones(program: &Program) -> bool {
    interior::Conic::new(&model::flatten(program).0).is_some()
}

/// Solves a program by the interior-point engine alone.
pub fn interior_point(program: &Program, limits: &Limits, judge: &mut dyn Judge) -> Run {
    strategy::interior_only(program, Budget { limits, iterations: 0, judge, objective: None })
}
