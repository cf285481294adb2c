//! The transform of one smooth piece.

use super::{Branch, Transform};
use crate::calculus::scalar::symbolic::{Ask, Found, Licence, Reasoner, Span, infinity, is_infinite};
use crate::expr::Expr;

const MOST_ARCS: usize = 8;

impl Reasoner<'_> {
    /// The transform of the function that is finite only at `point`.
    pub(super) fn of_point(&self, point: &Expr, value: &Expr) -> Transform {
        let branches = vec![self.held_at(point, value, infinity(1))];
        Transform { from: infinity(-1), branches, was_compared: false }
    }

    fn held_at(&self, point: &Expr, value: &Expr, until: Expr) -> Branch {
        Branch { until, value: point * &self.z - value, point: point.clone(), slope: None, in_point: None }
    }

    /// The transforms of the arcs of a formula between its points of inflection, from the left.
    pub(super) fn of_formula(&self, formula: &Expr, span: &Span) -> Option<Vec<Transform>> {
        let mut slope = self.derivative(formula)?;
        if slope.terms().len() > formula.terms().len() {
            // The product rule has added terms, which often cancel.
            slope = self.tidy(&slope, span);
        }
        let curvature = self.derivative(&slope)?;
        let (mut arcs, mut lower, mut cuts) = (Vec::new(), span.lower.clone(), vec![span.upper.clone()]);
        while let Some(upper) = cuts.last() {
            (arcs.len() + cuts.len() <= MOST_ARCS).then_some(())?;
            let arc = Span::new(&lower, upper);
            match self.bending(&curvature, &arc)? {
                Found::Cut(cut) => cuts.push(cut),
                Found::Sign(sign) => {
                    match sign {
                        1 => arcs.push(self.of_convex(formula, &slope, &arc)?),
                        _ => arcs.push(Transform { was_compared: sign < 0, ..self.of_chord(formula, &slope, &arc)? }),
                    }
                    lower = cuts.pop()?;
                }
            }
        }
        Some(arcs)
    }

    fn bending(&self, curvature: &Expr, arc: &Span) -> Option<Found> {
        let examined = || self.examine(curvature, arc, Ask::Cut(Licence::Scalars));
        self.examine(curvature, arc, Ask::Strict).or_else(examined).or_else(|| {
            let weight = self.factored(curvature, arc).split_constant();
            let sign = self.strict_sign(&weight.1, arc)?;
            if self.is_equal(&weight.0, &0.into()) {
                return Some(Found::Sign(0));
            }
            self.suppose(&(weight.0 * sign), true, Licence::Scalars).then_some(Found::Sign(1))
        })
    }

    /// The limit of the slope at one end, written neatly.
    fn end_slope(&self, slope: &Expr, arc: &Span, side: i64) -> Option<Expr> {
        Some(self.tidy(&self.limit(slope, arc, side)?, arc))
    }

    fn end_value(&self, formula: &Expr, arc: &Span, side: i64) -> Option<Expr> {
        self.limit(formula, arc, side).filter(|value| !is_infinite(value))
    }

    /// Over a straight or concave arc, the supremum is at an end.
    fn of_chord(&self, formula: &Expr, slope: &Expr, arc: &Span) -> Option<Transform> {
        let end =
            |side: i64, until: Expr| Some(self.held_at(arc.end(side), &self.end_value(formula, arc, side)?, until));
        let far_slope = |side: i64| self.end_slope(slope, arc, side).filter(|slope| !is_infinite(slope));
        let (from, branches) = match (is_infinite(&arc.lower), is_infinite(&arc.upper)) {
            (true, true) => {
                let (slope, offset) = self.line(&self.factored(formula, arc))?;
                (slope.clone(), vec![self.held_at(&0.into(), &offset, slope)])
            }
            (true, false) => (far_slope(-1)?, vec![end(1, infinity(1))?]),
            (false, true) => (infinity(-1), vec![end(-1, far_slope(1)?)?]),
            (false, false) => {
                let chord = match self.quadratic(formula) {
                    Some([_, b, a]) => b + a * (&arc.lower + &arc.upper),
                    None => {
                        let width = &arc.upper - &arc.lower;
                        self.nonzero_sign(&width)?;
                        (self.end_value(formula, arc, 1)? - self.end_value(formula, arc, -1)?) / width
                    }
                };
                (infinity(-1), vec![end(-1, self.tidy(&chord, arc))?, end(1, infinity(1))?])
            }
        };
        Some(Transform { from, branches, was_compared: false })
    }

    /// Over a strictly convex arc, it is where the slope is `y`, or at the end that is nearest to that.
    fn of_convex(&self, formula: &Expr, slope: &Expr, arc: &Span) -> Option<Transform> {
        let range = Span::new(&self.end_slope(slope, arc, -1)?, &self.end_slope(slope, arc, 1)?);

        let of_family = |form: &Expr| self.attempt(|| self.of_family(form, arc));
        let known = of_family(formula).or_else(|| of_family(self.forms(formula, arc).last()?));
        let solved =
            self.attempt(|| self.solve(&(slope - &self.target), arc)).map(|point| point.replace(&self.target, &self.z));
        let point = self.tidy(&solved.or_else(|| self.derivative(known.as_ref()?))?, &range);
        let point = self.with_completed_squares(&point);
        let in_point = known.is_none().then(|| &self.z * slope - formula);
        let value = known.unwrap_or_else(|| &point * &self.z - self.at(formula, &point));
        let mut branches =
            vec![Branch { until: range.upper.clone(), value, point, slope: Some(slope.clone()), in_point }];
        let mut from = range.lower.clone();
        if !is_infinite(&arc.lower) && !is_infinite(&range.lower) {
            branches.insert(0, self.held_at(&arc.lower, &self.end_value(formula, arc, -1)?, range.lower));
            from = infinity(-1);
        }
        if !is_infinite(&arc.upper) && !is_infinite(&range.upper) {
            branches.push(self.held_at(&arc.upper, &self.end_value(formula, arc, 1)?, infinity(1)));
        }
        Some(Transform { from, branches, was_compared: false })
    }
}
