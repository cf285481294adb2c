use crate::expr::{Atom, Param};

/// `second_order_cone`
pub static SECOND_ORDER_CONE: Atom = Atom {
    name: "second_order_cone",
    summary: "The indicator of the vectors whose last entry is at least the norm of the others.",
    params: &[("x", Param::Vector)],
    definition: "indicator(norm2(x[1:end - 1]) <= x[end])",
    ..Atom::BLANK
};
