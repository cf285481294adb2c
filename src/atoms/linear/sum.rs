use crate::expr::{Atom, Semantics, build};

/// `sum`
pub static SUM: Atom = Atom {
    name: "sum",
    summary: "The sum of all the entries.",
    semantics: Semantics::Built(|args| Ok(build::total(&args[0]))),
    ..Atom::BLANK
};
