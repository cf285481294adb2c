use crate::expr::{Atom, Curvature, Param, Semantics};

/// `lambda_min`
pub static LAMBDA_MIN: Atom = Atom {
    name: "lambda_min",
    summary: "The smallest eigenvalue.",
    params: &[("X", Param::Symmetric)],
    semantics: Semantics::Defined,
    definition: "-max(eigenvalues(-X))",
    curvature: Curvature::Concave,
    ..Atom::BLANK
};
