use crate::expr::{Atom, Dim, Param, Semantics, build};

/// `eye`
pub static EYE: Atom = Atom {
    name: "eye",
    summary: "The identity matrix.",
    params: &[("n", Param::Scalar)],
    semantics: Semantics::Built(|args| Ok(build::identity(&Dim::checked(&args[0])?))),
    ..Atom::BLANK
};
