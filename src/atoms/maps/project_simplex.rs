use crate::atoms::parts::{moved, number, same_shape};
use crate::expr::{Atom, Param, Semantics};
use crate::prox::vector::Max;

/// `project_simplex`
pub static PROJECT_SIMPLEX: Atom = Atom {
    name: "project_simplex",
    summary: "The nearest nonnegative vector that sums to r.",
    params: &[("x", Param::Any), ("r", Param::Scalar)],
    defaults: &[1],
    semantics: Semantics::Computed {
        shape: same_shape,
        value: |args| args[0].zip(&moved(&args[0], &Max, number(&args[1]))?, |x, prox| (x - prox).max(0.0)),
    },
    ..Atom::BLANK
};
