//! Functions on a simplex or a capped simplex.

use crate::atoms::{ENTR, LOG, LOG_SUM_EXP, MAX, POS, SUM_LARGEST};
use crate::calculus::{Calculus, Conjugate, structure};
use crate::expr::build::total;
use crate::expr::{Expr, Relation, entrywise};

/// `0 <= x <= cap` with `sum(x) == budget`, or at most the budget.
pub(in crate::calculus) struct Simplex {
    pub budget: Expr,
    pub is_exact: bool,
    pub is_nonnegative: bool,
    pub cap: Option<Expr>,
    /// The terms that are no indicator.
    pub finite: Expr,
}

impl Calculus<'_> {
    pub(in crate::calculus) fn simplex(&self, f: &Expr, x: &Expr) -> Option<Simplex> {
        let Conjugate { finite, mut domain } = Conjugate::of(f);
        let sum = total(x);
        let place =
            domain.iter().position(|one| one.shape().is_scalar() && one.excess().contains(&sum) && !x.is_scalar())?;
        let constraint = domain.remove(place);
        let (slope, offset) = entrywise::relate(&constraint.excess(), &sum)?;
        let (lower, cap) = structure::interval(&domain, x)?;
        let (budget, is_exact) = (-offset / &slope, constraint.relation == Relation::Equal);
        let is_plain = lower.as_ref().is_none_or(Expr::is_zero)
            && cap.as_ref().is_none_or(|cap| cap.is_scalar() && self.facts.is_positive(cap));
        let fits =
            cap.as_ref().is_none_or(|cap| !self.facts.knows(&(cap * x.shape().count() - &budget), Relation::Less));
        (is_plain && fits && (is_exact || self.facts.is_positive(&slope)) && self.is_or_assumed_positive(&budget))
            .then_some(Simplex { budget, is_exact, is_nonnegative: lower.is_some(), cap, finite })
    }

    /// A parameter that has no value and no sign is taken to be positive, and that is recorded.
    pub(in crate::calculus) fn is_or_assumed_positive(&self, expr: &Expr) -> bool {
        let is_open = || self.facts.range(expr) == crate::expr::Interval::ALL;
        self.facts.is_positive(expr)
            || is_open()
                .then(|| {
                    self.facts.record(crate::expr::Assumption::Holds(crate::expr::Constraint::new(
                        expr,
                        Relation::Greater,
                        0,
                    )))
                })
                .is_some()
    }
}

pub(super) fn on_simplex(calculus: &Calculus<'_>, f: &Expr, x: &Expr, y: &Expr) -> Option<Conjugate> {
    let Simplex { budget, is_exact, is_nonnegative, cap, finite } = calculus.simplex(f, x)?;
    if !finite.is_zero() {
        let (weight, core) = structure::weighted(&finite, calculus.facts)?;
        (core == -total(&ENTR.of([x])) && is_exact && cap.is_none() && calculus.facts.is_positive(&weight))
            .then_some(())?;
        let result = &weight * &budget * (LOG_SUM_EXP.of([&(y / &weight)]) - LOG.of([&budget]));
        let reason = "Negative entropy on the simplex and `log_sum_exp` are each other's conjugates.";
        return Some(calculus.found("entropy on a simplex", reason, f, x, y, Conjugate::of(&result)));
    }
    is_nonnegative.then_some(())?;
    let result = match (cap, is_exact) {
        (None, true) => budget * MAX.of([y]),
        (None, false) => budget * POS.of([&MAX.of([y])]),
        (Some(cap), true) => SUM_LARGEST.of([y, &(budget / &cap)]) * cap,
        (Some(cap), false) => SUM_LARGEST.of([&POS.of([y]), &(budget / &cap)]) * cap,
    };
    let reason = "The supremum of `y'*x` spends the whole budget on the largest entries of `y`.";
    Some(calculus.found("support function", reason, f, x, y, Conjugate::of(&result)))
}
