use crate::atoms::spectrum;
use crate::expr::{Atom, Param, Semantics, Shape};

/// `right_vectors`
pub static RIGHT_VECTORS: Atom = Atom {
    name: "right_vectors",
    summary: "The matrix V in X = U*diag(singular_values(X))*V'.",
    params: &[("X", Param::Matrix)],
    semantics: Semantics::Computed {
        shape: |args| Shape::new(args[0].shape().cols.clone(), spectrum::rank_bound(&args[0])),
        value: |args| Ok(spectrum::svd(&args[0])?.2.into()),
    },
    ..Atom::BLANK
};
