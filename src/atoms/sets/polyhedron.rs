use crate::expr::{Atom, Param};

/// `polyhedron`
pub static POLYHEDRON: Atom = Atom {
    name: "polyhedron",
    summary: "The indicator of A*x <= b.",
    params: &[("x", Param::Vector), ("A", Param::Matrix), ("b", Param::Vector)],
    definition: "indicator(A*x <= b)",
    ..Atom::BLANK
};
