use crate::expr::{Atom, Curvature, Interval, Monotone, Semantics};
use crate::prox::Curve;

/// `logistic`
pub static LOGISTIC: Atom = Atom {
    name: "logistic",
    summary: "The logistic loss, log(1 + exp(x)).",
    semantics: Semantics::Entrywise(|x| x[0].max(0.0) + (-x[0].abs()).exp().ln_1p()),
    definition: "log(1 + exp(x))",
    range: Interval::POSITIVE,
    curvature: Curvature::Convex,
    monotone: Monotone::Increasing,
    derivative: "sigmoid(x)",
    conjugate: "-entr(y) - entr(1 - y) + indicator(0 <= y <= 1)",
    curve: Some(|_| Curve::Logistic),
    ..Atom::BLANK
};
