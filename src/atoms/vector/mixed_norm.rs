use super::norm;
use super::row_norms::row_norms;
use crate::expr::{Atom, Evaluator, Param, Semantics, build};

/// `mixed_norm`
pub static MIXED_NORM: Atom = Atom {
    name: "mixed_norm",
    summary: "The q-norm of the p-norms of the rows.",
    params: &[("X", Param::Matrix), ("p", Param::Scalar), ("q", Param::Scalar)],
    defaults: &[2, 1],
    requires: "p >= 1, q >= 1",
    semantics: Semantics::Built(|args| {
        let rows = row_norms(&args[0], &args[1])?;
        match Evaluator::new().scalar(&args[2]) {
            Ok(1.0) => Ok(build::total(&rows)),
            _ => norm::norm(&rows, &args[2]),
        }
    }),
    definition: "norm(row_norms(X, p), q)",
    ..Atom::BLANK
};
