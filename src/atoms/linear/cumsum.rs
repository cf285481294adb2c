use crate::atoms::parts::as_column;
use crate::expr::{Atom, Semantics, build};

/// `cumsum`
pub static CUMSUM: Atom = Atom {
    name: "cumsum",
    summary: "The running sums of the entries, or rows.",
    semantics: Semantics::Built(|args| Ok(build::cumsum(&as_column(&args[0])))),
    ..Atom::BLANK
};
