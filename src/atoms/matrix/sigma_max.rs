use crate::expr::{Atom, Curvature, Param, Semantics};

/// `sigma_max`
pub static SIGMA_MAX: Atom = Atom {
    name: "sigma_max",
    summary: "The spectral norm: the largest singular value.",
    params: &[("X", Param::Matrix)],
    semantics: Semantics::Defined,
    definition: "norm_inf(singular_values(X))",
    curvature: Curvature::Convex,
    ..Atom::BLANK
};
