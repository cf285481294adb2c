use crate::atoms::parts::{features, features_shape, number};
use crate::expr::{Atom, EvalError, Param, Semantics};
use crate::linalg::KernelKind;

/// `poly_features`
pub static POLY_FEATURES: Atom = Atom {
    name: "poly_features",
    summary: "Features of the rows of A, with the kernel (a'*b + c)^degree.",
    params: &[("A", Param::Any), ("degree", Param::Scalar), ("c", Param::Scalar)],
    defaults: &[1],
    requires: "degree >= 1, c >= 0",
    semantics: Semantics::Computed {
        shape: features_shape,
        value: |args| match number(&args[1]) {
            degree if degree.fract() == 0.0 => {
                features(KernelKind::Polynomial { degree: degree as i32, offset: number(&args[2]) }, &args[0])
            }
            _ => Err(EvalError::Invalid("the degree of a polynomial kernel is a whole number".into())),
        },
    },
    ..Atom::BLANK
};
