//! From a problem to its solution: derive, lower, search, judge.

use super::certificate::Certificate;
use super::structured::Memo;
use super::{Ending, Judge, Limits, Lowered, Options, Point, Program, Progress, Run, Solution};
use super::{evaluator, general, nonconvex, structured};
use crate::duality::Dual;
use crate::expr::{EvalError, Evaluator, Expr, Role, Symbol, Value};
use crate::model::Problem;
use crate::syntax::Diagnostic;
use std::rc::Rc;

/// A problem with its dual, which is derived once for any number of solves.
pub struct Solver<'a> {
    pub problem: &'a Problem,
    pub dual: Rc<Dual>,
}

impl<'a> Solver<'a> {
    /// # Errors
    /// If the problem has no dual that can be derived.
    pub fn new(problem: &'a Problem) -> Result<Self, Diagnostic> {
        Ok(Solver { problem, dual: Rc::new(Dual::of(problem)?) })
    }

    /// Solves with new values for some `parameters`, from an earlier solution's point if there is one.
    ///
    /// # Errors
    /// If a parameter has no value, or an array is too large.
    pub fn solve(
        &self,
        parameters: &[(Expr, Value)],
        start: Option<&Point>,
        options: &Options,
        progress: &mut dyn FnMut(Progress),
    ) -> Result<Solution, Diagnostic> {
        self.solve_after(parameters, start, &mut Memo::default(), options, progress)
    }

    /// [`Self::solve`], with what earlier solves of this problem have left in `memo`.
    pub(super) fn solve_after(
        &self,
        parameters: &[(Expr, Value)],
        start: Option<&Point>,
        memo: &mut Memo,
        options: &Options,
        progress: &mut dyn FnMut(Progress),
    ) -> Result<Solution, Diagnostic> {
        if self.dual.split.blocks.iter().any(|block| !block.is_convex) {
            return nonconvex::solve(self, parameters, options, progress);
        }
        self.solve_by(parameters, options, progress, |lowered, limits, judge| {
            Ok((search_after(&lowered.program, start, memo, limits, judge), None))
        })
    }

    /// Solves by one `engine`, which may also give the point to report in place of the best that it offered.
    ///
    /// # Errors
    /// As for [`Self::solve`], and any that the engine gives.
    pub fn solve_by(
        &self,
        parameters: &[(Expr, Value)],
        options: &Options,
        progress: &mut dyn FnMut(Progress),
        engine: impl FnOnce(&Lowered, &Limits, &mut dyn Judge) -> Result<(Run, Option<Point>), Diagnostic>,
    ) -> Result<Solution, Diagnostic> {
        let (limits, parameters) = (options.limits(), with_values(parameters));
        let explain = |error| self.explain(error);
        let lowered = Lowered::new(&self.dual.split, &parameters).map_err(explain)?;
        let mut certificate =
            Certificate::new((self.problem, &self.dual), &lowered, &parameters, options.tolerance, progress);
        let (run, last) = engine(&lowered, &limits, &mut certificate)?;
        if let Some(last) = last {
            let accepted = certificate.is_proved() && certificate.point.as_ref().is_some_and(|kept| kept.x == last.x);
            if !accepted {
                certificate.accepts(&last);
                certificate.keep_primal(certificate.primal_at(&last.x).map_err(explain)?, &last, true);
            }
        }
        certificate.conclude(&run).map_err(explain)
    }

    /// An error of evaluation, as a message about the problem.
    pub(crate) fn explain(&self, error: EvalError) -> Diagnostic {
        let EvalError::NoValue(name) = &error else { return Diagnostic::new(error.to_string()) };
        // A size has no value because the data that would give it has none.
        let mut missing: Vec<Expr> = Vec::new();
        let sides = self.problem.constraints.iter().flat_map(|one| [&one.constraint.lhs, &one.constraint.rhs]);
        for expr in [&self.problem.objective].into_iter().chain(sides) {
            collect_missing(expr, &mut missing);
        }
        let Some(first) = missing.first() else {
            let help = match self.problem.scope.get(name) {
                Some(_) => format!("solving needs numbers: give it one, as in `--set {name}=3`"),
                None => "solving needs a formula for every function; `fenchel dual` does not".into(),
            };
            return Diagnostic::new(error.to_string()).help(help);
        };
        let names: Vec<String> = missing.iter().map(|parameter| format!("`{parameter}`")).collect();
        let verb = if names.len() == 1 { "has" } else { "have" };
        Diagnostic {
            message: format!("{} {verb} no value", names.join(", ")),
            span: self.problem.scope.span_of(first).or_else(|| self.problem.scope.span_of(&self.problem.objective)),
            help: Some(format!("solving needs numbers: write `param {first} = ...`, or pass `--set {first}=...`")),
        }
    }
}

/// The parameters that `expr` rests on and that have no value.
fn collect_missing(expr: &Expr, missing: &mut Vec<Expr>) {
    expr.any(&mut |part| {
        match part.as_symbol().filter(|symbol| symbol.role == Role::Parameter && symbol.value.is_none()) {
            Some(Symbol { definition: Some(definition), .. }) => collect_missing(definition, missing),
            Some(_) if !missing.contains(part) => missing.push(part.clone()),
            _ => {}
        }
        false
    });
}

/// An evaluator in which some parameters have new values.
pub(super) fn with_values(parameters: &[(Expr, Value)]) -> Evaluator<'static> {
    let mut evaluator = evaluator();
    parameters.iter().for_each(|(parameter, value)| evaluator.bind(parameter, value.clone()));
    evaluator
}

/// Tries the engines that exploit structure, and then those that take any program.
pub fn search(program: &Program, start: Option<&Point>, limits: &Limits, judge: &mut dyn Judge) -> Run {
    search_after(program, start, &mut Memo::default(), limits, judge)
}

fn search_after(
    program: &Program,
    start: Option<&Point>,
    memo: &mut Memo,
    limits: &Limits,
    judge: &mut dyn Judge,
) -> Run {
    let spent = match structured::run(program, start, memo, limits, judge) {
        Some(Run { ending: Ending::Stalled, iterations, .. }) => iterations,
        Some(run) => return run,
        None => 0,
    };
    let rest =
        Limits { max_iterations: limits.max_iterations.map(|most| most.saturating_sub(spent)), ..limits.clone() };
    let run = general::run(program, start, &rest, judge);
    Run { iterations: spent + run.iterations, ..run }
}

/// Derives the dual, solves both problems and measures the gap.
///
/// # Errors
/// As for [`Solver::new`] and [`Solver::solve`].
pub fn solve(problem: &Problem, options: &Options, progress: &mut dyn FnMut(Progress)) -> Result<Solution, Diagnostic> {
    Solver::new(problem)?.solve(&[], None, options, progress)
}
