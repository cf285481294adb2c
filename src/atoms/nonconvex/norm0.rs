use crate::expr::Atom;

/// `norm0`
pub static NORM0: Atom =
    Atom { name: "norm0", summary: "The number of nonzero entries.", definition: "sum(nonzero(x))", ..Atom::BLANK };
