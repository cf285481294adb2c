use crate::atoms::LOG;
use crate::expr::{Atom, Curvature, Interval, Monotone, Semantics};
use crate::prox::Curve;

/// `exp`
pub static EXP: Atom = Atom {
    name: "exp",
    summary: "The exponential.",
    semantics: Semantics::Entrywise(|x| x[0].exp()),
    range: Interval::POSITIVE,
    curvature: Curvature::Convex,
    monotone: Monotone::Increasing,
    derivative: "exp(x)",
    conjugate: "-entr(y) - y + indicator(y >= 0)",
    prox: "x - lambert_w(t*exp(x))",
    curve: Some(|_| Curve::Exp),
    simplify: |args| match args[0].args_of(&LOG) {
        Some([inner]) if inner.is_constant() => Some(inner.clone()),
        _ => args[0].is_zero().then(|| 1.into()),
    },
    raise: |args, power| Some(EXP.of([&(&args[0] * i64::from(power))])),
    ..Atom::BLANK
};
