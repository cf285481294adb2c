//! Arcs whose conjugate has a customary form: a multiple of one function of a line, plus a line.

use crate::atoms::{POWER, SQRT};
use crate::calculus::Conjugate;
use crate::calculus::scalar::symbolic::{Reasoner, Span};
use crate::expr::{Curvature, Expr, Node, Number, build};

/// The terms, with constant weights taken into sums.
fn weighted_terms(formula: &Expr) -> Vec<Expr> {
    let spread = |term: Expr| match term.split_constant() {
        (weight, sum) if matches!(sum.node(), Node::Add(_)) && !sum.is_affine() => {
            weighted_terms(&sum).into_iter().map(|inner| &weight * inner).collect()
        }
        _ => vec![term],
    };
    formula.terms().into_iter().flat_map(spread).collect()
}

impl Reasoner<'_> {
    /// The conjugate of a strictly convex arc, over the range of its slopes.
    pub(super) fn of_family(&self, formula: &Expr, arc: &Span) -> Option<Expr> {
        let (line, curved): (Vec<_>, Vec<_>) = weighted_terms(formula).into_iter().partition(Expr::is_affine);
        let (tilt, offset) = self.line(&build::add(line))?;
        let (weight, core) = build::add(curved).split_constant();
        let [(base, whole)] = &core.factors().1[..] else { return None };
        let (inner, exponent) = match (base.node(), base.args_of(&POWER)) {
            _ if base.is_affine() => (base, Some(Expr::from(1))),
            (_, Some([inner, exponent])) => (inner, Some(exponent.clone())),
            (Node::Call(atom, args), _) => (&args[0], (atom.name == SQRT.name).then(|| Number::fraction(1, 2).into())),
            _ => return None,
        };
        let y = &self.z - tilt;
        let Some((scale, shift)) = self.line(inner) else {
            (*whole == 1 && base.args_of(&SQRT).is_some()).then_some(())?;
            return Some(self.of_conic(&weight, inner, &y)? - offset);
        };
        self.nonzero_sign(&scale)?;
        let y = y / scale;
        let value = match (exponent, base.node()) {
            (Some(exponent), _) => {
                let sign = if base.is_affine() && *whole != 2 { self.weak_sign(base, arc)? } else { 1 };
                let weight = weight * sign.pow(whole.unsigned_abs() % 2);
                self.of_power(&weight, &(exponent * i64::from(*whole)), &(&y * sign))
            }
            (None, Node::Call(atom, _)) if *whole == 1 && atom.curvature != Curvature::Neither => {
                let weight = weight * atom.orientation();
                let listed = atom.formula(atom.conjugate, std::slice::from_ref(&self.z), &[("y", &self.z)]).ok()?;
                let terms = self.at(&Conjugate::of(&listed).finite, &(&y / &weight)).terms();
                build::add(terms.into_iter().map(|term| term * &weight))
            }
            _ => return None,
        };
        Some(value - shift * y - offset)
    }

    /// Of `weight*u^exponent` on `u > 0`, or of a square on the whole line.
    fn of_power(&self, weight: &Expr, exponent: &Expr, y: &Expr) -> Expr {
        let neat = |constant: Expr| self.neat(&constant);
        let power = POWER.of([&(y / neat(weight * exponent)), &neat(exponent / (exponent - 1))]);
        neat(weight * (exponent - 1)) * power
    }

    /// Of `weight*sqrt(radicand)` for a quadratic radicand: an arc of an ellipse or a hyperbola.
    fn of_conic(&self, weight: &Expr, radicand: &Expr, y: &Expr) -> Option<Expr> {
        let neat = |expr: Expr| self.neat(&expr);
        let [c, b, a] = self.quadratic(radicand)?;
        let opening = self.nonzero_sign(&a)?;
        let (centre, height) = (neat(-&b / (&a * 2)), neat(c - b.pow(2) / (&a * 4)));
        let (side, sign) = (self.nonzero_sign(&height)?, self.nonzero_sign(weight)?);
        let under = neat((weight.pow(2) * &a - y.pow(2)) * (side * opening));
        Some(centre * y - neat(SQRT.of([&(height / a * (side * opening))])) * SQRT.of([&under]) * (side * sign))
    }
}
