use crate::expr::Atom;

/// `norm1`
pub static NORM1: Atom = Atom {
    name: "norm1",
    summary: "The sum of the entries' absolute values.",
    definition: "sum(abs(x))",
    ..Atom::BLANK
};
