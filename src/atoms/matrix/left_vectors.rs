use crate::atoms::spectrum;
use crate::expr::{Atom, Param, Semantics, Shape};

/// `left_vectors`
pub static LEFT_VECTORS: Atom = Atom {
    name: "left_vectors",
    summary: "The matrix U in X = U*diag(singular_values(X))*V'.",
    params: &[("X", Param::Matrix)],
    semantics: Semantics::Computed {
        shape: |args| Shape::new(args[0].shape().rows.clone(), spectrum::rank_bound(&args[0])),
        value: |args| Ok(spectrum::svd(&args[0])?.0.into()),
    },
    ..Atom::BLANK
};
