use crate::atoms::{ABS, POS};
use crate::expr::{Atom, Curvature, Monotone, Param, Semantics};

/// `maximum`
pub static MAXIMUM: Atom = Atom {
    name: "maximum",
    summary: "The larger of two, entry by entry. It takes more arguments too.",
    params: &[("x", Param::Any), ("z", Param::Like)],
    semantics: Semantics::Entrywise(|a| a[0].max(a[1])),
    definition: "piecewise(x <= z: z, else: x)",
    curvature: Curvature::Convex,
    monotone: Monotone::Increasing,
    simplify: |args| match args {
        [a, b] if a == b => Some(a.clone()),
        [a, b] if *a == -b => Some(ABS.of([a])),
        [zero, other] | [other, zero] if zero.is_zero() => Some(POS.of([other])),
        [a, b] if a.is_constant() && !b.is_constant() => Some(MAXIMUM.of([b, a])),
        [a, b] => Some(if a.as_number()?.value() >= b.as_number()?.value() { a.clone() } else { b.clone() }),
        _ => None,
    },
    ..Atom::BLANK
};
