use crate::expr::{Atom, Param};

/// `pinball`
pub static PINBALL: Atom = Atom {
    name: "pinball",
    summary: "The loss of quantile regression at level tau.",
    params: &[("x", Param::Any), ("tau", Param::Scalar)],
    requires: "0 <= tau <= 1",
    definition: "maximum(tau*x, (tau - 1)*x)",
    ..Atom::BLANK
};
