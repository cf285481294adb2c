//! Prox maps of functions of an affine argument, of a norm, of a spectrum, and of envelopes.

use crate::atoms::{MINIMUM, NEG, NORM2, POS};
use crate::calculus::Calculus;
use crate::calculus::conjugate::convolved;
use crate::calculus::orthant::OneSided;
use crate::calculus::spectral::Spectral;
use crate::calculus::structure::{self, Radial};
use crate::expr::affine::{coefficient, matrix_of};
use crate::expr::build::{self, matmul, total, transpose};
use crate::expr::rows::{self, Sweep};
use crate::expr::{
    Applied, Assumption, Constraint, Evaluator, Expr, Linear, Node, Over, Relation, Role, Shape, Symbol, entrywise,
};

pub(super) fn scaled_argument(calculus: &Calculus<'_>, f: &Expr, x: &Expr, step: &Expr) -> Option<Expr> {
    let (function, arg) = entrywise::as_whole_function(f).filter(|(_, arg)| arg != x && arg.shape() == x.shape())?;
    let (slope, offset) =
        entrywise::relate(&arg, x).filter(|_| !x.shape().is_matrix() || x.is_symmetric() == arg.is_symmetric())?;
    (calculus.facts.holds(&slope, Relation::NotEqual) || calculus.facts.has_no_zero(&slope)).then_some(())?;
    let step = step * slope.pow(2);
    let inner = match slope.is_scalar() {
        true => calculus.prox_by_rules(&function.body, &function.formal, &step)?.replace(&function.formal, &arg),
        false => {
            let entry = structure::separable(&function.body, &function.formal)?;
            calculus.prox_of_entry(&entry, &step)?.replace(&entry.formal, &arg)
        }
    };
    let reason = "The prox of `h(a*x + b)` with step `t` is `(p - b)/a`, where `p` is that of `h` with step `a^2*t` at `a*x + b`.";
    Some(calculus.moved(
        if slope.is_one() { "shift" } else { "scaled argument" },
        reason,
        f,
        x,
        (inner - offset) / slope,
    ))
}

/// An argument `A*x + b` whose matrix has orthogonal rows of one length, as a single row has.
pub(super) fn tight_frame(calculus: &Calculus<'_>, f: &Expr, x: &Expr, step: &Expr) -> Option<Expr> {
    let (function, arg) = entrywise::as_whole_function(f).filter(|(_, arg)| arg != x)?;
    let square = if arg.is_scalar() {
        total(&coefficient(&arg, &1.into(), x).pow(2))
    } else {
        let matrix = matrix_of(&arg, x)?;
        let gram = matmul([matrix.clone(), transpose(&matrix)]);
        let square = total(&matrix.pow(2)) / matrix.shape().rows.expr();
        let is_tight = Constraint::new(&gram, Relation::Equal, &square * build::identity(&gram.shape().rows));
        (Evaluator::new().admits(&is_tight) == Ok(true))
            .then(|| calculus.facts.record(Assumption::Property(matrix, "has orthogonal rows of one length")))?;
        square
    };
    (calculus.facts.knows(&square, Relation::Greater) || Evaluator::new().value(&square).is_err()).then_some(())?;
    let inner =
        calculus.prox_by_rules(&function.body, &function.formal, &(step * &square))?.replace(&function.formal, &arg);
    let reason = "If `A*A' = c*I`, the prox of `h(A*x + b)` is `x + A'*(p - A*x - b)/c`, where `p` is that of `h` with step `c*t` at `A*x + b`.";
    Some(calculus.moved("linear map", reason, f, x, x + coefficient(&arg, &(inner - &arg), x) / square))
}

