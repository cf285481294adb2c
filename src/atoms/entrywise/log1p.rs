use crate::expr::Atom;

/// `log1p`
pub static LOG1P: Atom = Atom { name: "log1p", summary: "log(1 + x).", definition: "log(1 + x)", ..Atom::BLANK };
