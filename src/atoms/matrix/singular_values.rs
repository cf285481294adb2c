use crate::atoms::{NORM2, spectrum};
use crate::expr::{Atom, Interval, Param, Semantics, Shape, Value};

/// `singular_values`
pub static SINGULAR_VALUES: Atom = Atom {
    name: "singular_values",
    summary: "The singular values, descending. A symmetric convex function of their sizes is convex.",
    params: &[("X", Param::Matrix)],
    range: Interval::NONNEGATIVE,
    even: true,
    homogeneous: Some(1),
    semantics: Semantics::Computed {
        shape: |args| Shape::vector(spectrum::rank_bound(&args[0])),
        value: |args| Ok(Value::vector(spectrum::svd(&args[0])?.1)),
    },
    simplify: |args| (!args[0].shape().is_matrix()).then(|| NORM2.of([&args[0]])),
    ..Atom::BLANK
};
