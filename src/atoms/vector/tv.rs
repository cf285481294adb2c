use crate::atoms::parts::as_column;
use crate::atoms::{ABS, NORM2};
use crate::expr::{Atom, Dim, Expr, Lambda, Over, Semantics, Shape, build};

/// `tv`
pub static TV: Atom = Atom {
    name: "tv",
    summary: "Total variation: of a vector, and of a matrix with the Euclidean norm of both differences at each place.",
    semantics: Semantics::Built(|args| {
        let of = &args[0];
        if !of.shape().is_matrix() {
            return Ok(build::total(&ABS.of([&build::diff(&as_column(of))])));
        }
        let inner = Shape::new(Dim::of(of.shape().rows.expr() - 1), Dim::of(of.shape().cols.expr() - 1));
        let corner = |steps: Expr| build::slice(&steps, &0.into(), &0.into(), &inner);
        let across = build::transpose(&build::diff(&build::transpose(of)));
        let flat = |steps| build::reshape(&corner(steps), &Shape::vector(Dim::of(inner.count())));
        let steps = build::stack(vec![vec![flat(across), flat(build::diff(of))]]);
        Ok(build::total(&Lambda::on(&steps, Over::Rows, |row| NORM2.of([row])).at(&steps)))
    }),
    definition: "norm1(diff(x))",
    ..Atom::BLANK
};
