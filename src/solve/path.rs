//! Solves one problem along a range of a parameter, starting each solve from the last.

use super::driver::with_values;
use super::structured::{Memo, forecast};
use super::{Block, Ending, Judge, Limits, Lowered, Options, Point, Program, Solution, Solver, Status, search};
use crate::expr::{Assumption, Expr, Structure, Value};
use crate::linalg::factor::Cholesky;
use crate::linalg::{Weights, vector};
use crate::prox::{Base, Curve, Form, Function};
use crate::syntax::Diagnostic;
use std::time::Instant;

/// The most values in one path.
pub const MAX_COUNT: usize = 100_000;

/// The values to solve at, with both ends included.
#[derive(Clone, Debug)]
pub struct Grid {
    /// By default, the least value at which the term that the parameter weighs is zero.
    pub from: Option<f64>,
    /// By default, a hundredth of `from`.
    pub to: Option<f64>,
    pub count: usize,
    /// Whether the values are evenly spaced. Otherwise their ratios are equal.
    pub linear: bool,
}

/// The solution at one value.
#[derive(Clone, Debug)]
pub struct Step {
    pub parameter: f64,
    pub solution: Solution,
}

/// Solves at each value of `grid`, and shows each step to `each` as it comes. An interrupt or the time limit, which
/// is for the whole path, ends it early.
///
/// # Errors
/// If the grid is not valid, if it has no start and none can be found, if a value breaks an assumption that
/// the one derivation of the dual rests on, or if a solve fails.
pub fn follow(
    solver: &Solver<'_>,
    parameter: &Expr,
    grid: &Grid,
    options: &Options,
    each: &mut dyn FnMut(&Step),
) -> Result<Vec<Step>, Diagnostic> {
    if !parameter.is_scalar() {
        return Err(Diagnostic::new(format!("`{parameter}` is not a scalar, so a path cannot vary it")));
    }
    let limits = Limits { max_iterations: None, ..options.limits() };
    let from = grid.from.map_or_else(|| vanishing_point(solver, parameter, options), Ok)?;
    let values = values(from, grid)?;
    check_assumptions(solver, parameter, &values)?;
    let (mut steps, mut start, mut memo) = (Vec::new(), None::<Point>, Memo::default());
    let (mut foreseen, mut may_forecast) = (Vec::new().into_iter(), true);
    for (index, &value) in values.iter().enumerate() {
        // A forecast takes the place of the last solution's `x`, so the first value has none.
        if let Some(start) = &mut start {
            if may_forecast && foreseen.len() == 0 {
                let programs = values[index..].iter().map(|&value| program_at(solver, parameter, value).ok());
                let found = forecast(programs, values.len(), start, &mut memo, &limits);
                (may_forecast, foreseen) = (found.is_some(), found.unwrap_or_default().into_iter());
            }
            foreseen.next().into_iter().for_each(|x| start.x = x);
        } else {
            foreseen = Default::default();
        }
        let time_limit = limits.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        let given = [(parameter.clone(), Value::Scalar(value))];
        let options = Options { time_limit, ..options.clone() };
        let mut solution = solver.solve_after(&given, start.as_ref(), &mut memo, &options, &mut |_| {})?;
        start = solution.point.take().filter(|_| solution.status == Status::Optimal);
        let step = Step { parameter: value, solution };
        each(&step);
        steps.push(step);
        if limits.reached(0) {
            break;
        }
    }
    Ok(steps)
}

fn program_at(solver: &Solver<'_>, parameter: &Expr, value: f64) -> Result<Program, Diagnostic> {
    let lowered = Lowered::new(&solver.dual.split, &with_values(&[(parameter.clone(), Value::Scalar(value))]));
    lowered.map(|lowered| lowered.program).map_err(|error| solver.explain(error))
}

fn check_assumptions(solver: &Solver<'_>, parameter: &Expr, values: &[f64]) -> Result<(), Diagnostic> {
    let mut assumptions = Vec::from_iter(solver.problem.scope.required.iter().cloned().map(Assumption::Holds));
    assumptions.extend(solver.problem.facts.assumptions().into_iter().chain(solver.dual.assumptions.iter().cloned()));
    for &value in values {
        let evaluator = with_values(&[(parameter.clone(), Value::Scalar(value))]);
        let fails = |assumption: &&Assumption| match assumption {
            Assumption::Holds(fact) => evaluator.is_overridden(&fact.excess()) && evaluator.admits(fact) == Ok(false),
            Assumption::Structure(matrix, Structure::Psd | Structure::Pd) if evaluator.is_overridden(matrix) => {
                matches!(evaluator.value(matrix), Ok(Value::Matrix(own)) if Cholesky::nearly(&own.to_dense()).is_none())
            }
            _ => false,
        };
        if let Some(assumption) = assumptions.iter().find(fails) {
            return Err(Diagnostic::new(format!(
                "the dual rests on `{assumption}`, which fails at {parameter} = {value}"
            ))
            .help(format!("narrow the range, or derive it for another with `--set {parameter}={value}`")));
        }
    }
    Ok(())
}

