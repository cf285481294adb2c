use crate::expr::{Atom, Curvature, Param, Semantics};

/// `norm_nuc`
pub static NORM_NUC: Atom = Atom {
    name: "norm_nuc",
    summary: "The nuclear norm: the sum of the singular values.",
    params: &[("X", Param::Matrix)],
    semantics: Semantics::Defined,
    definition: "norm1(singular_values(X))",
    curvature: Curvature::Convex,
    ..Atom::BLANK
};
