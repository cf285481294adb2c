use crate::atoms::parts::whole;
use crate::atoms::{ABS, NORM_INF};
use crate::expr::{Atom, Curvature, Expr, Monotone, Node, Semantics, build};
use crate::prox::vector::Max;

/// `max`
pub static MAX: Atom = Atom {
    name: "max",
    summary: "The largest entry. With several arguments it is `maximum`.",
    semantics: Semantics::Numeric(|_, _| whole(Max)),
    curvature: Curvature::Convex,
    monotone: Monotone::Increasing,
    homogeneous: Some(1),
    symmetric: true,
    conjugate: "indicator(y >= 0, sum(y) == 1)",
    prox: "x - project_simplex(x, t)",
    simplify: |args| args[0].uniform().or_else(|| Some(NORM_INF.of([&without_bars(&args[0])?]))),
    ..Atom::BLANK
};

/// The vector of which `sizes` is the absolute value, whole or block by block.
fn without_bars(sizes: &Expr) -> Option<Expr> {
    match sizes.node() {
        Node::Stack(rows) if sizes.shape().is_column() => {
            rows.iter().map(|row| without_bars(&row[0])).collect::<Option<Vec<_>>>().map(build::column)
        }
        _ => {
            let (weight, bars) = sizes.split_coefficient();
            Some(bars.args_of(&ABS).filter(|_| !weight.is_negative())?[0].scaled(weight))
        }
    }
}
