use crate::expr::{Atom, Param, Semantics};

/// `columns`
pub static COLUMNS: Atom = Atom {
    name: "columns",
    summary: "The number of columns.",
    params: &[("X", Param::Any)],
    semantics: Semantics::Built(|args| Ok(args[0].shape().cols.expr())),
    ..Atom::BLANK
};
