//! The prox map, as a person would write it.

use super::join::Run;
use super::{Study, Transform, with_zero_weights};
use crate::atoms::{ABS, CLIP, HARD_THRESHOLD, MAXIMUM, MINIMUM, SIGN, SOFT_THRESHOLD};
use crate::calculus::Calculus;
use crate::calculus::scalar::symbolic::{Licence, Pieces, Reasoner, Span, is_infinite, shortest};
use crate::calculus::scalar::{Convexity, profile};
use crate::expr::{Constraint, Expr, Interval, Lambda, Node, Relation, build};

/// The closed-form prox of `step*f`, convex or not, in the formal of `f`. `step` is positive, and may differ by entry.
///
/// Where the result turns on parameters that have no value, it takes the usual case and records that assumption.
pub fn prox(f: &Lambda, step: &Expr, calculus: &Calculus<'_>) -> Option<Expr> {
    with_zero_weights(calculus, &f.body, |body| {
        let f = &Lambda { body: body.clone(), ..f.clone() };
        calculus
            .attempt(|| by_pieces(f, step, calculus, Licence::None))
            .or_else(|| calculus.attempt(|| by_clipping(f, step, calculus)))
            .or_else(|| by_pieces(f, step, calculus, Licence::All))
    })
}

fn by_pieces(f: &Lambda, step: &Expr, calculus: &Calculus<'_>, licence: Licence) -> Option<Expr> {
    let reasoner = Reasoner::new(calculus.facts, licence);
    let (body, scalar_step) = (reasoner.body(f)?, reasoner.scalar(step));
    let study = reasoner.study(&body)?;
    let Pieces { knots, formulas, values } = &study.pieces;
    let added =
        |value: &Expr, at: &Expr| if is_infinite(value) { value.clone() } else { &scalar_step * value + at.pow(2) / 2 };
    let pieces = Pieces {
        formulas: formulas.iter().map(|formula| added(formula, &reasoner.z)).collect(),
        values: values.iter().zip(knots).map(|(value, knot)| added(value, knot)).collect(),
        knots: knots.clone(),
    };
    let transform = reasoner.transform(&Study { pieces, ..study })?;
    let result = reasoner.prox_formula(&transform, study.is_even)?;
    reasoner.confirms_prox(&body, &scalar_step, &result, &transform.knots()).then_some(())?;
    let result = reasoner.restored(&reasoner.at(&result, &f.formal));
    reasoner.explain_prox(calculus, f, (&study, &transform), &result);
    Some(result)
}

/// Bounds whose place among the kinks is not known.
fn by_clipping(f: &Lambda, step: &Expr, calculus: &Calculus<'_>) -> Option<Expr> {
    let (set, body) = f.body.partition(|term| matches!(term.narrowed().node(), Node::Indicator(_)));
    let free = Lambda { body, ..f.clone() };
    let bounds: Vec<Constraint> = set.narrowed().as_set()?.iter().map(Constraint::ascending).collect();
    (profile(&free, Interval::ALL, calculus.facts).convexity == Convexity::Convex).then_some(())?;
    let (mut lower, mut upper) = (None::<Expr>, None::<Expr>);
    for bound in bounds {
        match (bound.lhs.narrowed(), bound.relation, bound.rhs.narrowed()) {
            (end, Relation::LessEq, x) if x == f.formal && end.is_constant() => {
                lower = Some(lower.map_or_else(|| end.clone(), |known| MAXIMUM.of([&known, &end])));
            }
            (x, Relation::LessEq, end) if x == f.formal && end.is_constant() => {
                upper = Some(upper.map_or_else(|| end.clone(), |known| MINIMUM.of([&known, &end])));
            }
            _ => return None,
        }
    }
    let result = clipped(&prox(&free, step, calculus)?, lower.as_ref(), upper.as_ref());
    let reason = "A convex function of one number is least on an interval at the point nearest to its free minimiser.";
    calculus.step(
        "bounds",
        reason,
        [(&format!("f({})", f.formal), &f.body), (&format!("prox({})", f.formal), &result)],
    );
    Some(result)
}

fn clipped(inner: &Expr, lower: Option<&Expr>, upper: Option<&Expr>) -> Expr {
    match (lower, upper) {
        (Some(lower), Some(upper)) => CLIP.of([inner, lower, upper]),
        (Some(lower), None) => MAXIMUM.of([inner, lower]),
        (None, Some(upper)) => MINIMUM.of([inner, upper]),
        (None, None) => inner.clone(),
    }
}

