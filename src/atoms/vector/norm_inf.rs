use crate::atoms::ABS;
use crate::atoms::parts::whole;
use crate::expr::{Atom, Curvature, Interval, Monotone, Semantics};
use crate::prox::vector::NormInf;

/// `norm_inf`
pub static NORM_INF: Atom = Atom {
    name: "norm_inf",
    summary: "The largest absolute entry.",
    semantics: Semantics::Numeric(|_, _| whole(NormInf)),
    definition: "max(abs(x))",
    range: Interval::NONNEGATIVE,
    curvature: Curvature::Convex,
    monotone: Monotone::Absolute,
    even: true,
    homogeneous: Some(1),
    symmetric: true,
    conjugate: "indicator(norm1(y) <= 1)",
    prox: "x - project_l1_ball(x, t)",
    simplify: |args| args[0].is_scalar().then(|| ABS.of([&args[0]])),
    ..Atom::BLANK
};
