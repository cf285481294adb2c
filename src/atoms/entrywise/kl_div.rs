use crate::expr::{Atom, Param};

/// `kl_div`
pub static KL_DIV: Atom = Atom {
    name: "kl_div",
    summary: "The Kullback-Leibler divergence: x*log(x/z) - x + z.",
    params: &[("x", Param::Any), ("z", Param::Like)],
    definition: "rel_entr(x, z) - x + z",
    ..Atom::BLANK
};