pub(super) fn radial(calculus: &Calculus<'_>, f: &Expr, x: &Expr, step: &Expr) -> Option<Expr> {
    let Radial { function, norm } =
        structure::radial(f, x, calculus.facts).filter(|radial| radial.norm == NORM2.of([x]))?;
    let ball = function
        .body
        .as_set()
        .and_then(|set| structure::interval(set, &function.formal))
        .filter(|_| function.body.terms().len() == 1);
    let factor = match ball {
        Some((_, Some(radius))) => MINIMUM.of([&(radius / &norm), &1.into()]),
        _ => calculus.prox_of_entry(&function, step)?.replace(&function.formal, &norm) / &norm,
    };
    let reason = "The prox of an even function of `||x||_2` keeps the direction of `x`, and applies that function's prox to its length.";
    Some(calculus.moved("function of a norm", reason, f, x, factor * x))
}

pub(super) fn spectral(calculus: &Calculus<'_>, f: &Expr, x: &Expr, step: &Expr) -> Option<Expr> {
    let spectral = Spectral::of(f).filter(|spectral| spectral.matrix == *x)?;
    let inner = calculus.prox_by_rules(&spectral.function, &spectral.values, step)?;
    let reason = format!(
        "The prox of a symmetric function of `{}(X)` applies that function's prox to them, and keeps the vectors.",
        spectral.spectrum.name
    );
    Some(calculus.moved(
        "function of a spectrum",
        reason,
        f,
        x,
        spectral.rebuilt(x, &spectral.at(&inner, &spectral.values, x)),
    ))
}

pub(super) fn by_rows(calculus: &Calculus<'_>, f: &Expr, x: &Expr, step: &Expr) -> Option<Expr> {
    let Node::Apply(Applied { function, arg, scale: None }) = f.operand_of(&Linear::Total)?.node() else { return None };
    (function.over == Over::Rows && arg == x).then_some(())?;
    let index = Expr::from(Symbol::new("i", Role::Size, Shape::SCALAR));
    let row = calculus
        .prox_by_rules(&function.body, &function.formal, step)?
        .replace(&function.formal, &rows::row_of(x, &index));
    let all = rows::stack_over(&row, &Sweep { index: &index, first: &1.into(), count: &x.shape().rows })
        .filter(|all| !rows::is_unwritable(all))?;
    Some(calculus.moved("separable sum", "The prox of a sum over rows acts on each row alone.", f, x, all))
}

/// A Moreau envelope, or the distance to a convex set.
pub(super) fn smoothed(calculus: &Calculus<'_>, f: &Expr, x: &Expr, step: &Expr) -> Option<Expr> {
    let (function, kernel) =
        convolved(f, x).filter(|(function, _)| structure::is_plainly_convex(function, calculus.facts))?;
    let (weight, kernel) = kernel.split_constant();
    if kernel == total(&x.pow(2)) && calculus.facts.is_positive(&weight) {
        let longer = step + (weight * 2).pow(-1);
        let towards = calculus.prox_by_rules(&function, x, &longer)? - x;
        let reason = "The prox of the envelope of `h` with parameter `mu` goes `t/(t + mu)` of the way to that of `h` with step `t + mu`.";
        return Some(calculus.moved("Moreau envelope", reason, f, x, x + step / longer * towards));
    }
    (kernel == NORM2.of([x]) && weight.is_one() && function.as_set().is_some() && function.terms().len() == 1)
        .then_some(())?;
    let towards = calculus.prox_by_rules(&function, x, step)? - x;
    let share = MINIMUM.of([&(step / NORM2.of([&towards])), &1.into()]);
    Some(calculus.moved(
        "distance to a set",
        "The prox of a distance moves `t` towards the nearest point of the set, and stops there.",
        f,
        x,
        x + share * towards,
    ))
}

pub(super) fn one_sided(calculus: &Calculus<'_>, f: &Expr, x: &Expr, step: &Expr) -> Option<Expr> {
    let (function, kept) = match calculus.one_sided(f, x)? {
        OneSided::Restricted(function) => (function, 0.into()),
        OneSided::OfPositivePart(function) => (function, -NEG.of([x])),
    };
    let result = calculus.prox_by_rules(&function, x, step)?.replace(x, &POS.of([x])) + kept;
    let reason =
        "If `h` grows with each `abs(x[i])`, its prox keeps signs and zeros, so it acts on the positive part alone.";
    Some(calculus.moved("positive part", reason, f, x, result))
}
