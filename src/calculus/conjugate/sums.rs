//! Sums whose conjugate has a closed form.

use crate::atoms::{ABS, INV, NORM_INF, NORM2, PINV, POS, QUAD_FORM, SUM_LARGEST};
use crate::calculus::parts::{self, Component};
use crate::calculus::quadratic::{self, Quadratic};
use crate::calculus::structure::{self, homogeneity};
use crate::calculus::{Calculus, Conjugate};
use crate::expr::build::{self, dot, matmul, total};
use crate::expr::{Constraint, Expr, Lambda, Node, Over, Relation, Shape, Structure, Substitution, entrywise};

/// A longer prox, written out three times, is harder to read than the envelope that it evaluates.
const LONGEST_PROX: usize = 16;

impl Calculus<'_> {
    /// `f` with each shifted square `||a*x + b||^2` multiplied out, if it has one.
    pub(in crate::calculus) fn squares_opened(f: &Expr, x: &Expr) -> Option<Expr> {
        let opened = |term: Expr| {
            let (weight, core) = structure::summand(&term).split_constant();
            let shifted = match &core.factors().1[..] {
                [(base, 2)] if base != x && base.shape() == x.shape() => entrywise::relate(base, x),
                _ => None,
            };
            let open = |(slope, offset): (Expr, Expr)| {
                weight.clone() * (slope.pow(2) * x.pow(2) + slope * &offset * x * 2 + offset.pow(2))
            };
            shifted.map_or(term, |shifted| {
                build::add(open(shifted).terms().iter().map(|part| total(&build::expand(part).broadcast(x.shape()))))
            })
        };
        Some(build::add(f.terms().into_iter().map(opened))).filter(|opened| opened != f)
    }

    /// `f` as `weight*||x||^2 + rest`, with a positive weight and some rest.
    pub(in crate::calculus) fn with_square(&self, f: &Expr, x: &Expr) -> Option<(Expr, Expr)> {
        let square = total(&x.pow(2));
        let (squares, rest) = f.partition(|term| term.split_constant().1 == square);
        let weight = build::add(squares.terms().iter().map(|term| term.split_constant().0));
        (!rest.is_zero() && self.facts.is_positive(&weight)).then_some((weight, rest))
    }

    /// The weights of `first` and `second`, if `f` is a nonnegative combination of the two.
    pub(in crate::calculus) fn pair(&self, f: &Expr, first: &Expr, second: &Expr) -> Option<(Expr, Expr)> {
        let terms = f.terms();
        let weight = |core: &Expr| {
            terms
                .iter()
                .map(Expr::split_constant)
                .find(|(weight, own)| own == core && self.facts.is_nonnegative(weight))
        };
        (terms.len() == 2 && first != second).then(|| Some((weight(first)?.0, weight(second)?.0)))?
    }
}

/// A shifted square beside other terms is a square and a linear term.
pub(super) fn complete_square(calculus: &Calculus<'_>, f: &Expr, x: &Expr, y: &Expr) -> Option<Conjugate> {
    let opened = Calculus::squares_opened(f, x).filter(|_| f.terms().len() > 1)?;
    calculus.step("expansion", "Multiply out the shifted square.", [(&format!("h({x})"), &opened)]);
    calculus.by_rules(&opened, x, y)
}