impl Reasoner<'_> {
    fn prox_formula(&self, transform: &Transform, is_even: bool) -> Option<Expr> {
        let formulas: Vec<Expr> = transform.branches.iter().map(|branch| branch.point.clone()).collect();
        let knots = transform.knots();
        let run = Run::within(&formulas, &knots);
        is_infinite(knots.last()?).then_some(())?;
        if !is_even {
            return is_infinite(&transform.from).then(|| self.increasing(run))?;
        }
        let at_zero = self.limit(&formulas[0], &transform.spans()[0], -1)?;
        if self.is_same(&at_zero, &0.into(), &Span::line()) {
            return self.odd(run);
        }
        // Both signs are as good at 0, where `sign` would give neither.
        let right = self.increasing(run)?;
        let halves = [-self.at(&right, &-&self.z), right];
        shortest([Run { formulas: &halves, knots: &[0.into()] }.piecewise(&self.z)])
    }

    /// The constant at one end of a run, if the rising line next to it reaches it with no jump.
    fn bound<'a>(&self, run: Run<'a>, side: i64) -> Option<&'a Expr> {
        let count = run.knots.len().checked_sub(1)?;
        let (end, next, knot) = if side < 0 { (0, 1, 0) } else { (count + 1, count, count) };
        let is_bound =
            run.formulas[end].is_constant() && run.formulas[next].is_affine() && !run.formulas[next].is_constant();
        (is_bound && self.is_continuous(run, knot)).then(|| &run.formulas[end])
    }

    fn increasing(&self, run: Run<'_>) -> Option<Expr> {
        let (lower, upper) = (self.bound(run, -1), self.bound(run, 1));
        if lower.or(upper).is_some() {
            let inner = if lower.is_some() { run.without(-1) } else { run };
            let inner = if upper.is_some() { inner.without(1) } else { inner };
            let bounded = clipped(&self.increasing(inner)?, lower, upper);
            return shortest(
                [bounded].into_iter().chain(self.joins(run, false).into_iter().filter(|_| inner.knots.is_empty())),
            );
        }
        let mut ways = Vec::new();
        if let ([left, middle, right], [lower, upper]) = (run.formulas, run.knots)
            && let (Some((outer, _)), Some((inner, _)), true) = (self.line(left), self.line(middle), right.is_affine())
            && self.neat(&(left - right)).is_constant()
            && (0..2).all(|knot| self.is_continuous(run, knot))
        {
            let (centre, half) = (self.neat(&((lower + upper) / 2)), self.neat(&((upper - lower) / 2)));
            let change = self.neat(&(outer - inner));
            ways.push(middle + &change * SOFT_THRESHOLD.of([&(&self.z - centre), &half]));
            ways.push(self.neat(&(left + &change * lower)) - &change * CLIP.of([&self.z, lower, upper]));
            ways.push(middle + change * (&self.z - CLIP.of([&self.z, lower, upper])));
        }
        shortest(ways.into_iter().chain(self.joins(run, false)))
    }

    /// The odd function that is `run` from 0 on, and is 0 there.
    fn odd(&self, run: Run<'_>) -> Option<Expr> {
        let (z, size, sign) = (&self.z, ABS.of([&self.z]), SIGN.of([&self.z]));
        let extended = |formula: &Expr| {
            match self.line(formula) {
                Some((_, offset)) => shortest([formula - &offset + &offset * &sign, &sign * self.at(formula, &size)])
                    .filter(|_| !offset.is_zero()),
                None if self.is_same(formula, &-self.at(formula, &-z), &Span::new(&0.into(), &Expr::infinity())) => {
                    None
                }
                None => Some(&sign * self.at(formula, &size)),
            }
            .unwrap_or_else(|| formula.clone())
        };
        let formulas: Vec<Expr> = run.formulas.iter().map(extended).collect();
        let Some(knot) = run.knots.last() else { return formulas.into_iter().next() };
        let mut ways = Vec::new();
        if let [inner, outer] = run.formulas
            && let (Some((near, _)), Some((far, _))) = (self.line(inner), self.line(outer))
            && self.is_continuous(run, 0)
        {
            let change = self.neat(&(&far - near));
            ways.push(inner + &change * SOFT_THRESHOLD.of([z, knot]));
            ways.extend((!inner.is_zero()).then(|| self.neat(&far) * z - change * CLIP.of([z, &-knot, knot])));
        }
        if let ([zero, line], Some((slope, offset))) = (run.formulas, self.line(&run.formulas[1]))
            && zero.is_zero()
            && offset.is_zero()
            && !line.is_constant()
        {
            ways.push(self.neat(&slope) * HARD_THRESHOLD.of([z, knot]));
        }
        let inner = self.odd(run.without(1))?;
        ways.extend(self.bound(run, 1).map(|bound| CLIP.of([&inner, &-bound, bound])));
        if ways.is_empty() {
            let near = vec![Constraint::new(&size, Relation::LessEq, knot)];
            let mut cases = match inner.node() {
                Node::Piecewise(cases) => cases.clone(),
                _ => vec![(Vec::new(), inner.clone())],
            };
            cases.last_mut()?.0 = near;
            cases.push((Vec::new(), formulas.last()?.clone()));
            ways.push(build::piecewise(cases));
            if !run.formulas.iter().all(Expr::is_affine) {
                ways.push(sign * self.at(&self.increasing(run)?, &size));
            }
        }
        shortest(ways)
    }
}
