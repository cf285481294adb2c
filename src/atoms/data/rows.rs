use crate::expr::{Atom, Param, Semantics};

/// `rows`
pub static ROWS: Atom = Atom {
    name: "rows",
    summary: "The number of rows.",
    params: &[("X", Param::Any)],
    semantics: Semantics::Built(|args| Ok(args[0].shape().rows.expr())),
    ..Atom::BLANK
};
