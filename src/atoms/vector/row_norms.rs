use super::norm::norm;
use crate::expr::{Atom, Expr, Lambda, Over, Param, Semantics, Shape};

/// `row_norms`
pub static ROW_NORMS: Atom = Atom {
    name: "row_norms",
    summary: "The vector of the p-norms of the rows.",
    params: &[("X", Param::Matrix), ("p", Param::Scalar)],
    defaults: &[2],
    requires: "p >= 1",
    semantics: Semantics::Built(|args| row_norms(&args[0], &args[1])),
    ..Atom::BLANK
};

pub(super) fn row_norms(matrix: &Expr, order: &Expr) -> Result<Expr, String> {
    let row = Expr::variable("z", Shape::vector(matrix.shape().cols.clone()));
    Ok(Lambda::new(&row, norm(&row, order)?, Over::Rows).at(matrix))
}
