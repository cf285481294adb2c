use super::norm;
use crate::expr::{Atom, Evaluator, Expr, Lambda, Over, Param, Semantics, Shape, build};

/// `mixed_norm`
pub static MIXED_NORM: Atom = Atom {
    name: "mixed_norm",
    summary: "The q-norm of the p-norms of the rows.",
    params: &[("X", Param::Matrix), ("p", Param::Scalar), ("q", Param::Scalar)],
    defaults: &[2, 1],
    requires: "p >= 1, q >= 1",
    semantics: Semantics::Built(|args| {
        let row = Expr::variable("z", Shape::vector(args[0].shape().cols.clone()));
        let rows = Lambda::new(&row, norm::norm(&row, &args[1])?, Over::Rows).at(&args[0]);
        match Evaluator::new().scalar(&args[2]) {
            Ok(1.0) => Ok(build::total(&rows)),
            _ => norm::norm(&rows, &args[2]),
        }
    }),
    definition: "norm(the norm(X[i, :], p) for each i, q)",
    ..Atom::BLANK
};
