use crate::atoms::parts::{kink, number, whole};
use crate::atoms::{ABS, NORM_INF, NORM2};
use crate::expr::{Atom, Curvature, Interval, Monotone, Number, Param, Semantics, build};
use crate::prox::Base;
use crate::prox::vector::{Norm2, NormInf, NormP};

/// `norm_p`
pub static NORM_P: Atom = Atom {
    name: "norm_p",
    summary: "The p-norm of all the entries, for p >= 1.",
    params: &[("x", Param::Any), ("p", Param::Scalar)],
    requires: "p >= 1",
    semantics: Semantics::Numeric(|others, _| match number(&others[0]) {
        ..=1.0 => Base::Curve(kink(0.0, -1.0, 1.0)),
        2.0 => whole(Norm2),
        f64::INFINITY => whole(NormInf),
        p => whole(NormP(p)),
    }),
    definition: "sum(abs(x).^p)^(1/p)",
    range: Interval::NONNEGATIVE,
    curvature: Curvature::Convex,
    monotone: Monotone::Absolute,
    even: true,
    homogeneous: Some(1),
    symmetric: true,
    conjugate: "indicator(norm_p(y, p/(p - 1)) <= 1)",
    simplify: |args| match args[1].as_number().map(Number::value) {
        _ if args[0].is_scalar() => Some(ABS.of([&args[0]])),
        Some(1.0) => Some(build::total(&ABS.of([&args[0]]))),
        Some(2.0) => Some(NORM2.of([&args[0]])),
        Some(f64::INFINITY) => Some(NORM_INF.of([&args[0]])),
        _ => None,
    },
    raise: |args, power| (args[1] == i64::from(power).into()).then(|| build::total(&ABS.of([&args[0]]).pow(power))),
    derivative: "sign(x) .* (abs(x)/norm_p(x, p)).^(p - 1)",
    ..Atom::BLANK
};
