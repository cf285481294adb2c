use crate::atoms::parts::as_column;
use crate::expr::{Atom, Semantics, build};

/// `diff`
pub static DIFF: Atom = Atom {
    name: "diff",
    summary: "Each entry, or row, less the one before it.",
    semantics: Semantics::Built(|args| Ok(build::diff(&as_column(&args[0])))),
    ..Atom::BLANK
};
