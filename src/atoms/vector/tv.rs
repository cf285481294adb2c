use crate::expr::{Atom, Semantics, Shape, Dim, Lambda, Over, build};
use crate::atoms::parts::{as_column};
use crate::atoms::{ABS, NORM2};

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
    let shifted = |down: i64, across: i64| build::slice(of, &down.into(), &across.into(), &inner);
    let step = |down, across| build::reshape(&(shifted(down, across) - shifted(0, 0)), &Shape::vector(Dim::of(inner.count())));
    let steps = build::stack(vec![vec![step(0, 1), step(1, 0)]]);
    Ok(build::total(&Lambda::on(&steps, Over::Rows, |row| NORM2.of([row])).at(&steps)))
}),
definition: "norm1(diff(x))",

..Atom::BLANK
};

