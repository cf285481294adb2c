use crate::expr::{Atom, Curvature, Interval, Semantics};

/// `std`
pub static STD: Atom = Atom {
    name: "std",
    summary: "The standard deviation of the entries, dividing by their count.",
    semantics: Semantics::Defined,
    definition: "norm2(x - mean(x))/sqrt(length(x))",
    range: Interval::NONNEGATIVE,
    curvature: Curvature::Convex,
    conjugate: "indicator(sum(y) == 0, norm2(y) <= 1/sqrt(length(y)))",
    prox: "mean(x) + pos(1 - t/(length(x)*std(x)))*(x - mean(x))",
    ..Atom::BLANK
};
