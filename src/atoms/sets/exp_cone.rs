use crate::expr::{Atom, Curvature, Param, Semantics};

/// `exp_cone`
pub static EXP_CONE: Atom = Atom {
    name: "exp_cone",
    summary: "The indicator of the closure of x[2]*exp(x[1]/x[2]) <= x[3], x[2] > 0.",
    params: &[("x", Param::Vector)],
    requires: "length(x) == 3",
    semantics: Semantics::Defined,
    definition: "indicator(perspective(exp(x[1]), x[2]) <= x[3])",
    curvature: Curvature::Convex,
    conjugate: "exp_cone([y[2], y[1], -exp(1)*y[3]])",
    ..Atom::BLANK
};
