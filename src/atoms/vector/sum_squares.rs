use crate::expr::Atom;

/// `sum_squares`
pub static SUM_SQUARES: Atom =
    Atom { name: "sum_squares", summary: "The sum of the entries' squares.", definition: "sum(x.^2)", ..Atom::BLANK };