pub(super) fn quadratic(calculus: &Calculus<'_>, f: &Expr, x: &Expr, y: &Expr) -> Option<Conjugate> {
    (x.shape().is_column() && f.terms().iter().all(quadratic::is_quadratic)).then_some(())?;
    let Quadratic { matrix, rest, .. } = Quadratic::in_variables(f, std::slice::from_ref(x))?;
    let line = structure::tilted(&rest, x);
    let shifted = y - line.slope;
    let (reason, inverse, domain) = match calculus.facts.definiteness(&matrix) {
        Structure::Pd => (
            "For `P` positive definite, the conjugate of `x'*P*x + a'*x + c` is `(y - a)'*inv(P)*(y - a)/4 - c`.",
            INV.of([&matrix]),
            None,
        ),
        Structure::Psd => {
            let inverse = PINV.of([&matrix]);
            let in_range =
                Constraint::new(matmul([matrix.clone(), inverse.clone(), shifted.clone()]), Relation::Equal, &shifted);
            let reason = "For `P` positive semidefinite, the conjugate of `x'*P*x + a'*x + c` is `(y - a)'*pinv(P)*(y - a)/4 - c` where `y - a` is in the range of `P`.";
            (reason, inverse, Some(in_range))
        }
        Structure::Symmetric => return None,
    };
    let finite = QUAD_FORM.of([&shifted, &inverse]) / 4 - line.constant;
    Some(calculus.found("quadratic", reason, f, x, y, Conjugate { finite, domain: domain.into_iter().collect() }))
}

/// The supremum is at a prox of the other terms.
pub(super) fn added_quadratic(calculus: &Calculus<'_>, f: &Expr, x: &Expr, y: &Expr) -> Option<Conjugate> {
    let (weight, rest) = calculus.with_square(f, x)?;
    let is_cone =
        |term: &Expr| term.as_set().is_some_and(|set| set.iter().all(|one| homogeneity(&one.excess()) == Some(1)));
    if rest.terms().iter().all(|term| homogeneity(term) == Some(1) || is_cone(term)) {
        let shrunk = calculus.prox_by_rules(&rest, x, &1.into())?.replace(x, y);
        let reason = "For `h` positively homogeneous, the conjugate of `h(x) + w*||x||^2` is `||p||^2/(4*w)`, where `p` is the prox of `h` at `y`.";
        return Some(calculus.found(
            "added quadratic",
            reason,
            f,
            x,
            y,
            Conjugate::of(&(total(&shrunk.pow(2)) / weight / 4)),
        ));
    }
    let step = (&weight * 2).pow(-1);
    let best = calculus.prox_by_rules(&rest, x, &step)?.replace(x, &(y * &step));
    if best.size() > LONGEST_PROX {
        let smoothed =
            crate::atoms::convolve(&calculus.by_rules(&rest, x, y)?.whole(), &|y| total(&y.pow(2)) / &weight / 4)
                .ok()?;
        let reason = "For a convex `h`, the conjugate of `h(x) + w*||x||^2` is the Moreau envelope of `h*` with parameter `2*w`.";
        let is_convex = structure::is_plainly_convex(&rest, calculus.facts);
        return is_convex.then(|| calculus.found("added quadratic", reason, f, x, y, Conjugate::of(&smoothed)));
    }
    let finite = dot(y, &best) - Conjugate::of(f).finite.replace(x, &best);
    let reason = "The supremum of `y'*x - h(x) - w*||x||^2` is at the prox of `h/(2*w)` at `y/(2*w)`.";
    Some(calculus.found("added quadratic", reason, f, x, y, Conjugate::of(&finite)))
}

pub(super) fn known_pairs(calculus: &Calculus<'_>, f: &Expr, x: &Expr, y: &Expr) -> Option<Conjugate> {
    let at_most = |lhs: Expr, rhs: &Expr| Constraint::new(lhs, Relation::LessEq, rhs);
    let (reason, domain) = match f.args_of(&SUM_LARGEST) {
        Some([sizes, count]) if *sizes == ABS.of([x]) => (
            "The sum of the `k` largest sizes is the support function of the points with `||y||_inf <= 1` and `||y||_1 <= k`.",
            vec![at_most(NORM_INF.of([y]), &1.into()), at_most(total(&ABS.of([y])), count)],
        ),
        _ => {
            let (sparse, round) = calculus.pair(f, &total(&ABS.of([x])), &NORM2.of([x]))?;
            let reason = "The conjugate of a sum of norms is the indicator of the sum of their dual balls: here, the points near a box.";
            (reason, vec![at_most(NORM2.of([&POS.of([&(ABS.of([y]) - sparse)])]), &round)])
        }
    };
    Some(calculus.found("sum of norms", reason, f, x, y, Conjugate { finite: 0.into(), domain }))
}

