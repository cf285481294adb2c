//! Scores for new rows of data, from a fitted model.

use super::{Solution, evaluator};
use crate::atoms::STANDARDIZE;
use crate::expr::{EvalError, Evaluator, Expr, Node, Value, build};
use crate::linalg::Matrix;
use crate::model::Problem;
use crate::syntax::Diagnostic;

/// `data*weights + intercept`, as a problem has it.
struct Score {
    data: Expr,
    weights: Expr,
    intercept: Expr,
}

/// The product of a data matrix and variables, as its two factors.
fn as_product(expr: &Expr) -> Option<(Expr, Expr)> {
    let Node::MatMul(chain) = expr.node() else { return None };
    let fits = expr.is_affine() && !expr.is_constant() && chain[0].is_constant();
    fits.then(|| (chain[0].clone(), build::matmul(chain[1..].iter().cloned())))
}

/// Whether every row gets the same value of a term that holds variables.
fn is_intercept(term: &Expr) -> bool {
    let is_repeated = as_product(&term.split_scalar().1).is_some_and(|(left, _)| left.uniform().is_some());
    term.is_affine() && !term.is_constant() && (term.uniform().is_some() || is_repeated)
}

fn score_in(expr: &Expr) -> Option<Score> {
    let terms = expr.terms();
    let mains = terms.iter().filter(|term| !is_intercept(term)).map(Expr::split_constant);
    let (factor, (data, weights)) = mains.into_iter().find_map(|(factor, rest)| Some((factor, as_product(&rest)?)))?;
    // Labels may have been multiplied into each term.
    let shares = terms.iter().filter(|term| term.is_affine()).map(|term| term / &factor).filter(is_intercept);
    Some(Score { data, weights, intercept: build::add(shares).narrowed() })
}

/// With one feature, the data is a column that multiplies a scalar variable.
fn score_of_one_feature(expr: &Expr) -> Option<Score> {
    let terms = expr.terms();
    terms.iter().find_map(|term| {
        let (constant, weights) = term.split_constant();
        let (factor, data) = constant.split_scalar();
        let intercept =
            build::add(terms.iter().filter(|term| is_intercept(term)).map(|term| term / &factor)).narrowed();
        let fits = weights.narrowed().is_variable() && weights.narrowed().is_scalar() && data.as_symbol().is_some();
        fits.then(|| Score { data, weights: weights.narrowed(), intercept })
    })
}

/// New rows in the form that `data` has. If it was standardised, they get the same shifts and scales.
fn prepared(data: &Expr, rows: &Matrix, values: &Evaluator<'_>) -> Result<Matrix, EvalError> {
    match data.node() {
        Node::Symbol(symbol) => {
            symbol.definition.as_ref().map_or(Ok(rows.clone()), |data| prepared(data, rows, values))
        }
        Node::Call(_, args) if data.is_features() => prepared(&args[0], rows, values),
        Node::Call(_, args) if data.args_of(&STANDARDIZE).is_some() => {
            let (raw, mut rows) = (values.value(&args[0])?.dense()?, (*rows.to_dense()).clone());
            for (mut new, old) in rows.column_iter_mut().zip(raw.column_iter()) {
                new.add_scalar_mut(-old.mean());
                new *= if old.min() == old.max() { 0.0 } else { 1.0 / old.variance().sqrt() };
            }
            Ok(rows.into())
        }
        _ => Ok(rows.clone()),
    }
}

/// `A*w + b` at the solution, with `rows` in place of the data `A`. For kernel features, `rows` are new points.
///
/// # Errors
/// If the problem has no such product whose data has as many columns as `rows`, or the solution has no point.
pub fn predict(problem: &Problem, solution: &Solution, rows: &Matrix) -> Result<Value, Diagnostic> {
    let mut values = evaluator();
    solution.variables.iter().for_each(|(variable, value)| values.bind(variable, value.clone()));
    let width_of = |score: &Score| match values.value(&score.data) {
        Ok(Value::Features(kernel)) => kernel.points.ncols(),
        data => data.map_or(0, |data| data.shape().1),
    };
    let all = |find: fn(&Expr) -> Option<Score>| {
        let mut scores = Vec::new();
        for expr in
            [problem.objective.clone()].into_iter().chain(problem.constraints.iter().map(|one| one.constraint.excess()))
        {
            expr.any(&mut |part| {
                scores.extend(find(part));
                false
            });
        }
        scores
    };
    let scores = Some(all(score_in)).filter(|scores| !scores.is_empty()).unwrap_or_else(|| all(score_of_one_feature));
    let Some(score) = scores.iter().find(|score| width_of(score) == rows.ncols()) else {
        return Err(Diagnostic::new(match scores.first() {
            Some(score) => {
                format!("the new rows have {} columns, and `{}` has {}", rows.ncols(), score.data, width_of(score))
            }
            None => "there is nothing to predict with: no data matrix multiplies a variable".into(),
        }));
    };
    let evaluate = || -> Result<Value, EvalError> {
        let rows = &prepared(&score.data, rows, &values)?;
        let linear = match values.value(&score.weights)? {
            Value::Span(kernel, coefficients) => {
                Value::from(kernel.against(rows)).matmul(false, &Matrix::Dense(coefficients).into())?
            }
            weights => Value::from(rows.clone()).matmul(false, &weights)?,
        };
        let intercept = values.narrow(&score.intercept)?;
        let Value::Matrix(each) = &intercept else { return linear.plus(&intercept) };
        let (each, mut sum) = (each.to_dense(), (*linear.dense()?).clone());
        sum.row_iter_mut().for_each(|mut row| row += each.row(0));
        Ok(sum.into())
    };
    evaluate().map_err(|error| Diagnostic::new(format!("cannot predict: {error}")))
}
