use crate::expr::{Atom, Curvature, Param, Semantics};

/// `cvar`
pub static CVAR: Atom = Atom {
    name: "cvar",
    summary: "Conditional value at risk: the mean of the worst 1 - beta of the entries.",
    params: &[("x", Param::Any), ("beta", Param::Scalar)],
    requires: "0 <= beta < 1",
    semantics: Semantics::Defined,
    definition: "sum_largest(x, (1 - beta)*length(x))/((1 - beta)*length(x))",
    curvature: Curvature::Convex,
    ..Atom::BLANK
};
