use crate::expr::{Atom, Curvature, Param, Semantics};

/// `power_cone`
pub static POWER_CONE: Atom = Atom {
    name: "power_cone",
    summary: "The indicator of abs(x[3]) <= x[1]^alpha*x[2]^(1 - alpha), with x[1] and x[2] nonnegative.",
    params: &[("x", Param::Vector), ("alpha", Param::Scalar)],
    requires: "length(x) == 3, 0 < alpha < 1",
    semantics: Semantics::Defined,
    definition: "indicator(abs(x[3]) + perspective(-x[1]^alpha, x[2]) <= 0)",
    curvature: Curvature::Convex,
    conjugate: "power_cone([-y[1]/alpha, -y[2]/(1 - alpha), y[3]], alpha)",
    ..Atom::BLANK
};
