use crate::atoms::parts::{moved, number, same_shape};
use crate::expr::{Atom, Param, Semantics};
use crate::prox::vector::SumLargest;

/// `project_capped_simplex`
pub static PROJECT_CAPPED_SIMPLEX: Atom = Atom {
    name: "project_capped_simplex",
    summary: "The nearest vector between 0 and 1 that sums to k.",
    params: &[("x", Param::Any), ("k", Param::Scalar)],
    semantics: Semantics::Computed {
        shape: same_shape,
        value: |args| {
            args[0].zip(&moved(&args[0], &SumLargest(number(&args[1])), 1.0)?, |x, prox| (x - prox).clamp(0.0, 1.0))
        },
    },
    ..Atom::BLANK
};
