use crate::expr::{Atom, Monotone, Param, Semantics};

/// `hard_threshold`
pub static HARD_THRESHOLD: Atom = Atom {
    name: "hard_threshold",
    summary: "x where it is larger than k in size, and 0 elsewhere.",
    params: &[("x", Param::Any), ("k", Param::Like)],
    semantics: Semantics::Entrywise(|a| if a[0].abs() > a[1] { a[0] } else { 0.0 }),
    definition: "piecewise(x < -k: x, x <= k: 0, else: x)",
    monotone: Monotone::Increasing,
    ..Atom::BLANK
};
