use crate::atoms::parts::{is_plainly_nonnegative, kink};
use crate::expr::{Atom, Curvature, Interval, Monotone, Semantics};

/// `pos`
pub static POS: Atom = Atom {
    name: "pos",
    summary: "The positive part, max(x, 0).",
    semantics: Semantics::Entrywise(|x| x[0].max(0.0)),
    definition: "piecewise(x <= 0: 0, else: x)",
    range: Interval::NONNEGATIVE,
    curvature: Curvature::Convex,
    monotone: Monotone::Increasing,
    homogeneous: Some(1),
    conjugate: "indicator(0 <= y <= 1)",
    prox: "x - clip(x, 0, t)",
    curve: Some(|_| kink(0.0, 0.0, 1.0)),
    simplify: |args| match () {
        _ if is_plainly_nonnegative(&args[0]) => Some(args[0].clone()),
        _ => args[0].as_number().map(|_| 0.into()),
    },
    derivative: "sign(pos(x))",
    ..Atom::BLANK
};
