use crate::atoms::ENTR;
use crate::expr::{Atom, Lambda, Over, Param, Semantics, build};

/// `rel_entr`
pub static REL_ENTR: Atom = Atom {
    name: "rel_entr",
    summary: "Relative entropy: x*log(x/z), and 0 at x = 0.",
    params: &[("x", Param::Any), ("z", Param::Like)],
    semantics: Semantics::Built(|args| {
        Ok(build::apply(Lambda::on(&args[0], Over::Entries, |z| -ENTR.of([z])), args[0].clone(), Some(args[1].clone())))
    }),
    definition: "x*log(x/z)",
    ..Atom::BLANK
};
