use crate::expr::{Atom, Curvature, Interval, Semantics};

/// `variance`
pub static VARIANCE: Atom = Atom {
    name: "variance",
    summary: "The variance of the entries, dividing by their count.",
    semantics: Semantics::Defined,
    definition: "sum_squares(x - mean(x))/length(x)",
    range: Interval::NONNEGATIVE,
    curvature: Curvature::Convex,
    conjugate: "length(y)/4*sum_squares(y) + indicator(sum(y) == 0)",
    prox: "mean(x) + (x - mean(x))/(1 + 2*t/length(x))",
    ..Atom::BLANK
};
