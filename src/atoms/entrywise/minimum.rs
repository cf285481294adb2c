use crate::atoms::NEG;
use crate::expr::{Atom, Curvature, Monotone, Param, Semantics};

/// `minimum`
pub static MINIMUM: Atom = Atom {
    name: "minimum",
    summary: "The smaller of two, entry by entry. It takes more arguments too.",
    params: &[("x", Param::Any), ("z", Param::Like)],
    semantics: Semantics::Entrywise(|a| a[0].min(a[1])),
    definition: "piecewise(x <= z: x, else: z)",
    curvature: Curvature::Concave,
    monotone: Monotone::Increasing,
    simplify: |args| match args {
        [a, b] if a == b => Some(a.clone()),
        [zero, other] | [other, zero] if zero.is_zero() => Some(-NEG.of([other])),
        [a, b] if a.is_constant() && !b.is_constant() => Some(MINIMUM.of([b, a])),
        [a, b] => Some(if a.as_number()?.value() <= b.as_number()?.value() { a.clone() } else { b.clone() }),
        _ => None,
    },
    ..Atom::BLANK
};
