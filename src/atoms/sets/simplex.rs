use crate::expr::{Atom, Param};

/// `simplex`
pub static SIMPLEX: Atom = Atom {
    name: "simplex",
    summary: "The indicator of the nonnegative vectors that sum to r.",
    params: &[("x", Param::Any), ("r", Param::Scalar)],
    defaults: &[1],
    definition: "indicator(x >= 0, sum(x) == r)",
    ..Atom::BLANK
};
