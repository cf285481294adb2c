use crate::expr::{Atom, Param};

/// `scalene`
pub static SCALENE: Atom = Atom {
    name: "scalene",
    summary: "An absolute value with a slope of its own on each side.",
    params: &[("x", Param::Any), ("alpha", Param::Scalar), ("beta", Param::Scalar)],
    definition: "alpha*pos(x) + beta*neg(x)",
    ..Atom::BLANK
};
