use crate::atoms::spectrum;
use crate::expr::{Atom, Param, Semantics, Shape, Value};

/// `eigenvalues`
pub static EIGENVALUES: Atom = Atom {
    name: "eigenvalues",
    summary: "The eigenvalues, ascending. A symmetric convex function of them is convex.",
    params: &[("X", Param::Symmetric)],
    homogeneous: Some(1),
    semantics: Semantics::Computed {
        shape: |args| Shape::vector(args[0].shape().rows.clone()),
        value: |args| Ok(Value::vector(spectrum::eigen(&args[0])?.0)),
    },
    simplify: |args| args[0].is_scalar().then(|| args[0].clone()),
    ..Atom::BLANK
};
