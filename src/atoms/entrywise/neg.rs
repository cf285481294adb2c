use crate::atoms::POS;
use crate::atoms::parts::kink;
use crate::expr::{Atom, Curvature, Expr, Interval, Monotone, Semantics};

/// `neg`
pub static NEG: Atom = Atom {
    name: "neg",
    summary: "The negative part, max(-x, 0).",
    semantics: Semantics::Entrywise(|x| (-x[0]).max(0.0)),
    definition: "piecewise(x <= 0: -x, else: 0)",
    range: Interval::NONNEGATIVE,
    curvature: Curvature::Convex,
    monotone: Monotone::Decreasing,
    homogeneous: Some(1),
    conjugate: "indicator(-1 <= y <= 0)",
    prox: "x - clip(x, -t, 0)",
    curve: Some(|_| kink(0.0, -1.0, 0.0)),
    simplify: |args| {
        (args[0].as_number().is_some() || args[0].terms().iter().all(Expr::leads_with_minus))
            .then(|| POS.of([&-&args[0]]))
    },
    derivative: "-sign(neg(x))",
    ..Atom::BLANK
};
