//! The conjugate, as a person would write it.

use super::join::Run;
use super::{Branch, Transform, with_zero_weights};
use crate::atoms::{ABS, ENTR, HUBER, INV_POS, LOG, MAXIMUM};
use crate::calculus::scalar::symbolic::{Licence, Reasoner, Span, is_infinite, shortest};
use crate::calculus::{Calculus, Conjugate};
use crate::expr::{Constraint, Evaluator, Expr, Lambda, Node, Relation, build};

/// The closed-form conjugate of `f`, convex or not, entry by entry in the scalar variable `y`.
///
/// Where the result turns on parameters that have no value, it takes the usual case and records that assumption.
pub fn conjugate(f: &Lambda, y: &Expr, calculus: &Calculus<'_>) -> Option<Conjugate> {
    let is_endless =
        |part: &Expr| Evaluator::new().narrow(part).and_then(|value| value.largest()).is_ok_and(f64::is_infinite);
    if f.body.any(&mut |part| part.as_symbol().is_some() && is_endless(part)) {
        return None;
    }
    with_zero_weights(calculus, &f.body, |body| {
        let reasoner = Reasoner::new(calculus.facts, Licence::All);
        let body = reasoner.body(&Lambda { body: body.clone(), ..f.clone() })?;
        let study = reasoner.study(&body)?;
        let mut transform = reasoner.transform(&study)?;
        for (span, branch) in transform.spans().iter().zip(&mut transform.branches) {
            branch.value = reasoner.readable(branch, span)?;
        }
        let result = Conjugate {
            finite: reasoner.conjugate_formula(&transform, study.is_even)?,
            domain: domain(&transform, study.is_even, &reasoner.z),
        };
        reasoner.confirms_conjugate(&body, &result.whole(), &transform.knots(), study.is_even).then_some(())?;
        let result = result.map(|part| reasoner.restored(&reasoner.at(part, y)));
        reasoner.explain_conjugate(calculus, f, y, (&study, &transform), &result.whole());
        Some(result)
    })
}

fn domain(transform: &Transform, is_even: bool, y: &Expr) -> Vec<Constraint> {
    let (from, until) = (&transform.from, &transform.branches[transform.branches.len() - 1].until);
    match (is_infinite(from), is_infinite(until)) {
        _ if from == until => vec![Constraint::new(y, Relation::Equal, from)],
        (from, true) if from || is_even => Vec::new(),
        _ if is_even || *from == -until => vec![Constraint::new(ABS.of([y]), Relation::LessEq, until)],
        (_, true) => vec![Constraint::new(y, Relation::GreaterEq, from)],
        (true, _) => vec![Constraint::new(y, Relation::LessEq, until)],
        _ => vec![Constraint::new(from, Relation::LessEq, y), Constraint::new(y, Relation::LessEq, until)],
    }
}

