//! What a solve is asked for, and what it gives.

use super::{Limits, Point};
use crate::duality::Dual;
use crate::expr::{Expr, Value, Violation};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

/// The accuracy to reach, and when to give up.
#[derive(Clone, Debug)]
pub struct Options {
    /// The most that the relative gap and both relative residuals may be.
    pub tolerance: f64,
    pub max_iterations: Option<usize>,
    pub time_limit: Option<Duration>,
    /// Set from outside to stop the solve, as on Ctrl-C.
    pub interrupt: Arc<AtomicBool>,
}

impl Default for Options {
    fn default() -> Self {
        Options { tolerance: 1e-8, max_iterations: None, time_limit: None, interrupt: Arc::default() }
    }
}

impl Options {
    /// The limits of a solve that starts now.
    pub fn limits(&self) -> Limits {
        Limits {
            tolerance: self.tolerance,
            max_iterations: self.max_iterations,
            deadline: self.time_limit.and_then(|limit| Instant::now().checked_add(limit)),
            interrupt: self.interrupt.clone(),
        }
    }
}

/// An engine's estimates during a solve, with the sign of the objective as it was written.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    pub iteration: usize,
    pub primal: f64,
    pub dual: f64,
}

/// What was proved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// The gap and both residuals are within the tolerance.
    Optimal,
    Infeasible,
    Unbounded,
    /// The two values bracket the optimum of a problem that is not convex.
    Bounded,
    /// A limit was reached, or no engine could do better.
    Stopped,
}

impl Status {
    /// In lower case, as it prints.
    pub fn name(self) -> &'static str {
        match self {
            Status::Optimal => "optimal",
            Status::Infeasible => "infeasible",
            Status::Unbounded => "unbounded",
            Status::Bounded => "bounded",
            Status::Stopped => "stopped",
        }
    }
}

/// One of the conditions that cannot all hold.
#[derive(Clone, Debug)]
pub struct Conflict {
    /// The constraint's label. A bound or a function's domain has none.
    pub label: Option<String>,
    /// The condition in words or in the language: `x1 + x2 <= 3`, `the domain of log(x - 1)`.
    pub condition: String,
    /// One for each entry, with the sign of a multiplier. The largest in the whole conflict is 1 in size.
    pub weights: Value,
}

/// Why a solve did not end at an optimum.
#[derive(Clone, Debug)]
pub enum Reason {
    /// These conditions, added up with their weights, give a contradiction.
    Conflict(Vec<Conflict>),
    /// From the feasible point in [`Solution::variables`], the objective improves without limit.
    Descent {
        /// For each variable. The largest entry is 1 in size.
        direction: Vec<(Expr, Value)>,
        /// If not, the path bends, and `direction` is where it heads in the end.
        is_straight: bool,
    },
    /// The iteration limit, the time limit, or an interrupt.
    Limit,
    /// The engines could do no better, as when an optimum is not attained.
    Stalled,
}

/// The outcome of a solve. Values have the sign of the objective as it was written.
#[derive(Clone, Debug)]
pub struct Solution {
    pub status: Status,
    /// `None` for an optimal or bounded status.
    pub reason: Option<Reason>,
    /// The objective at `variables`. Infinite for an infeasible or unbounded problem, or if no point was found.
    pub primal_value: f64,
    /// The printed dual's objective at `dual_variables`.
    pub dual_value: f64,
    /// How much worse the primal value is than the dual's. Residuals can make it slightly negative.
    pub gap: f64,
    /// The size of the gap beside the problem's own scale, which is what the tolerance bounds.
    pub relative_gap: f64,
    pub primal_residual: Violation,
    pub dual_residual: Violation,
    /// Whether both points are feasible to rounding. If not, the gap holds up to the residuals.
    pub is_true_bound: bool,
    /// In the order of the problem's variables. Empty where there is no point.
    pub variables: Vec<(Expr, Value)>,
    /// In the order of the printed dual's variables.
    pub dual_variables: Vec<(Expr, Value)>,
    /// By label, in the order of the constraints.
    pub multipliers: Vec<(String, Value)>,
    /// In words, such as "dual coordinate ascent".
    pub method: &'static str,
    pub iterations: usize,
    pub dual: Rc<Dual>,
    /// The engines' own form of the answer, from which a nearby problem can start.
    pub point: Option<Point>,
}
