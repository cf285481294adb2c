use crate::expr::{Atom, Interval, Monotone, Semantics};

/// `nonzero`
pub static NONZERO: Atom = Atom {
    name: "nonzero",
    summary: "1 where x is not 0.",
    semantics: Semantics::Entrywise(|x| f64::from(u8::from(x[0] != 0.0))),
    definition: "piecewise(x == 0: 0, else: 1)",
    range: Interval::closed(0.0, 1.0),
    monotone: Monotone::Absolute,
    even: true,
    homogeneous: Some(0),
    conjugate: "indicator(y == 0)",
    prox: "hard_threshold(x, sqrt(2*t))",
    derivative: "0",
    ..Atom::BLANK
};
