use crate::expr::Atom;

/// `squared_hinge`
pub static SQUARED_HINGE: Atom =
    Atom { name: "squared_hinge", summary: "The square of the hinge loss.", definition: "hinge(x).^2", ..Atom::BLANK };