fn values(from: f64, grid: &Grid) -> Result<Vec<f64>, Diagnostic> {
    let to = grid.to.unwrap_or(from / 100.0);
    if !(1..=MAX_COUNT).contains(&grid.count) {
        return Err(Diagnostic::new(format!("a path has from 1 to {MAX_COUNT} values, not {}", grid.count)));
    } else if !(to - from).is_finite() {
        return Err(Diagnostic::new("the ends of a path must be finite"));
    } else if !grid.linear && (from == 0.0 || to == 0.0 || from.signum() != to.signum()) {
        let message = format!("values with equal ratios cannot go from {from} to {to}");
        return Err(Diagnostic::new(message).help("give ends of one sign, or space the values evenly with `--linear`"));
    }
    let value = |index: usize| match index as f64 / (grid.count - 1).max(1) as f64 {
        0.0 => from,
        1.0 => to,
        share if grid.linear => from + share * (to - from),
        share => from.signum() * from.abs().powf(1.0 - share) * to.abs().powf(share),
    };
    Ok((0..grid.count).map(value).collect())
}

/// Takes the first point that an engine believes in. A slightly wrong one would only move the start of the range.
struct FirstOffer(Option<Point>);

impl Judge for FirstOffer {
    fn accepts(&mut self, point: &Point) -> bool {
        self.0 = Some(point.clone());
        true
    }
}

/// The least value at which the norms that `parameter` weighs are zero at an optimum.
///
/// With their arguments held at zero, the multipliers of that constraint must lie in the dual norms' balls.
fn vanishing_point(solver: &Solver<'_>, parameter: &Expr, options: &Options) -> Result<f64, Diagnostic> {
    let (once, twice) = (program_at(solver, parameter, 1.0)?, program_at(solver, parameter, 2.0)?);
    let is_weighed = |block: &Block, doubled: &Block| {
        let function = &block.function;
        function.form == Form::Plain
            && function.base.is_homogeneous()
            && function.weights != doubled.function.weights
            && function.weights.times(&Weights::Same(2.0)) == doubled.function.weights
    };
    let (mut others, mut norms) = (Vec::new(), Vec::new());
    for (block, doubled) in once.blocks.into_iter().zip(&twice.blocks) {
        if is_weighed(&block, doubled) { norms.push(block) } else { others.push(block) }
    }
    // The constraints come last, so that a bound on the same variables takes what it can of the pull first.
    let first = others.len();
    others.extend(norms.iter().map(held_at_zero));
    let mut offer = FirstOffer(None);
    let program = Program { blocks: others, ..once };
    let is_solved =
        !norms.is_empty() && matches!(search(&program, None, &options.limits(), &mut offer).ending, Ending::Accepted);
    let largest = |point: Point| {
        norms.iter().zip(&point.y[first..]).map(|(block, y)| dual_norm(&block.function, y)).fold(0.0, f64::max)
    };
    offer.0.filter(|_| is_solved).map(largest).filter(|value| value.is_normal()).ok_or_else(|| {
        Diagnostic::new(format!(
            "no value of `{parameter}` is known to make a term vanish, so the path has no natural start"
        ))
        .help("give the range with `--from` and `--to`")
    })
}

/// The constraint that the argument is zero wherever it has a weight.
fn held_at_zero(block: &Block) -> Block {
    let function = Function { base: Base::Curve(Curve::interval(0.0, 0.0)), ..block.function.clone() };
    let mut held = Block { function, ..block.clone() };
    if let Weights::Each(weights) = &block.function.weights
        && weights.contains(&0.0)
    {
        let kept = |row: usize| f64::from(weights[row % weights.len()] != 0.0);
        held.offset.iter_mut().enumerate().for_each(|(row, offset)| *offset *= kept(row));
        for part in &mut held.map.parts {
            part.scale =
                part.scale.times(&Weights::Each((part.row..).take(part.operator.shape().0).map(kept).collect()));
        }
    }
    held
}

/// The largest `y'*z/f(z)`, by Dinkelbach's iteration: the prox at the last ratio is a better `z`.
fn dual_norm(function: &Function, y: &[f64]) -> f64 {
    let mut ratio = 0.0;
    for _ in 0..100 {
        let mut z = y.to_vec();
        function.prox(&mut z, ratio);
        match vector::dot(y, &z) / function.value(&z) {
            better if better.is_finite() && better > ratio => ratio = better,
            _ => break,
        }
    }
    ratio
}
