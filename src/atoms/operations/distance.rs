use super::inf_conv;
use crate::atoms::NORM2;
use crate::expr::{Atom, Param, Semantics};

/// `distance`
pub static DISTANCE: Atom = Atom {
    name: "distance",
    summary: "The distance from x to a set, which is given by its indicator: distance(indicator(x >= 0)).",
    params: &[("set", Param::Scalar)],
    semantics: Semantics::Built(|args| inf_conv::convolve(&args[0], &|x| NORM2.of([x]))),
    ..Atom::BLANK
};
