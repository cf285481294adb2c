use crate::atoms::MAX;
use crate::atoms::parts::{number, whole};
use crate::expr::{Atom, Curvature, Monotone, Param, Semantics};
use crate::prox::vector::SumLargest;

/// `sum_largest`
pub static SUM_LARGEST: Atom = Atom {
    name: "sum_largest",
    summary: "The sum of the k largest entries.",
    params: &[("x", Param::Any), ("k", Param::Scalar)],
    requires: "0 < k <= length(x)",
    semantics: Semantics::Numeric(|others, _| whole(SumLargest(number(&others[0])))),
    curvature: Curvature::Convex,
    monotone: Monotone::Increasing,
    homogeneous: Some(1),
    symmetric: true,
    conjugate: "indicator(0 <= y <= 1, sum(y) == k)",
    prox: "x - t*project_capped_simplex(x/t, k)",
    simplify: |args| args[1].is_one().then(|| MAX.of([&args[0]])),
    ..Atom::BLANK
};
