//! Convex envelopes that are plain from the function itself, whether or not its conjugate has a closed form.

use crate::atoms::ABS;
use crate::calculus::scalar::symbolic::{Ask, Found, Licence, Reasoner, Span, is_infinite};
use crate::calculus::{Calculus, Conjugate};
use crate::expr::{Constraint, Expr, Lambda, Relation, build};

const MOST_TURNS: usize = 8;

/// The biconjugate of `f`, if `f` is closed and convex, or is even and convex beyond its lowest points.
pub fn envelope(f: &Lambda, calculus: &Calculus<'_>) -> Option<Expr> {
    let reasoner = Reasoner::new(calculus.facts, Licence::None);
    let (body, x) = (reasoner.body(f)?, &f.formal);
    if reasoner.attempt(|| reasoner.is_closed_convex(&body, &Span::line())).is_some() {
        calculus.step(
            "Fenchel-Moreau",
            "A closed convex function is its own biconjugate.",
            [(&format!("f**({x})"), &f.body)],
        );
        return Some(f.body.clone());
    }
    let (place, least) = reasoner.attempt(|| reasoner.well(&body))?;
    let between = vec![Constraint::new(ABS.of([x]), Relation::LessEq, reasoner.restored(&place))];
    let Conjugate { finite, domain } = Conjugate::of(&f.body);
    let result =
        build::piecewise(vec![(between, reasoner.restored(&least)), (Vec::new(), finite)]) + build::indicator(domain);
    let reason = "`f` is even, and convex beyond its two lowest points. The envelope joins those by a flat line.";
    calculus.step("two wells", reason, [(&format!("f**({x})"), &result)]);
    Some(result)
}

impl Reasoner<'_> {
    fn is_closed_convex(&self, body: &Expr, span: &Span) -> Option<()> {
        let pieces = self.pieces(body, span)?;
        self.is_convex(&pieces)?;
        let is_closed = |knot: usize| {
            let limits = self.sides(&pieces, knot);
            limits
                .is_some_and(|limits| limits.iter().flatten().all(|limit| self.is_at_most(&pieces.values[knot], limit)))
        };
        let mut knots = (0..pieces.knots.len()).filter(|knot| !is_infinite(&pieces.knots[*knot]));
        (pieces.formulas.iter().any(|formula| !is_infinite(formula)) && knots.all(is_closed)).then_some(())
    }

    /// The last turning point of an even function and its value, if it is the lowest and the function is convex from there.
    fn well(&self, body: &Expr) -> Option<(Expr, Expr)> {
        let pieces = Some(self.study(body)?).filter(|study| study.is_even)?.pieces;
        let (formula, mut span) = pieces.iter().rfind(|(formula, _)| !is_infinite(formula))?;
        let slope = self.derivative(formula)?;
        for _ in 0..MOST_TURNS {
            let Found::Cut(cut) = self.examine(&slope, &span, Ask::Cut(Licence::None))? else { break };
            span.lower = cut;
        }
        let least = self.neat(&self.value_at(formula, &span.lower)?);
        self.is_closed_convex(body, &Span::new(&span.lower, &Expr::infinity()))?;
        let is_above =
            |(formula, span): (&Expr, Span)| is_infinite(formula) || self.is_nonnegative(&(formula - &least), &span);
        let is_lowest = pieces.iter().all(is_above) && pieces.values.iter().all(|value| self.is_at_most(&least, value));
        is_lowest.then_some((span.lower, least))
    }
}
