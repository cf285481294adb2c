use crate::expr::{Atom, Curvature, Param, Semantics};

/// `tr_inv`
pub static TR_INV: Atom = Atom {
    name: "tr_inv",
    summary: "The trace of the inverse of a positive definite matrix.",
    params: &[("X", Param::Symmetric)],
    semantics: Semantics::Defined,
    definition: "sum(inv_pos(eigenvalues(X)))",
    curvature: Curvature::Convex,
    derivative: "-inv(X)*inv(X)",
    ..Atom::BLANK
};
