use crate::expr::{Atom, Semantics, build};

/// `mean`
pub static MEAN: Atom = Atom {
    name: "mean",
    summary: "The mean of all the entries.",
    semantics: Semantics::Built(|args| Ok(build::total(&args[0]) / args[0].shape().count())),
    ..Atom::BLANK
};
