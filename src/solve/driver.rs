//! From a problem to its solution: derive, lower, search, judge.

use super::{Options, Point, Progress, Solution};
use crate::duality::Dual;
use crate::expr::{Expr, Value};
use crate::model::Problem;
use crate::syntax::Diagnostic;
use std::sync::Arc;

/// A problem with its dual, which is derived once for any number of solves.
pub struct Solver<'a> {
    pub problem: &'a Problem,
    pub dual: Arc<Dual>,
}

impl<'a> Solver<'a> {
    /// # Errors
    /// If the problem has no dual that can be derived.
    pub fn new(problem: &'a Problem) -> Result<Self, Diagnostic> {
        Ok(Solver { problem, dual: Arc::new(Dual::of(problem)?) })
    }

    /// Solves with new values for some `parameters`, from an earlier solution's point if there is one.
    ///
    /// # Errors
    /// If a parameter has no value, or an array is too large.
    pub fn solve(
        &self,
        _parameters: &[(Expr, Value)],
        _start: Option<&Point>,
        _options: &Options,
        _progress: &mut dyn FnMut(Progress),
    ) -> Result<Solution, Diagnostic> {
        todo!()
    }
}

/// Derives the dual, solves both problems and measures the gap.
///
/// # Errors
/// As for [`Solver::new`] and [`Solver::solve`].
pub fn solve(problem: &Problem, options: &Options, progress: &mut dyn FnMut(Progress)) -> Result<Solution, Diagnostic> {
    Solver::new(problem)?.solve(&[], None, options, progress)
}
