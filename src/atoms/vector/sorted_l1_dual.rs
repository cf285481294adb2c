use crate::atoms::parts::{descending, whole};
use crate::expr::{Atom, Curvature, Interval, Monotone, Param, Semantics};
use crate::prox::vector::SortedL1Dual;

/// `sorted_l1_dual`
pub static SORTED_L1_DUAL: Atom = Atom {
    name: "sorted_l1_dual",
    summary: "The dual of the sorted l1 norm: the largest ratio of a partial sum of sorted sizes to that of the weights.",
    params: &[("x", Param::Vector), ("w", Param::Like)],
    requires: "w >= 0",
    semantics: Semantics::Numeric(|others, (rows, _)| whole(SortedL1Dual(descending(&others[0], rows)))),
    range: Interval::NONNEGATIVE,
    curvature: Curvature::Convex,
    monotone: Monotone::Absolute,
    even: true,
    homogeneous: Some(1),
    symmetric: true,
    conjugate: "indicator(sorted_l1(y, w) <= 1)",
    ..Atom::BLANK
};
