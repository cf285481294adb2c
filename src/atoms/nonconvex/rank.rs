use crate::expr::{Atom, Param, Semantics};

/// `rank`
pub static RANK: Atom = Atom {
    name: "rank",
    summary: "The number of nonzero singular values.",
    params: &[("X", Param::Matrix)],
    semantics: Semantics::Defined,
    definition: "norm0(singular_values(X))",
    ..Atom::BLANK
};
