use crate::atoms::parts::{features, features_shape};
use crate::expr::{Atom, EvalError, Param, Semantics, Structure, definiteness_of};
use crate::linalg::KernelKind;

/// `gram_features`
pub static GRAM_FEATURES: Atom = Atom {
    name: "gram_features",
    summary: "Features whose kernel matrix is K.",
    params: &[("K", Param::Symmetric)],
    semantics: Semantics::Computed {
        shape: features_shape,
        value: |args| match definiteness_of(&args[0]) {
            Structure::Symmetric => {
                Err(EvalError::Invalid("a kernel matrix must be positive semidefinite, and this one is not".into()))
            }
            _ => features(KernelKind::Given, &args[0]),
        },
    },
    ..Atom::BLANK
};
