use crate::expr::{Atom, Param, Semantics, EvalError};
use crate::linalg::{KernelKind};
use crate::atoms::parts::{number, features, features_shape};

/// `poly_features`
pub static POLY_FEATURES: Atom = Atom {
name: "poly_features",
summary: "Features of the rows of A, with the kernel (a'*b + c)^degree.",
params: &[("A", Param::Any), ("degree", Param::Scalar), ("c", Param::Scalar)], defaults: &[1], requires: "degree >= 1, c >= 0",
semantics: Semantics::Computed {
    shape: features_shape,
    value: |args| match number(&args[1]) {
        degree if degree.fract() == 0.0 => features(KernelKind::Polynomial { degree: degree as i32, offset: number(&args[2]) }, &args[0]),
        _ => Err(EvalError::Invalid("the degree of a polynomial kernel is a whole number".into())),
    },
},

..Atom::BLANK
};

