use crate::expr::{Atom, Curvature, Param, Semantics};

/// `lambda_max`
pub static LAMBDA_MAX: Atom = Atom {
    name: "lambda_max",
    summary: "The largest eigenvalue.",
    params: &[("X", Param::Symmetric)],
    semantics: Semantics::Defined,
    definition: "max(eigenvalues(X))",
    curvature: Curvature::Convex,
    ..Atom::BLANK
};
