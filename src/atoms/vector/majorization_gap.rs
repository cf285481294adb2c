use crate::atoms::parts::{padded, whole};
use crate::expr::{Atom, Curvature, Monotone, Param, Semantics};
use crate::prox::vector::MajorizationGap;

/// `majorization_gap`
pub static MAJORIZATION_GAP: Atom = Atom {
    name: "majorization_gap",
    summary: "The most by which the sum of the k largest entries of x exceeds that of w, over all k.",
    params: &[("x", Param::Any), ("w", Param::Any)],
    requires: "length(w) <= length(x)",
    semantics: Semantics::Numeric(|others, (rows, cols)| whole(MajorizationGap(padded(&others[0], rows * cols)))),
    curvature: Curvature::Convex,
    monotone: Monotone::Increasing,
    symmetric: true,
    definition: "max(sum_largest(x, k) - dotsort(w, ones(k)) for k in 1:length(x))",
    ..Atom::BLANK
};
