//! Functions of one number, and their sums over entries.

use super::scaling;
use crate::atoms::{ABS, MAXIMUM, NEG, POS};
use crate::calculus::{Calculus, Conjugate, scalar, structure};
use crate::expr::{Assumption, Constraint, Expr, Lambda, Node, Over, Relation, Shape, build};

pub(super) fn separable(calculus: &Calculus<'_>, f: &Expr, x: &Expr, y: &Expr) -> Option<Conjugate> {
    // Any function of one number may do, even one of a list such as `log_sum_exp([x, -x])`.
    let function =
        structure::separable(f, x).or_else(|| x.is_scalar().then(|| Lambda::new(x, f.clone(), Over::Entries)))?;
    if x.is_scalar() {
        return calculus.of_entry(&Lambda::new(x, function.at(x), Over::Entries), y);
    }
    let entry = Expr::variable(y.name(), Shape::SCALAR);
    let each = calculus.of_entry(&function, &entry)?.map(|part| part.replace(&entry, y));
    let result = Conjugate { finite: build::total(&each.finite.broadcast(y.shape())), ..each };
    Some(calculus.found(
        "separable sum",
        "The conjugate of a sum over entries is the sum of the entries' conjugates.",
        f,
        x,
        y,
        result,
    ))
}

impl Calculus<'_> {
    /// The conjugate of a sum over the entries of `x`, if the rules for one entry give it.
    pub(crate) fn of_entries(&self, f: &Expr, x: &Expr, y: &Expr) -> Option<Conjugate> {
        separable(self, f, x, y)
    }

    /// The conjugate of a function over entries, in the scalar variable `y`.
    pub(crate) fn of_entry(&self, function: &Lambda, y: &Expr) -> Option<Conjugate> {
        let (f, x) = (&function.body, &function.formal);
        let weighted = || {
            let (weight, core) = structure::weighted(f, self.facts)?;
            let unit = Lambda::new(x, core, Over::Entries);
            let plain = self.listed(&unit.body, x, y)?;
            Some(if weight.is_one() {
                plain
            } else {
                self.found("scaling", scaling::LAW, f, x, y, self.scaled(&unit, &plain, y, y, &weight))
            })
        };
        self.attempt(weighted).or_else(|| self.attempt(|| scalar::conjugate(function, y, self)))
    }

    fn listed(&self, f: &Expr, x: &Expr, y: &Expr) -> Option<Conjugate> {
        if *f == x.pow(2) {
            return Some(self.found(
                "table",
                "The supremum of `y*x - x^2` is at `x = y/2`.",
                f,
                x,
                y,
                Conjugate::of(&(y.pow(2) / 4)),
            ));
        }
        if let Node::Indicator(constraints) = f.node() {
            let result = self.of_interval(structure::interval(constraints, x)?, y)?;
            return Some(self.found(
                "support function",
                "The supremum of `y*x` over an interval is at the end that `y` points to.",
                f,
                x,
                y,
                result,
            ));
        }
        let core = f.split_coefficient().1;
        let (atom, args) = structure::plain_atom(f, &core, x).filter(|(atom, _)| !atom.conjugate.is_empty())?;
        let result = Conjugate::of(&atom.formula_by_entry(atom.conjugate, args, &[("y", y)]).ok()?);
        Some(self.found("table", format!("The conjugate of `{}` is known.", atom.name), f, x, y, result))
    }

    fn of_interval(&self, (lower, upper): (Option<Expr>, Option<Expr>), y: &Expr) -> Option<Conjugate> {
        let on_half_line =
            |bound: Expr, relation| Conjugate { finite: bound * y, domain: vec![Constraint::new(y, relation, 0)] };
        let is_finite = |bound: &Expr| {
            crate::expr::Evaluator::new().value(bound).and_then(|value| value.largest()).map_or(true, f64::is_finite)
        };
        let (lower, upper) = match (lower, upper) {
            (Some(lower), None) if is_finite(&lower) => return Some(on_half_line(lower, Relation::LessEq)),
            (None, Some(upper)) if is_finite(&upper) => return Some(on_half_line(upper, Relation::GreaterEq)),
            (lower, upper) => (lower?, upper?),
        };
        let width = &upper - &lower;
        if !self.facts.is_nonnegative(&width) {
            crate::expr::Evaluator::new().value(&width).is_err().then_some(())?;
            self.facts.record(Assumption::Holds(Constraint::new(&lower, Relation::LessEq, &upper)));
        }
        Some(Conjugate::of(&match () {
            _ if width.is_zero() => upper * y,
            _ if lower == -&upper => upper * ABS.of([y]),
            _ if lower.is_zero() => upper * POS.of([y]),
            _ if upper.is_zero() => -lower * NEG.of([y]),
            _ => MAXIMUM.of([&(lower * y), &(upper * y)]),
        }))
    }
}
