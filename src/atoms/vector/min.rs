use crate::expr::{Atom, Curvature, Semantics};

/// `min`
pub static MIN: Atom = Atom {
    name: "min",
    summary: "The smallest entry. With several arguments it is `minimum`.",
    semantics: Semantics::Defined,
    definition: "-max(-x)",
    curvature: Curvature::Concave,
    ..Atom::BLANK
};