impl Reasoner<'_> {
    /// The shortest form of one branch that also has the right value at the ends of its span.
    fn readable(&self, Branch { value, point, in_point, .. }: &Branch, span: &Span) -> Option<Expr> {
        if span.lower == span.upper {
            return Some(self.neat(&self.limit(value, span, -1).filter(|value| !is_infinite(value))?));
        }
        let mut forms = self.forms(value, span);
        forms.extend(self.with_entropy(value, span));
        let is_plain = self.quadratic(value).is_some() || forms.iter().any(|form| form.size() < 16);
        if let Some(in_point) = in_point.as_ref().filter(|_| !is_plain) {
            // Where the point lies is no longer known, so only algebra that needs no signs is safe.
            let is_rational = |part: &Expr| part.is_constant() || !matches!(part.node(), Node::Call(..));
            let plain = match in_point.any(&mut |part| !is_rational(part)) {
                true => build::expand(in_point),
                false => self.neat(in_point),
            };
            forms.extend(self.forms(&self.at(&plain, point), span));
        }
        let is_regular = |form: &Expr, side: i64| {
            is_infinite(span.end(side)) || self.attempt(|| self.value_at(form, span.end(side))).is_some()
        };
        // Far out, a divisor such as `sqrt(4 + y^2) - y` is all rounding.
        let fades = |(base, power): &(Expr, i32)| {
            let is_zero_at = |side: i64| {
                is_infinite(span.end(side)) && self.limit(base, span, side).is_some_and(|limit| limit.is_zero())
            };
            *power < 0 && !base.is_affine() && matches!(base.node(), Node::Add(_)) && (is_zero_at(-1) || is_zero_at(1))
        };
        let is_stable = |form: &Expr| !form.any(&mut |part| part.factors().1.iter().any(fades));
        if forms.iter().any(is_stable) {
            forms.retain(is_stable);
        }
        let mut patches = Vec::new();
        for side in [-1, 1] {
            let regular: Vec<Expr> = forms.iter().filter(|form| is_regular(form, side)).cloned().collect();
            if !regular.is_empty() {
                forms = regular;
            } else if let Some(limit) =
                Some(forms.iter().find_map(|form| self.limit(form, span, side))?).filter(|limit| !is_infinite(limit))
            {
                let relation = if side < 0 { Relation::LessEq } else { Relation::GreaterEq };
                patches.push((vec![Constraint::new(&self.z, relation, span.end(side))], self.neat(&limit)));
            }
        }
        // At a pole `1/u` is taken as `inf`, so a divisor must be positive.
        let with_positive_divisors = |part: &Expr| {
            let (number, factors) = matches!(part.node(), Node::Product(..)).then(|| part.factors())?;
            let factor = |(base, power): (Expr, i32)| {
                let is_pole =
                    power < 0 && !base.is_constant() && [-1, 1].iter().any(|side| !is_regular(&base.pow(-1), *side));
                match is_pole.then(|| self.weak_sign(&base, span)).flatten() {
                    Some(sign) => (INV_POS.of([&(base * sign)]) * sign, -power),
                    None => (base, power),
                }
            };
            Some(build::product(number, factors.into_iter().map(factor)))
        };
        patches.push((Vec::new(), shortest(forms)?.rewrite(&mut |part| with_positive_divisors(part))));
        shortest([build::piecewise(patches)])
    }

    /// With `entr(u)` for each `-u*log(u)`.
    fn with_entropy(&self, value: &Expr, span: &Span) -> Option<Expr> {
        let mut groups: Vec<(Expr, Expr)> = Vec::new();
        for (part, weight) in self.weighted_parts(value, span)? {
            let log = part.factors().1.into_iter().find(|(base, power)| *power == 1 && base.args_of(&LOG).is_some());
            let log = log.map_or_else(|| 1.into(), |(log, _)| log);
            let term = part / &log * weight;
            match groups.iter_mut().find(|(known, _)| *known == log) {
                Some((_, sum)) => *sum = &*sum + term,
                None => groups.push((log, term)),
            }
        }
        groups.sort_by_key(|(log, _)| log.is_one());
        let term = |(log, front): &(Expr, Expr)| {
            let entropy = log.args_of(&LOG).and_then(|args| {
                Some(-Some(self.tidy(&(front / &args[0]), span)).filter(Expr::is_constant)? * ENTR.of([&args[0]]))
            });
            entropy.unwrap_or_else(|| self.tidy(front, span) * log)
        };
        groups.iter().any(|(log, _)| !log.is_one()).then(|| build::add(groups.iter().map(term)))
    }

    fn conjugate_formula(&self, transform: &Transform, is_even: bool) -> Option<Expr> {
        let formulas: Vec<Expr> = transform.branches.iter().map(|branch| branch.value.clone()).collect();
        let (knots, spans) = (transform.knots(), transform.spans());
        let run = Run::within(&formulas, &knots);
        let mut ways = Vec::from_iter(self.as_huber(run, is_even));
        if let [left, right] = run.formulas {
            let is_above = |a: &Expr, b: &Expr, span: &Span| self.is_nonnegative(&(a - b), span);
            let is_maximum = || {
                let are_quadratic = self.quadratic(left).and(self.quadratic(right)).is_some();
                (are_quadratic && is_above(left, right, &spans[0]) && is_above(right, left, &spans[1])).then_some(())
            };
            if left.is_affine() && right.is_affine() && !left.is_constant() && !right.is_constant() {
                ways.push(MAXIMUM.of([left, right]));
            } else if (left.is_affine() && right.is_affine()) || self.attempt(is_maximum).is_some() {
                ways.extend([MAXIMUM.of([left, right])].into_iter().chain(self.joins(run, true)));
            }
        }
        if ways.is_empty() {
            ways = self.joins(run, true);
        }
        let is_own_mirror = |way: &Expr| formulas.len() == 1 && self.is_same(way, &self.at(way, &-&self.z), &spans[0]);
        let extended =
            |way: Expr| match is_even && way.split_constant().1.args_of(&HUBER).is_none() && !is_own_mirror(&way) {
                true => self.at(&way, &ABS.of([&self.z])),
                false => way,
            };
        shortest(ways.into_iter().map(extended))
    }

    /// A square that goes on along its tangents.
    fn as_huber(&self, run: Run<'_>, is_even: bool) -> Option<Expr> {
        let (square, lower, upper) = match (run.formulas, run.knots) {
            ([square, line], [knot]) if is_even && line.is_affine() => (square, -knot, knot),
            ([left, square, right], [lower, upper]) if !is_even && left.is_affine() && right.is_affine() => {
                (square, lower.clone(), upper)
            }
            _ => return None,
        };
        let [.., a] = self.quadratic(square).filter(|_| !square.is_affine())?;
        let slopes: Vec<Expr> = run.formulas.iter().map(|formula| self.derivative(formula)).collect::<Option<_>>()?;
        let is_smooth = (0..run.knots.len()).all(|knot| self.is_continuous(Run { formulas: &slopes, ..run }, knot));
        let arg = &self.z - self.neat(&((&lower + upper) / 2));
        let rest = self.neat(&(square - &a * arg.pow(2)));
        (is_smooth && rest.is_constant())
            .then(|| self.neat(&a) * HUBER.of([&arg, &self.neat(&((upper - lower) / 2))]) + rest)
    }
}
