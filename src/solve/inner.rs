//! The inner problems that evaluation meets: `infimum`, `supremum` and `argmin`.

use super::general::{self, Conditions};
use super::lower::separable;
use super::{Ending, Lowered, Options};
use crate::calculus::scalar;
use crate::duality::Split;
use crate::expr::{
    EvalError, Evaluator, Expr, Extremum, Goal, InnerSolver, Sense, Substitution, Value, build, entrywise,
};
use crate::model::{Problem, Scope};

/// The error in the optimality conditions that is aimed for, and the most that is let pass.
const ACCURACY: (f64, f64) = (1e-12, 1e-8);

struct Numerically;

/// An evaluator that also solves inner problems.
pub fn evaluator() -> Evaluator<'static> {
    Evaluator::new().with_solver(&Numerically)
}

/// The least value of a function, with the first variable's value there if it is attained.
type Least = (f64, Option<Value>);

/// Entry by entry, for a sum of functions of one entry each. They need not be convex.
fn least_by_entry(cost: &Expr, variables: &[Expr], parameters: &Evaluator<'_>) -> Option<Least> {
    let [variable] = variables else { return None };
    (!variable.shape().is_matrix() || !variable.is_symmetric()).then_some(())?;
    let ((constant, function), (rows, cols)) = (separable(cost, variable)?, variable.shape().sizes()?);
    let curves = scalar::Curves::new(&function, parameters).ok()?;
    let minima = (0..rows * cols).map(|entry| curves.minimum(entry).ok());
    let minima: Vec<scalar::Minimum> = minima.collect::<Option<_>>()?;
    let value = parameters.scalar(&constant).ok()? + minima.iter().map(|minimum| minimum.value).sum::<f64>();
    let points: Option<Vec<f64>> = minima.iter().map(|minimum| minimum.points.first().copied()).collect();
    // An empty domain in one entry wins over an unbounded other.
    Some((
        if value.is_nan() { f64::INFINITY } else { value },
        points.map(|points| Value::from_entries(rows, cols, points)),
    ))
}

fn least_of_program(cost: &Expr, variables: &[Expr], parameters: &Evaluator<'_>) -> Result<Least, EvalError> {
    let problem = Problem::new(Sense::Minimize, cost, variables.to_vec(), Vec::new(), Scope::default());
    let split = Split::of(&problem).map_err(|error| EvalError::Invalid(format!("in an inner problem, {error}")))?;
    if split.blocks.iter().any(|block| !block.is_convex) {
        return Err(EvalError::Invalid("an inner problem is neither convex nor a sum over entries".into()));
    }
    let lowered = Lowered::new(&split, parameters)?;
    let mut judge = Conditions::new(&lowered.program, ACCURACY.0);
    let limits = Options { tolerance: 1e-10, ..Options::default() }.limits();
    match (general::run(&lowered.program, None, &limits, &mut judge).ending, judge.best) {
        (Ending::Infeasible { .. }, _) => Ok((f64::INFINITY, None)),
        (Ending::Unbounded { .. }, _) => Ok((f64::NEG_INFINITY, None)),
        (_, Some((point, value))) if judge.error <= ACCURACY.1 => {
            Ok((value, variables.first().map(|first| lowered.columns.value(first, &point.x)).transpose()?))
        }
        _ => Err(EvalError::Invalid("an inner problem could not be solved accurately".into())),
    }
}

/// The problem's value where its outer variables have these values.
fn solve_at(problem: &Extremum, outer: &[(Expr, Value)], parameters: &Evaluator<'_>) -> Result<Value, EvalError> {
    let fixed = |(variable, value): &(Expr, Value)| {
        (variable.clone(), Expr::parameter_like(variable.name(), variable, value.clone()))
    };
    let signed = if problem.goal == Goal::Supremum { -&problem.body } else { problem.body.clone() };
    let cost = outer
        .iter()
        .map(fixed)
        .collect::<Substitution>()
        .apply(&(signed + build::indicator(problem.constraints.clone())));
    if let ([variable], Some((rows, cols)), false) = (&problem.variables[..], cost.shape().sizes(), cost.is_scalar()) {
        // A body that is an array is a problem in one number for each of its entries.
        let function = entrywise::function_of(&cost, variable)
            .ok_or_else(|| EvalError::Invalid(format!("`{cost}` is not a scalar")))?;
        let at = |entry: usize| {
            let minimum = scalar::minimum(&function, entry, parameters)?;
            let least = (minimum.value, minimum.points.first().copied().map(Value::Scalar));
            Ok(answer(problem.goal, least)?.as_scalar().unwrap_or(f64::NAN))
        };
        return Ok(Value::from_entries(rows, cols, (0..rows * cols).map(at).collect::<Result<_, EvalError>>()?));
    }
    let least = match least_by_entry(&cost, &problem.variables, parameters) {
        Some(least) => least,
        None => least_of_program(&cost, &problem.variables, parameters)?,
    };
    answer(problem.goal, least)
}

fn answer(goal: Goal, (value, point): Least) -> Result<Value, EvalError> {
    match goal {
        Goal::Infimum => Ok(Value::Scalar(value)),
        Goal::Supremum => Ok(Value::Scalar(0.0 - value)),
        Goal::Argmin => point.ok_or_else(|| EvalError::Invalid("this `argmin` has no minimiser".into())),
    }
}

impl InnerSolver for Numerically {
    fn solve(&self, problem: &Extremum, outer: &Evaluator<'_>) -> Result<Value, EvalError> {
        let free = (&problem.body + build::indicator(problem.constraints.clone())).variables().into_iter();
        let free = free.filter(|variable| !problem.variables.contains(variable));
        let values: Vec<(Expr, Value)> =
            free.map(|variable| Ok((variable.clone(), outer.value(&variable)?))).collect::<Result<_, EvalError>>()?;
        let parameters = outer.with_same_parameters().strict();
        // The formal of a function over entries has all the entries at once.
        let is_spread = |(variable, value): &(Expr, Value)| variable.is_scalar() && value.as_scalar().is_none();
        let Some((rows, cols)) = values.iter().find(|pair| is_spread(pair)).map(|(_, value)| value.shape()) else {
            return solve_at(problem, &values, &parameters);
        };
        let at_entry = |entry: usize| {
            let mut values = values.clone();
            for (_, value) in values.iter_mut().filter(|pair| is_spread(pair)) {
                *value = Value::Scalar(value.dense()?[entry]);
            }
            Ok(solve_at(problem, &values, &parameters)?.as_scalar().unwrap_or(f64::NAN))
        };
        Ok(Value::from_entries(rows, cols, (0..rows * cols).map(at_entry).collect::<Result<_, EvalError>>()?))
    }
}
