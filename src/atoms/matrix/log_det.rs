use crate::expr::{Atom, Curvature, Param, Semantics};

/// `log_det`
pub static LOG_DET: Atom = Atom {
    name: "log_det",
    summary: "The logarithm of the determinant of a positive definite matrix.",
    params: &[("X", Param::Symmetric)],
    semantics: Semantics::Defined,
    definition: "sum(log(eigenvalues(X)))",
    curvature: Curvature::Concave,
    derivative: "inv(X)",
    ..Atom::BLANK
};
