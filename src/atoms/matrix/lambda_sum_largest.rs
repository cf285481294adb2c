use crate::expr::{Atom, Curvature, Param, Semantics};

/// `lambda_sum_largest`
pub static LAMBDA_SUM_LARGEST: Atom = Atom {
    name: "lambda_sum_largest",
    summary: "The sum of the k largest eigenvalues.",
    params: &[("X", Param::Symmetric), ("k", Param::Scalar)],
    requires: "0 < k <= rows(X)",
    semantics: Semantics::Defined,
    definition: "sum_largest(eigenvalues(X), k)",
    curvature: Curvature::Convex,
    ..Atom::BLANK
};
