use crate::expr::{Atom, Curvature, Param, Semantics};

/// `sum_smallest`
pub static SUM_SMALLEST: Atom = Atom {
    name: "sum_smallest",
    summary: "The sum of the k smallest entries.",
    params: &[("x", Param::Any), ("k", Param::Scalar)],
    requires: "0 < k <= length(x)",
    semantics: Semantics::Defined,
    definition: "-sum_largest(-x, k)",
    curvature: Curvature::Concave,
    ..Atom::BLANK
};
