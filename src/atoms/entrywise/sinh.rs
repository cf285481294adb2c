use crate::expr::{Atom, Monotone, Semantics};

/// `sinh`
pub static SINH: Atom = Atom {
    name: "sinh",
    summary: "The hyperbolic sine.",
    semantics: Semantics::Entrywise(|x| x[0].sinh()),
    definition: "(exp(x) - exp(-x))/2",
    monotone: Monotone::Increasing,
    derivative: "cosh(x)",
    simplify: |args| args[0].is_zero().then(|| 0.into()),
    ..Atom::BLANK
};
