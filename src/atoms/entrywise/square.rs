use crate::expr::Atom;

/// `square`
pub static SQUARE: Atom = Atom { name: "square", summary: "The square.", definition: "x.^2", ..Atom::BLANK };
