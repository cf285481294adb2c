use crate::atoms::parts::{features, features_shape, number};
use crate::expr::{Atom, Param, Semantics};
use crate::linalg::KernelKind;

/// `rbf_features`
pub static RBF_FEATURES: Atom = Atom {
    name: "rbf_features",
    summary: "Features of the rows of A, with the kernel exp(-gamma*||a - b||^2).",
    params: &[("A", Param::Any), ("gamma", Param::Scalar)],
    requires: "gamma > 0",
    semantics: Semantics::Computed {
        shape: features_shape,
        value: |args| features(KernelKind::Gaussian { gamma: number(&args[1]) }, &args[0]),
    },
    ..Atom::BLANK
};
