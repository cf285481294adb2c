use crate::expr::{Atom, Curvature, Interval, Monotone, Semantics};
use crate::prox::Curve;

/// `cosh`
pub static COSH: Atom = Atom {
    name: "cosh",
    summary: "The hyperbolic cosine.",
    semantics: Semantics::Entrywise(|x| x[0].cosh()),
    definition: "(exp(x) + exp(-x))/2",
    range: Interval::closed(1.0, f64::INFINITY),
    curvature: Curvature::Convex,
    monotone: Monotone::Absolute,
    even: true,
    derivative: "sinh(x)",
    conjugate: "y*asinh(y) - sqrt(1 + y^2)",
    curve: Some(|_| Curve::Cosh),
    simplify: |args| args[0].is_zero().then(|| 1.into()),
    ..Atom::BLANK
};
