use crate::atoms::parts::as_column;
use crate::expr::{Atom, Param, Semantics, build};

/// `dot`
pub static DOT: Atom = Atom {
    name: "dot",
    summary: "The sum of the products of matching entries.",
    params: &[("x", Param::Any), ("z", Param::Any)],
    semantics: Semantics::Built(|args| {
        let (a, b) = (as_column(&args[0]), as_column(&args[1]));
        a.shape()
            .joined(b.shape())
            .map(|_| build::dot(&a, &b))
            .ok_or_else(|| format!("`dot` is given {} and {}", a.shape(), b.shape()))
    }),
    ..Atom::BLANK
};
