use crate::atoms::parts::{is_plainly_nonnegative, kink};
use crate::expr::{Atom, Curvature, Interval, Monotone, Semantics};

/// `abs`
pub static ABS: Atom = Atom {
    name: "abs",
    summary: "Absolute value.",
    semantics: Semantics::Entrywise(|x| x[0].abs()),
    definition: "piecewise(x <= 0: -x, else: x)",
    range: Interval::NONNEGATIVE,
    curvature: Curvature::Convex,
    monotone: Monotone::Absolute,
    even: true,
    homogeneous: Some(1),
    conjugate: "indicator(abs(y) <= 1)",
    prox: "soft_threshold(x, t)",
    curve: Some(|_| kink(0.0, -1.0, 1.0)),
    simplify: |args| is_plainly_nonnegative(&args[0]).then(|| args[0].clone()),
    raise: |args, power| (power % 2 == 0).then(|| args[0].pow(power)),
    derivative: "sign(x)",
    ..Atom::BLANK
};
