use crate::expr::Atom;

/// `xexp`
pub static XEXP: Atom =
    Atom { name: "xexp", summary: "x*exp(x) on x >= 0.", definition: "piecewise(x >= 0: x .* exp(x))", ..Atom::BLANK };
