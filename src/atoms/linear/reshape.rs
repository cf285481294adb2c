use crate::expr::{Atom, Dim, Param, Semantics, Shape, build};

/// `reshape`
pub static RESHAPE: Atom = Atom {
    name: "reshape",
    summary: "The same entries, by columns, as an m by n matrix.",
    params: &[("x", Param::Any), ("m", Param::Scalar), ("n", Param::Scalar)],
    semantics: Semantics::Built(|args| {
        let shape = Shape::new(Dim::checked(&args[1])?, Dim::checked(&args[2])?);
        let fits = Dim::of(shape.count()) == Dim::of(args[0].shape().count());
        if fits {
            Ok(build::reshape(&args[0], &shape))
        } else {
            Err(format!("{} cannot be reshaped to {shape}", args[0].shape()))
        }
    }),
    ..Atom::BLANK
};
