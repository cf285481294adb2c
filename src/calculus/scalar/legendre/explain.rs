//! The steps of a derivation.

use super::join::Run;
use super::{Branch, Study, Transform};
use crate::atoms;
use crate::calculus::Calculus;
use crate::calculus::scalar::symbolic::{Reasoner, Span, is_infinite};
use crate::expr::{Constraint, Expr, Lambda, Relation, build};

impl Reasoner<'_> {
    fn shown(&self, expr: &Expr, variable: &Expr) -> Expr {
        self.restored(&self.at(expr, variable))
    }

    /// "For `0 <= y <= 1`"
    fn range(&self, span: &Span, variable: &Expr) -> String {
        let [lower, upper] = [&span.lower, &span.upper].map(|end| self.restored(end));
        match (is_infinite(&lower), is_infinite(&upper)) {
            (true, true) => format!("For every `{variable}`"),
            (true, false) => format!("For `{variable} <= {upper}`"),
            (false, true) => format!("For `{variable} >= {lower}`"),
            _ if lower == upper => format!("For `{variable} == {lower}`"),
            _ => format!("For `{lower} <= {variable} <= {upper}`"),
        }
    }

    fn explain_pieces(&self, calculus: &Calculus<'_>, f: &Lambda, study: &Study) {
        let (x, pieces) = (&f.formal, &study.pieces);
        let mut cases = Vec::new();
        for (place, (knot, value)) in pieces.knots.iter().zip(&pieces.values).enumerate() {
            let is_special = || {
                let mut limits = self.sides(pieces, place).into_iter().flatten().flatten();
                !limits.any(|limit| self.is_same(&limit, value, &Span::line()))
            };
            if !is_infinite(value) && is_special() {
                cases.insert(0, (vec![Constraint::new(&self.z, Relation::Equal, knot)], self.neat(value)));
            }
        }
        let finite: Vec<_> = pieces.iter().filter(|(formula, _)| !is_infinite(formula)).collect();
        if finite.len() + cases.len() > 1 {
            let formulas: Vec<Expr> = pieces.iter().map(|(formula, span)| self.tidy(formula, &span)).collect();
            let whole = Run::within(&formulas, &pieces.knots).piecewise(&self.z);
            match whole.node() {
                crate::expr::Node::Piecewise(own) => cases.extend(own.iter().cloned()),
                _ => cases.push((Vec::new(), whole)),
            }
            // The end of the domain belongs to the piece inside it.
            for (conditions, _) in cases.iter_mut().filter(|(_, value)| is_infinite(value)) {
                conditions.iter_mut().for_each(|condition| condition.relation = Relation::Less);
            }
        } else {
            cases = finite.iter().map(|(formula, _)| (Vec::new(), (*formula).clone())).collect();
        }
        let (name, whole) = (format!("f({x})"), self.shown(&build::piecewise(cases), x));
        if study.is_even {
            calculus.step(
                "symmetry",
                format!("`f` is even, so it is enough to look at `{x} >= 0`."),
                [(&name, &whole)],
            );
        } else if finite.len() > 1 {
            calculus.step("pieces", "`f` has one smooth formula between each kink and the next.", [(&name, &whole)]);
        }
    }

    pub(super) fn explain_conjugate(
        &self,
        calculus: &Calculus<'_>,
        f: &Lambda,
        y: &Expr,
        (study, transform): (&Study, &Transform),
        result: &Expr,
    ) {
        let (x, name) = (&f.formal, format!("f*({y})"));
        self.explain_pieces(calculus, f, study);
        for (Branch { value, point, slope, .. }, span) in transform.branches.iter().zip(transform.spans()) {
            let (rule, place) = match slope {
                Some(slope) => {
                    ("stationary point", format!("where its slope is zero: `{y} == {}`", self.shown(slope, x)))
                }
                None => ("corner", "at a kink, a jump or an end of the domain".to_owned()),
            };
            let reason = format!("{}, `{x}*{y} - f({x})` is largest {place}.", self.range(&span, y));
            calculus.step(rule, reason, [(x.name(), &self.shown(point, y)), (&name, &self.shown(value, y))]);
        }
        let is_bounded = !is_infinite(&transform.branches[transform.branches.len() - 1].until)
            || (!study.is_even && !is_infinite(&transform.from));
        let sentences = [
            (
                transform.was_compared,
                "`f` is not convex, so each range is where that candidate beats those of the other pieces.",
            ),
            (study.is_even, "The conjugate is even too."),
            (is_bounded, "Beyond the slopes that `f` has far out, the supremum is infinite."),
        ];
        let reason: Vec<&str> = sentences.iter().filter(|(applies, _)| *applies).map(|(_, text)| *text).collect();
        let reason = if reason.is_empty() { "The cases cover the whole line.".to_owned() } else { reason.join(" ") };
        calculus.step("all cases", reason, [(&format!("f({x})"), &f.body), (&name, result)]);
    }

    pub(super) fn explain_prox(
        &self,
        calculus: &Calculus<'_>,
        f: &Lambda,
        (study, transform): (&Study, &Transform),
        result: &Expr,
    ) {
        let x = &f.formal;
        let (u, name) = (atoms::bound_variable(x, &[&f.body]), format!("prox({x})"));
        self.explain_pieces(calculus, f, study);
        for (Branch { point, slope, .. }, span) in transform.branches.iter().zip(transform.spans()) {
            let (rule, place) = match slope {
                Some(slope) => {
                    ("stationary point", format!("makes the slope zero: `{} == {x}`", self.shown(slope, &u)))
                }
                None => ("corner", "stays at a kink, a jump or an end of the domain".to_owned()),
            };
            let reason = format!("{}, the minimiser `{u}` {place}.", self.range(&span, x));
            calculus.step(rule, reason, [(u.name(), &self.shown(point, x))]);
        }
        let reason = match (transform.was_compared, study.is_even) {
            (true, _) => "Each range is where that candidate has the lowest value. Where two tie, both are minimisers.",
            (_, true) => "The prox of an even function is odd.",
            _ => "The cases cover the whole line.",
        };
        calculus.step("all cases", reason, [(&format!("f({x})"), &f.body), (&name, result)]);
    }
}
