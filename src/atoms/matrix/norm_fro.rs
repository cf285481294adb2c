use crate::expr::{Atom, Param};

/// `norm_fro`
pub static NORM_FRO: Atom = Atom {
    name: "norm_fro",
    summary: "The Frobenius norm.",
    params: &[("X", Param::Any)],
    definition: "norm2(X)",
    ..Atom::BLANK
};
