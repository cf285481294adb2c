use crate::expr::{Atom, Curvature, Interval, Semantics};

/// `ptp`
pub static PTP: Atom = Atom {
    name: "ptp",
    summary: "The largest entry less the smallest.",
    semantics: Semantics::Defined,
    definition: "max(x) - min(x)",
    range: Interval::NONNEGATIVE,
    curvature: Curvature::Convex,
    conjugate: "indicator(sum(y) == 0, norm1(y) <= 2)",
    ..Atom::BLANK
};
