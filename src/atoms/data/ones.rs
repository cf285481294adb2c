use crate::expr::{Atom, Dim, Expr, Param, Semantics, Shape};

/// `ones`
pub static ONES: Atom = Atom {
    name: "ones",
    summary: "A vector or matrix of ones.",
    params: &[("m", Param::Scalar), ("n", Param::Scalar)],
    defaults: &[1],
    semantics: Semantics::Built(|args| Ok(Expr::ones(&Shape::new(Dim::checked(&args[0])?, Dim::checked(&args[1])?)))),
    ..Atom::BLANK
};
