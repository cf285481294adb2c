//! Small pieces that several atoms are made from.

use crate::expr::{Dim, EvalError, Expr, Facts, Relation, Role, Shape, Symbol, Value, build};
use crate::linalg::{Kernel, KernelKind};
use crate::prox::{Base, Curve, Piece, PiecewiseQuadratic, VectorFunction};
use std::sync::Arc;

/// The curve that is 0 at `at`, with a slope on each side.
pub fn kink(at: f64, left: f64, right: f64) -> Curve {
    let line = |slope: f64| Piece { square: 0.0, linear: slope, constant: -slope * at };
    Curve::Quadratic(PiecewiseQuadratic {
        knots: vec![f64::NEG_INFINITY, at, f64::INFINITY],
        pieces: vec![line(left), line(right)],
    })
}

/// Whether it is finite and nonnegative whatever the parameters' values are.
pub fn is_plainly_nonnegative(expr: &Expr) -> bool {
    let depends_on_values = expr.any(&mut |part| match part.node() {
        crate::expr::Node::Call(atom, _) => atom.domain != crate::expr::Interval::ALL && !part.is_constant(),
        _ => part.as_symbol().is_some_and(|symbol| symbol.role == Role::Parameter),
    });
    let is_absolute = [&super::ABS, &super::NORM2, &super::POS, &super::SINGULAR_VALUES]
        .iter()
        .any(|atom| expr.args_of(atom).is_some());
    is_absolute || (!depends_on_values && Facts::default().knows(expr, Relation::GreaterEq))
}

pub fn whole(function: impl VectorFunction) -> Base {
    Base::Vector(Arc::new(function))
}

/// The value of an argument that is known to be a scalar.
pub fn number(value: &Value) -> f64 {
    value.as_scalar().unwrap_or(f64::NAN)
}

/// `count` weights, largest first. One weight stands for all.
pub fn descending(weights: &Value, count: usize) -> Vec<f64> {
    let mut weights = weights.entries(count).unwrap_or_default();
    weights.sort_by(|a, b| b.total_cmp(a));
    weights
}

/// The weights, with zeros up to `count`.
pub fn padded(weights: &Value, count: usize) -> Vec<f64> {
    let mut weights = weights.entries(1).unwrap_or_default();
    weights.resize(count, 0.0);
    weights
}

/// The prox of `step*function` at `point`.
pub fn moved(point: &Value, function: &dyn VectorFunction, step: f64) -> Result<Value, EvalError> {
    let mut entries = point.entries(1)?;
    function.prox(&mut entries, step);
    Ok(Value::from_entries(point.shape().0, point.shape().1, entries))
}

/// A row as a column; anything else as it is.
pub fn as_column(expr: &Expr) -> Expr {
    if expr.shape().is_row() { build::transpose(expr) } else { expr.clone() }
}

pub fn same_shape(args: &[Expr]) -> Shape {
    args[0].shape().clone()
}

pub fn only_variable(function: &Expr) -> Result<Expr, String> {
    match &function.variables()[..] {
        [only] => Ok(only.clone()),
        all => Err(format!("this needs a function of one variable, and `{function}` has {}", all.len())),
    }
}

/// A new variable like `like`, whose name is in none of `scope`.
pub fn bound_variable(like: &Expr, scope: &[&Expr]) -> Expr {
    let is_free = |name: &String| !scope.iter().chain([&like]).any(|expr| expr.any(&mut |part| part.name() == name));
    let names = ["u", "v", "w"].map(String::from).into_iter().chain((1..).map(|count| format!("u{count}")));
    Expr::variable_like(names.into_iter().find(is_free).unwrap_or_default(), like)
}

/// A row for each point, and a width with no number.
pub fn features_shape(args: &[Expr]) -> Shape {
    let width = Symbol::new("features", Role::Size, Shape::SCALAR);
    Shape::new(args[0].shape().rows.clone(), Dim::Named(width.into(), None))
}

pub fn features(kind: KernelKind, points: &Value) -> Result<Value, EvalError> {
    Ok(Value::Features(Arc::new(Kernel::new(kind, points.matrix()?))))
}
