use crate::atoms::parts::{moved, number, same_shape};
use crate::expr::{Atom, Param, Semantics};
use crate::prox::vector::TotalVariation;

/// `tv_denoise`
pub static TV_DENOISE: Atom = Atom {
    name: "tv_denoise",
    summary: "The prox of k times the total variation of a vector.",
    params: &[("x", Param::Vector), ("k", Param::Scalar)],
    semantics: Semantics::Computed {
        shape: same_shape,
        value: |args| moved(&args[0], &TotalVariation, number(&args[1])),
    },
    ..Atom::BLANK
};
