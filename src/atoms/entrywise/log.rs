use crate::atoms::EXP;
use crate::expr::{Atom, Curvature, Interval, Monotone, Semantics};
use crate::prox::Curve;

/// `log`
pub static LOG: Atom = Atom {
    name: "log",
    summary: "The natural logarithm.",
    semantics: Semantics::Entrywise(|x| x[0].max(0.0).ln()),
    domain: Interval::NONNEGATIVE,
    curvature: Curvature::Concave,
    monotone: Monotone::Increasing,
    derivative: "1/x",
    conjugate: "-1 - log(-y) + indicator(y <= 0)",
    prox: "(x + sqrt(x^2 + 4*t))/2",
    curve: Some(|_| Curve::NegLog),
    simplify: |args| match args[0].args_of(&EXP) {
        Some([inner]) => Some(inner.clone()),
        _ => args[0].is_one().then(|| 0.into()),
    },
    ..Atom::BLANK
};
