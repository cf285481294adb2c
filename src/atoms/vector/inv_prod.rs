use crate::expr::{Atom, Curvature, Interval, Semantics};

/// `inv_prod`
pub static INV_PROD: Atom = Atom {
    name: "inv_prod",
    summary: "The reciprocal of the product of positive entries.",
    semantics: Semantics::Defined,
    definition: "exp(-sum(log(x)))",
    range: Interval::POSITIVE,
    curvature: Curvature::Convex,
    ..Atom::BLANK
};
