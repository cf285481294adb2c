use crate::expr::{Atom, Monotone, Semantics};

/// `sinh`
pub static SINH: Atom = Atom {
    name: "sinh",
    summary: "The hyperbolic sine.",
    semantics: Semantics::Entrywise(|x| x[0].sinh()),
    definition: "(exp(x) - exp(-x))/2",
    monotone: Monotone::Increasing,
    derivative: "cosh(x)",
    simplify: |args| match () {
        _ if args[0].is_zero() => Some(0.into()),
        _ => args[0].leads_with_minus().then(|| -SINH.of([&-&args[0]])),
    },
    ..Atom::BLANK
};
