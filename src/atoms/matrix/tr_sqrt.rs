use crate::expr::{Atom, Curvature, Param, Semantics};

/// `tr_sqrt`
pub static TR_SQRT: Atom = Atom {
    name: "tr_sqrt",
    summary: "The trace of the square root of a positive semidefinite matrix.",
    params: &[("X", Param::Symmetric)],
    semantics: Semantics::Defined,
    definition: "sum(sqrt(eigenvalues(X)))",
    curvature: Curvature::Concave,
    derivative: "inv(sqrtm(X))/2",
    ..Atom::BLANK
};
