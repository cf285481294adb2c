use crate::expr::{Atom, Param, Semantics, build};

/// `trace`
pub static TRACE: Atom = Atom {
    name: "trace",
    summary: "The sum of the diagonal.",
    params: &[("X", Param::Square)],
    semantics: Semantics::Built(|args| Ok(build::total(&build::diagonal(&args[0])))),
    ..Atom::BLANK
};
