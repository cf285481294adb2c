use crate::atoms::parts::same_shape;
use crate::atoms::spectrum;
use crate::expr::{Atom, Param, Semantics};

/// `eigenvectors`
pub static EIGENVECTORS: Atom = Atom {
    name: "eigenvectors",
    summary: "The matrix whose columns go with `eigenvalues`.",
    params: &[("X", Param::Symmetric)],
    semantics: Semantics::Computed { shape: same_shape, value: |args| Ok(spectrum::eigen(&args[0])?.1.into()) },
    ..Atom::BLANK
};
