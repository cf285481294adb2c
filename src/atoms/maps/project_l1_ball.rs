use crate::atoms::parts::{moved, number, same_shape};
use crate::expr::{Atom, Param, Semantics};
use crate::prox::vector::NormInf;

/// `project_l1_ball`
pub static PROJECT_L1_BALL: Atom = Atom {
    name: "project_l1_ball",
    summary: "The nearest vector whose l1 norm is at most r.",
    params: &[("x", Param::Any), ("r", Param::Scalar)],
    defaults: &[1],
    semantics: Semantics::Computed {
        shape: same_shape,
        value: |args| args[0].zip(&moved(&args[0], &NormInf, number(&args[1]))?, |x, prox| x - prox),
    },
    ..Atom::BLANK
};
