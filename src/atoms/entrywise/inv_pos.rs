use crate::expr::{Atom, Curvature, Interval, Monotone, Semantics};
use crate::prox::Curve;

/// `inv_pos`
pub static INV_POS: Atom = Atom {
    name: "inv_pos",
    summary: "1/x on x > 0.",
    semantics: Semantics::Entrywise(|x| if x[0] > 0.0 { 1.0 / x[0] } else { f64::INFINITY }),
    definition: "piecewise(x >= 0: 1/x)",
    domain: Interval::NONNEGATIVE,
    range: Interval::POSITIVE,
    curvature: Curvature::Convex,
    monotone: Monotone::Decreasing,
    homogeneous: Some(-1),
    derivative: "-inv_pos(x)^2",
    conjugate: "-2*sqrt(-y) + indicator(y <= 0)",
    curve: Some(|_| Curve::Power(-1.0)),
    simplify: |args| args[0].is_one().then(|| 1.into()),
    ..Atom::BLANK
};
