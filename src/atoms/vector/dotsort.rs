use crate::atoms::parts::{padded, whole};
use crate::expr::{Atom, Curvature, Param, Semantics};
use crate::prox::vector::DotSort;

/// `dotsort`
pub static DOTSORT: Atom = Atom {
    name: "dotsort",
    summary: "The inner product of sorted x and sorted w, with w padded by zeros.",
    params: &[("x", Param::Any), ("w", Param::Any)],
    requires: "length(w) <= length(x)",
    semantics: Semantics::Numeric(|others, (rows, cols)| whole(DotSort(padded(&others[0], rows * cols)))),
    curvature: Curvature::Convex,
    homogeneous: Some(1),
    symmetric: true,
    conjugate: "indicator(majorization_gap(y, w) <= 0, sum(y) == sum(w))",
    ..Atom::BLANK
};
