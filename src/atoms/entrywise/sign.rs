use crate::expr::{Atom, Interval, Semantics};

/// `sign`
pub static SIGN: Atom = Atom {
    name: "sign",
    summary: "-1, 0 or 1.",
    semantics: Semantics::Entrywise(|x| if x[0] == 0.0 { 0.0 } else { x[0].signum() }),
    definition: "piecewise(x < 0: -1, x <= 0: 0, else: 1)",
    range: Interval::closed(-1.0, 1.0),
    derivative: "0",
    ..Atom::BLANK
};
