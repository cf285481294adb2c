//! Functions of an affine argument.

use crate::atoms::{INV, LOG_SUM_EXP, MAX, PINV, bound_variable, spectrum};
use crate::calculus::{Calculus, Conjugate, structure};
use crate::expr::affine::{constant_part, linear_part, matrix_of};
use crate::expr::build::{self, dot, matmul, total, transpose};
use crate::expr::{
    Assumption, Constraint, Dim, Evaluator, Expr, Extremum, Goal, Lambda, Linear, Relation, Shape, Structure, entrywise,
};

/// `f` as `function(arg)` for one affine `arg` other than `x` itself.
fn outer(f: &Expr, x: &Expr) -> Option<(Lambda, Expr)> {
    entrywise::as_whole_function(f).filter(|(_, arg)| arg != x)
}

/// `h*(dual) - b'*dual` for `h(... + b)`, where `dual` is an expression in `y`.
fn at(calculus: &Calculus<'_>, function: &Lambda, arg: &Expr, name: &str, dual: &Expr) -> Option<Conjugate> {
    let formal = Expr::variable_like(name, arg);
    let plain = calculus.by_rules(&function.body, &function.formal, &formal)?.map(|part| part.replace(&formal, dual));
    Some(Conjugate { finite: &plain.finite - dot(&constant_part(arg), &dual.broadcast(arg.shape())), ..plain })
}

/// The rank of a matrix that has a value.
fn rank(matrix: &Expr) -> Option<usize> {
    Some(spectrum::svd(&Evaluator::new().value(matrix).ok()?).ok()?.1.iter().filter(|value| **value > 0.0).count())
}

/// A shift, a scaling of each entry, a transpose, or an invertible matrix.
pub(super) fn invertible(calculus: &Calculus<'_>, f: &Expr, x: &Expr, y: &Expr) -> Option<Conjugate> {
    let (function, arg) = outer(f, x)?;
    let line = linear_part(&arg);
    let (rule, reason, dual) = match entrywise::relate(&line, x).filter(|_| arg.shape() == x.shape()) {
        Some((slope, _)) if slope.is_one() => ("shift", "The conjugate of `h(x + b)` is `h*(y) - b'*y`.", y.clone()),
        Some((slope, _)) if calculus.facts.holds(&slope, Relation::NotEqual) || calculus.facts.has_no_zero(&slope) => {
            ("scaled argument", "For `a != 0`, the conjugate of `h(a*x + b)` is `h*(y/a) - b'*y/a`.", y / slope)
        }
        _ if line == transpose(x) || line.operand_of(&Linear::Reshape) == Some(x) => {
            let dual = if line == transpose(x) { transpose(y) } else { build::reshape(y, arg.shape()) };
            ("rearrangement", "Rearranging the entries of `x` rearranges those of `y` alike.", dual)
        }
        _ => {
            let matrix = matrix_of(&arg, x).filter(|matrix| matrix.shape().is_square())?;
            match rank(&matrix) {
                Some(rank) if Some(rank) == matrix.shape().rows.value() => {
                    calculus.facts.record(Assumption::Property(matrix.clone(), "is invertible"))
                }
                None if matrix.is_symmetric() && calculus.facts.definiteness(&matrix) == Structure::Pd => {}
                _ => return None,
            }
            let reason = "For an invertible `A`, the conjugate of `h(A*x + b)` is `h*(u) - b'*u` at `u = inv(A)'*y`.";
            ("linear map", reason, matmul([transpose(&INV.of([&matrix])), y.clone()]))
        }
    };
    // The entries of a symmetric variable's function stay symmetric only under a symmetric argument.
    (!x.shape().is_matrix() || x.is_symmetric() == arg.is_symmetric()).then_some(())?;
    Some(calculus.found(rule, reason, f, x, y, at(calculus, &function, &arg, y.name(), &dual)?))
}

