use crate::expr::{Atom, Dim, Param, Semantics, Shape, build};

/// `vec`
pub static VEC: Atom = Atom {
    name: "vec",
    summary: "The columns, one above another.",
    params: &[("X", Param::Any)],
    semantics: Semantics::Built(|args| Ok(build::reshape(&args[0], &Shape::vector(Dim::of(args[0].shape().count()))))),
    ..Atom::BLANK
};
