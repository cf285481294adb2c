//! Functions of a norm, of a spectrum, and of each row.

use crate::atoms::{MAX, MAXIMUM, POS};
use crate::calculus::orthant::OneSided;
use crate::calculus::spectral::Spectral;
use crate::calculus::structure::{self, Radial};
use crate::calculus::{Calculus, Conjugate};
use crate::expr::{Applied, Constraint, Expr, Lambda, Linear, Node, Over, Relation, Shape, build};

pub(super) fn radial(calculus: &Calculus<'_>, f: &Expr, x: &Expr, y: &Expr) -> Option<Conjugate> {
    let Radial { function, norm } = structure::radial(f, x, calculus.facts)?;
    let (size, dual) = (Expr::variable("s", Shape::SCALAR), structure::dual_norm(&norm, x, y)?);
    let result = calculus.of_entry(&function, &size)?.map(|part| part.replace(&size, &dual));
    let reason = format!("For an even `h`, the conjugate of `h({norm})` is `h*` of the dual norm, `{dual}`.");
    Some(calculus.found("function of a norm", reason, f, x, y, result))
}

pub(super) fn spectral(calculus: &Calculus<'_>, f: &Expr, x: &Expr, y: &Expr) -> Option<Conjugate> {
    let spectral = Spectral::of(f).filter(|spectral| spectral.matrix == *x)?;
    let values = Expr::variable_like("v", &spectral.values);
    let inner = calculus.tidied(
        &calculus
            .by_rules(&spectral.function, &spectral.values, &values)
            .filter(|inner| inner.whole().is_closed_form())?,
    );
    let reason = format!("For a symmetric `h`, the conjugate of `h({0}(X))` is `h*({0}(Y))`.", spectral.spectrum.name);
    Some(calculus.found("function of a spectrum", reason, f, x, y, inner.map(|part| spectral.at(part, &values, y))))
}

/// A sum over the rows of a matrix, or a norm of the rows' norms.
pub(super) fn by_rows(calculus: &Calculus<'_>, f: &Expr, x: &Expr, y: &Expr) -> Option<Conjugate> {
    let mut rows = None;
    f.any(&mut |part| {
        rows = Some(part.clone())
            .filter(|part| matches!(part.node(), Node::Apply(applied) if applied.function.over == Over::Rows));
        rows.is_some()
    });
    let rows = rows?;
    let Node::Apply(Applied { function, arg, scale: None }) = rows.node() else { return None };
    let row = Expr::variable_like(y.name(), &function.formal);
    (arg == x).then_some(())?;
    if f.operand_of(&Linear::Total) == Some(&rows) {
        let unit = calculus.by_rules(&function.body, &function.formal, &row)?;
        let each = calculus.scaled(function, &unit, &row, y, &1.into());
        let result = Conjugate { finite: build::total(&each.finite.broadcast(rows.shape())), ..each };
        return Some(calculus.found(
            "separable sum",
            "The conjugate of a sum over rows is the sum of the rows' conjugates.",
            f,
            x,
            y,
            result,
        ));
    }
    let dual_rows = Lambda::new(&row, structure::dual_norm(&function.body, &function.formal, &row)?, Over::Rows).at(y);
    let (sizes, dual_sizes) = (Expr::variable_like("s", &rows), Expr::variable_like("v", &rows));
    let outer = Some(f.replace(&rows, &sizes)).filter(|outer| !outer.contains(x))?;
    structure::radial(&outer, &sizes, calculus.facts)?;
    let result = calculus.by_rules(&outer, &sizes, &dual_sizes)?.map(|part| part.replace(&dual_sizes, &dual_rows));
    Some(calculus.found(
        "mixed norm",
        "The dual of a norm of the rows' norms is the dual norm of the rows' dual norms.",
        f,
        x,
        y,
        result,
    ))
}

pub(super) fn one_sided(calculus: &Calculus<'_>, f: &Expr, x: &Expr, y: &Expr) -> Option<Conjugate> {
    let (reason, result) = match calculus.one_sided(f, x)? {
        OneSided::Restricted(function) => (
            "If `h` grows with each `abs(x[i])`, the conjugate of `h(x) + indicator(x >= 0)` is `h*(pos(y))`.",
            calculus.by_rules(&function, x, y)?.map(|part| part.replace(y, &POS.of([y]))),
        ),
        OneSided::OfPositivePart(function) => {
            let mut result = calculus.by_rules(&function, x, y)?;
            result.domain.insert(0, Constraint::new(y, Relation::GreaterEq, 0));
            ("If `h` grows with each `abs(x[i])`, the conjugate of `h(pos(x))` is `h*(y)` on `y >= 0`.", result)
        }
    };
    Some(calculus.found("positive part", reason, f, x, y, result))
}

/// The larger of two numbers is the largest entry of a vector, which may have a closed form.
pub(super) fn larger_of_two(calculus: &Calculus<'_>, f: &Expr, x: &Expr, y: &Expr) -> Option<Conjugate> {
    let pair = f.args_of(&MAXIMUM).filter(|_| !x.is_scalar())?;
    calculus.by_rules(&MAX.of([&build::column(pair.iter().cloned())]), x, y)
}
