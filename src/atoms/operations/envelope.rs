use super::inf_conv;
use crate::expr::{Atom, Param, Semantics, build};

/// `envelope`
pub static ENVELOPE: Atom = Atom {
    name: "envelope",
    summary: "The Moreau envelope of a function of one variable x: the least f(u) + ||x - u||^2/(2*mu).",
    params: &[("f", Param::Scalar), ("mu", Param::Scalar)],
    defaults: &[1],
    requires: "mu > 0",
    semantics: Semantics::Built(|args| inf_conv::convolve(&args[0], &|x| build::total(&x.pow(2)) / &args[1] / 2)),
    ..Atom::BLANK
};
