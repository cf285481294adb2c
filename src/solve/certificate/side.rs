//! One problem, the user's or the printed dual, evaluated at one point.

use crate::expr::{EvalError, Evaluator, Expr, Value, Violation};
use crate::model::Problem;

/// A point of one problem, with what it is worth.
#[derive(Clone, Debug)]
pub struct Side {
    /// Every variable that was given a value. The problem's own come first.
    pub values: Vec<(Expr, Value)>,
    /// The objective to minimise, with each function's argument moved into its domain.
    pub cost: f64,
    /// The worst violation of a constraint or of a domain.
    pub residual: Violation,
    /// How much of the cost may be owed to that violation.
    pub doubt: f64,
}

/// An evaluator at `values` that takes every point as inside every set.
pub fn evaluator_at<'a>(parameters: &Evaluator<'a>, values: &[(Expr, Value)]) -> Evaluator<'a> {
    let mut evaluator = parameters.with_same_parameters().tolerant(0.0);
    values.iter().for_each(|(variable, value)| evaluator.bind(variable, value.clone()));
    evaluator
}

impl Side {
    /// No entry of a variable counts as smaller than its `least_sizes`, when a violation is set beside its terms.
    pub fn new(
        problem: &Problem,
        values: Vec<(Expr, Value)>,
        least_sizes: &[(Expr, Value)],
        parameters: &Evaluator<'_>,
    ) -> Result<Self, EvalError> {
        let mut evaluator = evaluator_at(parameters, &values);
        least_sizes.iter().for_each(|(variable, sizes)| evaluator.set_least_sizes(variable, sizes.clone()));
        let (cost, mut residual) = (evaluator.scalar(&problem.cost())?, Violation::default());
        for labelled in &problem.constraints {
            residual = residual.max(evaluator.violation(&labelled.constraint)?);
        }
        // An inner problem can be unbounded, but a point that is worth NaN is worth nothing.
        let cost = if cost.is_nan() { f64::INFINITY } else { cost };
        Ok(Side { values, cost, residual: residual.max(evaluator.worst()), doubt: 0.0 })
    }

    /// What the objective would be if none of its terms cancelled another.
    pub fn magnitude(&self, problem: &Problem, parameters: &Evaluator<'_>) -> f64 {
        let magnitude = evaluator_at(parameters, &self.values).magnitude(&problem.objective);
        magnitude.ok().and_then(|value| value.as_scalar()).filter(|size| size.is_finite()).unwrap_or(0.0)
    }

    /// Whether this is the better bound: a feasible point beats any other, and then the lower cost wins.
    pub fn improves_on(&self, other: &Side, tolerance: f64) -> bool {
        let rank = |side: &Side| {
            (side.cost == f64::INFINITY, side.residual.relative.max(tolerance), side.cost + 2.0 * side.doubt)
        };
        rank(self) <= rank(other)
    }
}
