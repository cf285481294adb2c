use crate::expr::{Atom, Monotone, Semantics};

/// `asinh`
pub static ASINH: Atom = Atom {
    name: "asinh",
    summary: "The inverse of the hyperbolic sine.",
    semantics: Semantics::Entrywise(|x| x[0].asinh()),
    definition: "log(x + sqrt(1 + x^2))",
    monotone: Monotone::Increasing,
    derivative: "1/sqrt(1 + x^2)",
    simplify: |args| match () {
        _ if args[0].is_zero() => Some(0.into()),
        _ => args[0].leads_with_minus().then(|| -ASINH.of([&-&args[0]])),
    },
    ..Atom::BLANK
};
