//! The transform of a whole function: the largest of those of its arcs and points.

use super::{Branch, Study, Transform};
use crate::calculus::scalar::symbolic::{Ask, Found, Licence, Reasoner, Span, infinity, is_infinite};
use crate::expr::Expr;

impl Reasoner<'_> {
    /// That of an even function starts at 0.
    pub(super) fn transform(&self, study: &Study) -> Option<Transform> {
        let Study { pieces, is_even } = study;
        let floor = if *is_even { 0.into() } else { infinity(-1) };
        let mut parts = Vec::new();
        for (place, (knot, value)) in pieces.knots.iter().zip(&pieces.values).enumerate() {
            if !is_infinite(value) {
                let limits = self.sides(pieces, place)?;
                let is_reached = limits.iter().flatten().any(|limit| self.is_same(limit, value, &Span::line()))
                    || limits.iter().flatten().any(|limit| self.is_at_most(limit, value));
                parts.extend((!is_reached).then(|| self.of_point(knot, value)));
            }
            if let Some(formula) = pieces.formulas.get(place).filter(|formula| !is_infinite(formula)) {
                parts.extend(self.of_formula(formula, &pieces.span(place))?);
            }
        }
        let mut parts = parts.into_iter();
        let first = parts.next()?;
        let whole = parts.try_fold(first, |left, right| self.larger(left, right, &floor))?;
        Some(self.pruned(self.starting_at(whole, &floor)?))
    }

    /// The part from `lower` on. `None` if nothing is left.
    fn starting_at(&self, mut transform: Transform, lower: &Expr) -> Option<Transform> {
        if self.precedes(lower, &transform.from)? {
            return Some(transform);
        }
        while !self.precedes(lower, &transform.branches.first()?.until)? {
            transform.branches.remove(0);
        }
        Some(Transform { from: lower.clone(), ..transform })
    }

    /// Without branches of no width, and with equal neighbours as one.
    fn pruned(&self, transform: Transform) -> Transform {
        let mut branches: Vec<Branch> = Vec::new();
        for (branch, span) in transform.branches.iter().zip(transform.spans()) {
            match branches.last_mut() {
                _ if self.is_same(&span.lower, &span.upper, &Span::line()) => {}
                Some(last) if last.point == branch.point && self.is_same(&last.value, &branch.value, &span) => {
                    last.until = branch.until.clone();
                }
                _ => branches.push(branch.clone()),
            }
        }
        if branches.is_empty() {
            branches.push(Branch { until: transform.from.clone(), ..transform.branches[0].clone() });
        }
        Transform { branches, ..transform }
    }

    /// The larger of two transforms, where the arcs of `left` lie to the left of those of `right`.
    fn larger(&self, mut left: Transform, right: Transform, floor: &Expr) -> Option<Transform> {
        let (last, first) = (left.branches.last()?, right.branches.first()?);
        let start = left.knots().swap_remove(left.branches.len() - 1);
        let meet_convexly = || {
            let is_shared = last.slope.is_none() && first.slope.is_none() && last.point == first.point;
            let offset = |branch: &Branch| self.at(&branch.value, &0.into());
            (is_shared && self.is_equal(&offset(last), &offset(first))).then_some(())?;
            self.precedes(&start, &first.until)?.then_some(())
        };
        if self.attempt(meet_convexly).is_some() {
            left.branches.pop();
            left.branches.extend(right.branches);
            return Some(Transform { was_compared: left.was_compared || right.was_compared, ..left });
        }
        let left = self.starting_at(left, floor)?;
        let right = self.starting_at(right, &left.from)?;
        self.crossed(&left, &right)
    }

    /// The maximiser moves right as `y` grows, so `right - left` rises, and is zero at most once.
    fn crossed(&self, left: &Transform, right: &Transform) -> Option<Transform> {
        let (mut ours, mut theirs) = (&left.branches[..], &right.branches[..]);
        let (mut branches, mut lower) = (Vec::new(), left.from.clone());
        while let (Some(own), Some(other)) = (ours.first(), theirs.first()) {
            let ends_first = self.precedes(&own.until, &other.until)? && ours.len() > 1;
            let span = Span::new(&lower, if ends_first { &own.until } else { &other.until });
            let excess = self.tidy(&(&other.value - &own.value), &span);
            if let Some((slope, _)) = self.line(&excess).filter(|(slope, _)| self.strict_sign(slope, &span).is_none()) {
                self.supposed_nonzero(&slope, Licence::Scalars);
            }
            match self.of_monotone(&excess, &span, 1, Ask::Cut(Licence::Scalars))? {
                Found::Sign(1) => break,
                Found::Sign(_) => branches.push(Branch { until: span.upper.clone(), ..own.clone() }),
                Found::Cut(until) => {
                    branches.push(Branch { until, ..own.clone() });
                    break;
                }
            }
            lower = span.upper;
            if ends_first { ours = &ours[1..] } else { theirs = &theirs[1..] }
        }
        branches.extend(theirs.iter().cloned());
        Some(self.pruned(Transform { from: left.from.clone(), branches, was_compared: true }))
    }
}
