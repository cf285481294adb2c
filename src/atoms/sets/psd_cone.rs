use crate::expr::{Atom, Param};

/// `psd_cone`
pub static PSD_CONE: Atom = Atom {
    name: "psd_cone",
    summary: "The indicator of the positive semidefinite matrices.",
    params: &[("X", Param::Symmetric)],
    definition: "indicator(X >> 0)",
    ..Atom::BLANK
};
