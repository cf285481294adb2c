use crate::atoms::parts::{descending, whole};
use crate::expr::{Atom, Curvature, Interval, Monotone, Param, Semantics};
use crate::prox::vector::SortedL1;

/// `sorted_l1`
pub static SORTED_L1: Atom = Atom {
    name: "sorted_l1",
    summary: "The sorted l1 norm: the largest weight goes with the largest absolute entry.",
    params: &[("x", Param::Vector), ("w", Param::Like)],
    requires: "w >= 0",
    semantics: Semantics::Numeric(|others, (rows, _)| whole(SortedL1(descending(&others[0], rows)))),
    range: Interval::NONNEGATIVE,
    curvature: Curvature::Convex,
    monotone: Monotone::Absolute,
    even: true,
    homogeneous: Some(1),
    symmetric: true,
    conjugate: "indicator(sorted_l1_dual(y, w) <= 1)",
    prox: "sorted_threshold(x, t*w)",
    ..Atom::BLANK
};
