use crate::expr::{Atom, Curvature, Interval, Semantics};
use crate::prox::Curve;

/// `entr`
pub static ENTR: Atom = Atom {
    name: "entr",
    summary: "Entropy: -x*log(x), and 0 at 0.",
    semantics: Semantics::Entrywise(|x| match x[0] {
        0.0 => 0.0,
        ..0.0 => f64::NEG_INFINITY,
        x => -x * x.ln(),
    }),
    definition: "-x*log(x)",
    domain: Interval::NONNEGATIVE,
    curvature: Curvature::Concave,
    derivative: "-log(x) - 1",
    conjugate: "exp(y - 1)",
    prox: "t*lambert_w(exp(x/t - 1)/t)",
    curve: Some(|_| Curve::Entropy),
    simplify: |args| (args[0].is_zero() || args[0].is_one()).then(|| 0.into()),
    ..Atom::BLANK
};
