use crate::expr::{Atom, Param};

/// `capped_simplex`
pub static CAPPED_SIMPLEX: Atom = Atom {
    name: "capped_simplex",
    summary: "The indicator of the vectors between 0 and 1 that sum to k.",
    params: &[("x", Param::Any), ("k", Param::Scalar)],
    definition: "indicator(0 <= x <= 1, sum(x) == k)",
    ..Atom::BLANK
};
