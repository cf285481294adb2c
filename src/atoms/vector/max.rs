use crate::atoms::parts::whole;
use crate::atoms::{ABS, NORM_INF};
use crate::expr::{Atom, Curvature, Monotone, Semantics};
use crate::prox::vector::Max;

/// `max`
pub static MAX: Atom = Atom {
    name: "max",
    summary: "The largest entry. With several arguments it is `maximum`.",
    semantics: Semantics::Numeric(|_, _| whole(Max)),
    curvature: Curvature::Convex,
    monotone: Monotone::Increasing,
    homogeneous: Some(1),
    symmetric: true,
    conjugate: "indicator(y >= 0, sum(y) == 1)",
    prox: "x - project_simplex(x, t)",
    simplify: |args| args[0].uniform().or_else(|| Some(NORM_INF.of([&args[0].args_of(&ABS)?[0]]))),
    ..Atom::BLANK
};
