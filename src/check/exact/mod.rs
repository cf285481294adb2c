//! Arithmetic with no rounding: expressions as polynomials with rational coefficients, and quadratic programs.

mod array;
mod evaluate;
mod functions;
mod hull;
mod lemke;
mod polynomial;
mod program;

pub(super) use array::Array;
pub use dashu_ratio::RBig as Rational;
pub(super) use evaluate::Exact;
pub(super) use hull::Hull;
pub(super) use polynomial::{Affine, Quadratic};
pub(super) use program::{Outcome, Row, minimise};

use crate::expr::Number;
use dashu_base::SquareRoot;

/// The largest numerator times denominator of a fraction that a rounded number is taken to stand for.
const SIMPLE: f64 = 1e10;
/// The relative error that a few operations on such fractions leave.
const ROUNDING: f64 = 2e-15;

/// The nearest floating-point number.
pub(super) fn float(value: &Rational) -> f64 {
    value.to_f64().value()
}

pub(super) fn abs(value: &Rational) -> Rational {
    value * value.signum()
}

/// The simplest fraction within `distance` of `value`. This is a guess, and proves nothing until it is checked.
pub(super) fn near(value: f64, distance: f64) -> Option<Rational> {
    let (centre, radius) = (Rational::try_from(value).ok()?, Rational::try_from(distance).ok()?);
    Some(match value.round() {
        whole if (value - whole).abs() <= distance => Rational::try_from(whole).ok()?,
        _ => Rational::simplest_in(&centre - &radius, centre + radius),
    })
}

/// The short fraction of which `value` is a rounding, if there is one.
pub(super) fn simple(value: f64) -> Option<Rational> {
    let is_short = |found: &Rational| found.denominator().to_f64().value().powi(2) * value.abs() <= SIMPLE;
    near(value, ROUNDING * value.abs()).filter(|found| found.is_int() || is_short(found))
}

/// The square root, if it is a fraction.
pub(super) fn square_root(value: &Rational) -> Option<Rational> {
    (*value >= Rational::ZERO).then_some(())?;
    let root = Rational::from_parts(value.numerator().sqrt().into(), value.denominator().sqrt());
    (root.sqr() == *value).then_some(root)
}

fn of_number(number: Number) -> Option<Rational> {
    number.exact().map(|ratio| Rational::from(*ratio.numer()) / Rational::from(*ratio.denom()))
}

/// As a literal, which is rounded only if it is too long for one.
pub(super) fn to_number(value: &Rational) -> Number {
    match (i64::try_from(value.numerator()), i64::try_from(value.denominator())) {
        (Ok(numerator), Ok(denominator)) => Number::fraction(numerator.into(), denominator.into()),
        _ => Number::from(float(value)),
    }
}
