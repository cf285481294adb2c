//! What a run of one method gives, beyond the solution.

use crate::expr::{Expr, Value};
use crate::solve::{Progress, Solution};

/// A method's run on one problem.
#[derive(Clone, Debug)]
pub struct Outcome {
    pub end: End,
    pub history: Vec<Record>,
    pub trouble: Option<Trouble>,
    /// Only if the settings ask for it.
    pub lesson: Option<Lesson>,
}

/// Where a method ended.
#[derive(Clone, Debug)]
pub enum End {
    /// On a convex problem, with the certificate's verdict.
    Judged(Box<Solution>),
    Stationary(Stationary),
}

/// The last iterate on a problem that is not convex.
#[derive(Clone, Debug)]
pub struct Stationary {
    /// Whether `residual` is within the tolerance.
    pub is_reached: bool,
    pub variables: Vec<(Expr, Value)>,
    pub value: f64,
    /// The last move over its step, beside the same at the start.
    pub residual: f64,
    pub iterations: usize,
}

/// The values after one iteration, with the sign of the objective as it was written.
#[derive(Clone, Debug)]
pub struct Record {
    pub iteration: usize,
    pub primal: f64,
    pub dual: f64,
    /// The relative residuals of the primal and of the dual. An engine's own estimates have none.
    pub residuals: Option<(f64, f64)>,
    /// The step or weight that the iteration took.
    pub step: Option<f64>,
    /// The entries of the variables, one after another, if there are few.
    pub entries: Vec<f64>,
}

impl From<Progress> for Record {
    fn from(Progress { iteration, primal, dual }: Progress) -> Self {
        Record { iteration, primal, dual, residuals: None, step: None, entries: Vec::new() }
    }
}

impl Record {
    /// Ends an engine's estimates with what the certificate found, and leaves one record for each iteration.
    pub fn conclude(history: &mut Vec<Record>, solution: &Solution) {
        let last =
            Progress { iteration: solution.iterations, primal: solution.primal_value, dual: solution.dual_value };
        let residuals = Some((solution.primal_residual.relative, solution.dual_residual.relative));
        history.retain(|record| record.iteration < last.iteration);
        history.sort_by_key(|record| record.iteration);
        history.dedup_by_key(|record| record.iteration);
        history.push(Record { residuals, ..last.into() });
    }

    /// How far apart the two values are.
    pub fn gap(&self) -> f64 {
        (self.primal - self.dual).abs()
    }
}

/// Why a method stopped short, where that is more than a limit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trouble {
    /// The iterates ran away, or failed to settle under a step beyond the bound `2/L`.
    Diverged {
        /// The step, if it was given.
        step: Option<f64>,
        /// `L`, if it is known.
        lipschitz: Option<f64>,
    },
    /// A step of the given length left the domain of a function, or made it overflow.
    LeftDomain,
    /// A problem that is solved inside each iteration had no solution.
    NoInnerSolution,
    /// No step gains any more.
    Stalled,
}

/// A method as it runs on one problem. Formulas are text in the language, and in prose stand between backticks.
#[derive(Clone, Debug, Default)]
pub struct Lesson {
    /// What the symbols stand for.
    pub setting: String,
    /// Each thing that an iteration replaces, with its new value.
    pub updates: Vec<(String, String)>,
    pub constants: Vec<Constant>,
    /// How the step is chosen, and what the theory then promises.
    pub remarks: Vec<String>,
}

/// A number that the theory of a method turns on.
#[derive(Clone, Debug)]
pub struct Constant {
    pub name: String,
    pub value: f64,
    pub meaning: &'static str,
}

impl Lesson {
    pub(super) fn new(setting: impl Into<String>) -> Self {
        Lesson { setting: setting.into(), ..Lesson::default() }
    }

    pub(super) fn update(&mut self, name: impl ToString, formula: impl ToString) -> &mut Self {
        self.updates.push((name.to_string(), formula.to_string()));
        self
    }

    pub(super) fn constant(&mut self, name: impl ToString, value: f64, meaning: &'static str) -> &mut Self {
        self.constants.push(Constant { name: name.to_string(), value, meaning });
        self
    }

    pub(super) fn remark(&mut self, prose: impl Into<String>) -> &mut Self {
        self.remarks.push(prose.into());
        self
    }
}