/// Any matrix: `y` must be in the range of its transpose.
pub(super) fn any_matrix(calculus: &Calculus<'_>, f: &Expr, x: &Expr, y: &Expr) -> Option<Conjugate> {
    let (function, arg) = outer(f, x)?;
    let in_range = |dual: &Expr| Constraint::new(crate::expr::affine::coefficient(&arg, dual, x), Relation::Equal, y);
    if let Some((dual, range)) = only_preimage(calculus, &function, &arg, x, y) {
        let mut result = at(calculus, &function, &arg, y.name(), &dual)?;
        result.domain.push(range.unwrap_or_else(|| in_range(&dual)));
        let reason = "The conjugate of `h(A*x + b)` is `h*(u) - b'*u` at the `u` with `A'*u == y`, and infinite if there is none.";
        return Some(calculus.found("linear map", reason, f, x, y, result));
    }
    // With no qualification, the infimum below need not be closed.
    let is_polyhedron =
        function.body.as_set().is_some_and(|set| set.iter().all(|one| one.is_affine() && !one.is_semidefinite()));
    let is_regular = is_polyhedron || structure::is_finite_everywhere(&function.body);
    (is_regular && structure::is_plainly_convex(&function.body, calculus.facts)).then_some(())?;
    let dual = bound_variable(&arg, &[f, y]);
    let Conjugate { finite, mut domain } = calculus.tidied(&at(calculus, &function, &arg, dual.name(), &dual)?);
    domain.insert(0, in_range(&dual));
    let least =
        build::extremum(Extremum { goal: Goal::Infimum, body: finite, variables: vec![dual], constraints: domain });
    let reason =
        "For `h` finite or polyhedral, the conjugate of `h(A*x + b)` is the least `h*(u) - b'*u` with `A'*u == y`.";
    Some(calculus.found("linear map", reason, f, x, y, Conjugate::of(&least)))
}

/// The `u` with `A'*u == y`, if there is at most one that matters, and the range condition if it has a plainer form.
fn only_preimage(
    calculus: &Calculus<'_>,
    function: &Lambda,
    arg: &Expr,
    x: &Expr,
    y: &Expr,
) -> Option<(Expr, Option<Constraint>)> {
    let line = linear_part(arg);
    if line == build::diff(x) && x.shape().is_column() {
        let head =
            build::slice(&build::cumsum(y), &0.into(), &0.into(), &Shape::vector(Dim::of(x.shape().rows.expr() - 1)));
        return Some((-head, Some(Constraint::new(total(y), Relation::Equal, 0))));
    }
    // The conjugates of these are finite only where the entries sum to 1, which gives the one entry that `y` does not.
    let sums_to_one = [&LOG_SUM_EXP, &MAX].iter().any(|atom| function.body == atom.of([&function.formal]));
    let rest = || -total(y) + 1;
    for (padded, dual) in [([0.into(), x.clone()], [rest(), y.clone()]), ([x.clone(), 0.into()], [y.clone(), rest()])] {
        if sums_to_one && x.shape().is_column() && line == build::column(padded) {
            return Some((build::column(dual), Some(Constraint::new(0, Relation::Equal, 0))));
        }
    }
    if arg.is_scalar() {
        let normal = crate::expr::affine::coefficient(arg, &1.into(), x);
        let square = total(&normal.pow(2));
        if !calculus.facts.knows(&square, Relation::Greater) {
            Evaluator::new().value(&square).is_err().then_some(())?;
        }
        if normal.any(&mut |part| part.as_symbol().is_some()) && normal.uniform().is_none() {
            calculus.facts.record(Assumption::Property(normal.clone(), "is not zero"));
        }
        return Some((dot(&normal, y) / square, None));
    }
    let matrix = matrix_of(arg, x)?;
    let inverse = PINV.of([&matrix]);
    if rank(&matrix).is_some() && rank(&matrix) == matrix.shape().rows.value() {
        calculus.facts.record(Assumption::Property(matrix.clone(), "has independent rows"));
    } else {
        // On a set of equations that has a solution, every preimage gives the same value.
        let [equation] = function.body.as_set().filter(|_| function.body.terms().len() == 1)? else { return None };
        let (_, offset) = entrywise::relate(&equation.excess(), &function.formal)
            .filter(|(slope, _)| equation.relation == Relation::Equal && slope.is_one())?;
        let target = (offset + constant_part(arg)).broadcast(arg.shape());
        let solvable =
            Constraint::new(matmul([matrix.clone(), inverse.clone(), target.clone()]), Relation::Equal, target);
        (Evaluator::new().admits(&solvable) != Ok(false)).then_some(())?;
        calculus.facts.record(Assumption::Property(matrix, "makes the equations solvable"));
    }
    Some((matmul([transpose(&inverse), y.clone()]), None))
}
