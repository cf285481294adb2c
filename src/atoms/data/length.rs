use crate::expr::{Atom, Semantics};

/// `length`
pub static LENGTH: Atom = Atom {
    name: "length",
    summary: "The number of entries.",
    semantics: Semantics::Built(|args| Ok(args[0].shape().count())),
    ..Atom::BLANK
};
