use crate::expr::{Atom, Curvature, Param, Semantics};

/// `von_neumann_entr`
pub static VON_NEUMANN_ENTR: Atom = Atom {
    name: "von_neumann_entr",
    summary: "The entropy of the eigenvalues.",
    params: &[("X", Param::Symmetric)],
    semantics: Semantics::Defined,
    definition: "sum(entr(eigenvalues(X)))",
    curvature: Curvature::Concave,
    ..Atom::BLANK
};
