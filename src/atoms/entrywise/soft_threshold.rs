use crate::expr::{Atom, Monotone, Param, Semantics};

/// `soft_threshold`
pub static SOFT_THRESHOLD: Atom = Atom {
    name: "soft_threshold",
    summary: "Moves x towards 0 by k, and no farther than 0.",
    params: &[("x", Param::Any), ("k", Param::Like)],
    semantics: Semantics::Entrywise(|a| a[0] - a[0].max(-a[1]).min(a[1])),
    definition: "piecewise(x <= -k: x + k, x <= k: 0, else: x - k)",
    monotone: Monotone::Increasing,
    ..Atom::BLANK
};
