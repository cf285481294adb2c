use crate::expr::{Atom, Dim, Expr, Param, Semantics, Shape};

/// `zeros`
pub static ZEROS: Atom = Atom {
    name: "zeros",
    summary: "A vector or matrix of zeros.",
    params: &[("m", Param::Scalar), ("n", Param::Scalar)],
    defaults: &[1],
    semantics: Semantics::Built(|args| Ok(Expr::zeros(&Shape::new(Dim::checked(&args[0])?, Dim::checked(&args[1])?)))),
    ..Atom::BLANK
};
