//! A block's function, with numbers in place of its parameters.

use crate::atoms::{ABS, EIGENVALUES, MAX, MINIMUM, NORM_INF, POS, SINGULAR_VALUES, SORTED_L1, SUM_LARGEST};
use crate::calculus::scalar;
use crate::expr::{EvalError, Evaluator, Expr, Lambda, Linear, Node, Relation, Semantics, Value, build, entrywise};
use crate::prox::vector::{Eigen, Singular};
use crate::prox::{Base, Curve};
use std::sync::Arc;

const INF: f64 = f64::INFINITY;

/// The interval that `indicator(z <= 0)` or one of its like allows.
fn sign_interval(body: &Expr, formal: &Expr) -> Option<Curve> {
    let [only] = body.as_set()? else { return None };
    (only.lhs == *formal && only.rhs.is_zero()).then_some(())?;
    match only.relation {
        Relation::LessEq | Relation::PrecEq => Some(Curve::interval(-INF, 0.0)),
        Relation::GreaterEq | Relation::SuccEq => Some(Curve::interval(0.0, INF)),
        Relation::Equal => Some(Curve::interval(0.0, 0.0)),
        _ => None,
    }
}

/// A function over entries, at one entry of any parameter that differs by entry.
pub(super) fn curve(function: &Lambda, entry: usize, parameters: &Evaluator<'_>) -> Result<Curve, EvalError> {
    let (Lambda { formal, body, .. }, (sign, call)) = (function, function.body.split_coefficient());
    if let Some(interval) = sign_interval(body, formal) {
        return Ok(interval);
    } else if *body == formal.pow(2) {
        return Ok(Curve::square(1.0));
    } else if let Node::Call(atom, args) = call.node()
        && let Some(curve) = atom.curve
        && sign.value() == atom.orientation() as f64
        && args[0] == *formal
        && args[1..].iter().all(Expr::is_constant)
    {
        let at_entry = |arg| Ok(parameters.narrow(arg)?.weights()?.at(entry));
        return Ok(curve(&args[1..].iter().map(at_entry).collect::<Result<Vec<_>, EvalError>>()?));
    }
    scalar::curve(function, entry, parameters)
}

/// A scalar that is a constant plus totals of entrywise functions of `formal`: the constant, and those functions' sum.
pub(in crate::solve) fn separable(body: &Expr, formal: &Expr) -> Option<(Expr, Lambda)> {
    let (constant, varying) = body.partition(Expr::is_constant);
    let per_entry = |term: Expr| {
        let (weight, rest) = term.split_constant();
        match rest.operand_of(&Linear::Total) {
            _ if formal.is_scalar() || term.as_set().is_some() => Some(term),
            Some(operand) if operand.shape() == formal.shape() => Some(weight * operand),
            _ => None,
        }
    };
    let sum = build::add(varying.terms().into_iter().map(per_entry).collect::<Option<Vec<_>>>()?);
    Some((constant, entrywise::function_of(&sum, formal)?))
}

/// A function of nonnegative `values`, extended so that their signs do not matter.
fn of_magnitudes(body: &Expr, values: &Expr) -> Expr {
    let (factor, call) = body.split_constant();
    match call.node() {
        Node::Call(atom, _) if atom.name == MAX.name => factor * NORM_INF.of([values]),
        Node::Call(atom, args) if atom.name == SUM_LARGEST.name => {
            let ranks = build::cumsum(&Expr::ones(values.shape()));
            factor * SORTED_L1.of([values, &MINIMUM.of([&POS.of([&(&args[1] + 1 - ranks)]), &1.into()])])
        }
        Node::Call(atom, _) if matches!(atom.semantics, Semantics::Numeric(_)) => body.clone(),
        _ => body.replace(values, &ABS.of([values])),
    }
}

/// A function of the whole of `formal`, which has these sizes: a base, and the positive number that multiplies it.
pub(super) fn whole(
    body: &Expr,
    formal: &Expr,
    (rows, cols): (usize, usize),
    parameters: &Evaluator<'_>,
) -> Result<(Base, f64), EvalError> {
    let (factor, call) = body.split_constant();
    if let Some(definition) = call.definition() {
        return whole(&(factor * definition), formal, (rows, cols), parameters);
    }
    if let Some(interval) = sign_interval(body, formal) {
        let is_semidefinite = body.as_set().is_some_and(|set| set[0].is_semidefinite());
        let base = Base::Curve(interval);
        return Ok((
            if is_semidefinite { Base::Vector(Arc::new(Eigen { order: rows, inner: base })) } else { base },
            1.0,
        ));
    }
    for (atom, symmetric) in [(&EIGENVALUES, true), (&SINGULAR_VALUES, false)] {
        let mut spectrum = None;
        body.any(&mut |part| part.args_of(atom).is_some() && spectrum.replace(part.clone()).is_none());
        if let Some(spectrum) = spectrum {
            let values = Expr::variable("values", spectrum.shape().clone());
            let body = body.replace(&spectrum, &values);
            let body = if symmetric { body } else { of_magnitudes(&body, &values) };
            let (inner, weight) = whole(&body, &values, (rows.min(cols), 1), parameters)?;
            return Ok(match symmetric {
                true => (Base::Vector(Arc::new(Eigen { order: rows, inner })), weight),
                false => (Base::Vector(Arc::new(Singular { rows, cols, inner })), weight),
            });
        }
    }
    if let Node::Call(atom, args) = call.node()
        && let Semantics::Numeric(base) = atom.semantics
        && args[0] == *formal
    {
        let others: Vec<Value> = args[1..].iter().map(|arg| parameters.value(arg)).collect::<Result<_, _>>()?;
        let weight = parameters.scalar(&factor)? * atom.orientation() as f64;
        return Ok(match base(&others, (rows, cols)) {
            Base::Quadratic(matrix) if weight < 0.0 => {
                (Base::Quadratic(Value::from(matrix).map(|entry| -entry)?.matrix()?), -weight)
            }
            base => (base, weight),
        });
    }
    match separable(body, formal) {
        Some((constant, function)) if function.body.is_scalar() => {
            let body = &function.body + constant / Expr::from((rows * cols) as i64);
            Ok((Base::Curve(curve(&Lambda { body, ..function }, 0, parameters)?), 1.0))
        }
        _ if matches!(call.node(), Node::Unspecified(..)) => Err(EvalError::NoValue(call.to_string())),
        _ => Err(EvalError::Invalid(format!("no engine takes the function `{body}`"))),
    }
}
