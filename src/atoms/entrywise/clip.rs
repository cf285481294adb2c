use crate::expr::{Atom, Monotone, Param, Semantics};

/// `clip`
pub static CLIP: Atom = Atom {
    name: "clip",
    summary: "The nearest point between two bounds.",
    params: &[("x", Param::Any), ("lower", Param::Like), ("upper", Param::Like)],
    semantics: Semantics::Entrywise(|a| a[0].max(a[1]).min(a[2])),
    definition: "piecewise(x <= lower: lower, x <= upper: x, else: upper)",
    monotone: Monotone::Increasing,
    ..Atom::BLANK
};
