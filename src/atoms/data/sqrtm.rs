use crate::atoms::parts::same_shape;
use crate::atoms::spectrum;
use crate::expr::{Atom, EvalError, Param, Semantics, Structure, definiteness_of};
use crate::linalg;

/// `sqrtm`
pub static SQRTM: Atom = Atom {
    name: "sqrtm",
    summary: "The symmetric square root of a positive semidefinite matrix.",
    params: &[("P", Param::Symmetric)],
    symmetric: true,
    semantics: Semantics::Computed {
        shape: same_shape,
        value: |args| {
            if definiteness_of(&args[0]) == Structure::Symmetric {
                return Err(EvalError::Invalid("`sqrtm` needs a positive semidefinite matrix".into()));
            }
            let (values, mut vectors) = spectrum::eigen(&args[0])?;
            vectors.column_iter_mut().zip(values).for_each(|(mut column, value)| column *= value.max(0.0).powf(0.25));
            Ok(linalg::product(linalg::view(&vectors), linalg::view(&vectors).transpose()).into())
        },
    },
    ..Atom::BLANK
};
