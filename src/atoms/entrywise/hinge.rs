use crate::atoms::parts::kink;
use crate::expr::{Atom, Curvature, Interval, Monotone, Semantics};

/// `hinge`
pub static HINGE: Atom = Atom {
    name: "hinge",
    summary: "The hinge loss, max(1 - x, 0).",
    semantics: Semantics::Entrywise(|x| (1.0 - x[0]).max(0.0)),
    definition: "piecewise(x <= 1: 1 - x, else: 0)",
    range: Interval::NONNEGATIVE,
    curvature: Curvature::Convex,
    monotone: Monotone::Decreasing,
    conjugate: "y + indicator(-1 <= y <= 0)",
    prox: "x + clip(1 - x, 0, t)",
    curve: Some(|_| kink(1.0, -1.0, 0.0)),
    derivative: "-sign(hinge(x))",
    ..Atom::BLANK
};