/// Terms in different entries of `x` are conjugated apart.
pub(super) fn independent_parts(calculus: &Calculus<'_>, f: &Expr, x: &Expr, y: &Expr) -> Option<Conjugate> {
    let (pieces, components) = parts::split(f, x)?;
    let (mut duals, mut actual) = (Substitution::default(), Substitution::default());
    let (mut finite, mut domain) = (Vec::new(), Vec::new());
    for piece in &pieces {
        match &piece.variable {
            Some(variable) => {
                let dual = Expr::variable_like(piece.of(y).to_string(), variable);
                actual.insert(dual.clone(), piece.of(y));
                duals.insert(variable.clone(), dual);
            }
            None => domain.push(Constraint::new(piece.of(y), Relation::Equal, 0)),
        }
    }
    for Component { function, variables } in &components {
        let found = match &variables[..] {
            [only] => calculus.by_rules(function, only, &duals.apply(only))?,
            _ => of_pair(calculus, function, &duals)?,
        }
        .map(|part| actual.apply(part));
        finite.push(found.finite);
        domain.extend(found.domain);
    }
    let result = Conjugate { finite: build::add(finite), domain };
    Some(calculus.found("separable sum", "Terms in different entries of `x` are conjugated apart.", f, x, y, result))
}

/// A perspective `s*h(u/s)`, or the indicator of an epigraph `h(u) <= s`: each is the other's conjugate.
fn of_pair(calculus: &Calculus<'_>, f: &Expr, duals: &Substitution) -> Option<Conjugate> {
    let (weight, core) = structure::weighted(f, calculus.facts)?;
    let (function, arg, scale) = match core.node() {
        Node::Apply(applied) => (applied.function.clone(), applied.arg.clone(), applied.scale.clone()?),
        Node::Indicator(all) => {
            let [one] = &all[..] else { return None };
            let (line, curved) = one.excess().partition(|term| term.is_affine() && !term.is_constant());
            let [arg] = &curved.variables()[..] else { return None };
            (one.ascending().relation == Relation::LessEq && curved.is_scalar()).then_some(())?;
            (Lambda::new(arg, curved, Over::Whole), arg.clone(), -line)
        }
        _ => return None,
    };
    let (unit, height) = scale.split_constant();
    (arg.is_variable()
        && height.is_variable()
        && height.is_scalar()
        && arg != height
        && calculus.facts.holds(&unit, Relation::NotEqual))
    .then_some(())?;
    let (y, other) = (duals.apply(&arg), duals.apply(&height) / unit);
    let body =
        if function.over == Over::Entries && *arg.shape() != Shape::SCALAR { return None } else { function.at(&arg) };
    let whole = Lambda::new(&arg, body, Over::Whole);
    let plain = calculus.by_rules(&whole.body, &arg, &y)?;
    if core.as_set().is_some() {
        structure::is_plainly_convex(&whole.body, calculus.facts).then_some(())?;
        let mut result = calculus.scaled(&whole, &plain, &y, &y, &-&other);
        result.domain.push(Constraint::new(other, Relation::LessEq, 0));
        calculus.step(
            "epigraph",
            "The support function of `h(u) <= s` at `(v, r)` is the perspective `-r*h*(-v/r)` on `r <= 0`.",
            [("h(u)", &whole.body)],
        );
        return Some(result);
    }
    let mut result = calculus.scaled(&whole, &plain, &y, &y, &weight);
    result.domain.push(Constraint::new(std::mem::replace(&mut result.finite, 0.into()) + other, Relation::LessEq, 0));
    calculus.step(
        "perspective",
        "The conjugate of `s*h(u/s)` at `(v, r)` is the indicator of `h*(v) + r <= 0`.",
        [("h(u)", &whole.body)],
    );
    Some(result)
}
