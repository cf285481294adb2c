use crate::expr::{Atom, Param, Semantics, Lambda, Over, build};
use crate::atoms::{ENTR};

/// `rel_entr`
pub static REL_ENTR: Atom = Atom {
name: "rel_entr",
summary: "Relative entropy: x*log(x/z), and 0 at x = 0.",
params: &[("x", Param::Any), ("z", Param::Like)],
semantics: Semantics::Built(|args| Ok(build::apply(Lambda::on(&args[0], Over::Entries, |z| -ENTR.of([z])), args[0].clone(), Some(args[1].clone())))),
definition: "x*log(x/z)",

..Atom::BLANK
};

