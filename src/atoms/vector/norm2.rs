use crate::atoms::ABS;
use crate::atoms::parts::whole;
use crate::expr::{Atom, Curvature, Interval, Monotone, Semantics, build};
use crate::prox::vector::Norm2;

/// `norm2`
pub static NORM2: Atom = Atom {
    name: "norm2",
    summary: "The Euclidean norm of all the entries.",
    semantics: Semantics::Numeric(|_, _| whole(Norm2)),
    definition: "sqrt(sum_squares(x))",
    range: Interval::NONNEGATIVE,
    curvature: Curvature::Convex,
    monotone: Monotone::Absolute,
    even: true,
    homogeneous: Some(1),
    symmetric: true,
    conjugate: "indicator(norm2(y) <= 1)",
    prox: "pos(1 - t/norm2(x))*x",
    simplify: |args| args[0].is_scalar().then(|| ABS.of([&args[0]])),
    raise: |args, power| (power == 2).then(|| build::total(&args[0].pow(2))),
    derivative: "x/norm2(x)",
    ..Atom::BLANK
};
