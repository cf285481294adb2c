//! Whether a function is convex, and which way it moves.

use super::numeric::Source;
use super::symbolic::{Licence, Pieces, Reasoner, Span, is_infinite};
use super::unfold::{is_smooth, unfold};
use super::{Convexity, Profile};
use crate::atoms::{MAXIMUM, MINIMUM};
use crate::expr::{Curvature, Evaluator, Expr, Facts, Interval, Lambda, Monotone, Node, Number, Relation, build};
use std::collections::HashMap;

/// How many entries are searched for points that refute convexity.
const MOST_ENTRIES: usize = 64;

/// The profile of `f` on `on`.
pub fn profile(f: &Lambda, on: Interval, facts: &Facts) -> Profile {
    let span = Span::new(&Number::from(on.lower).into(), &Number::from(on.upper).into());
    let reasoner = Reasoner::new(facts, Licence::None);
    let mut monotone = Monotone::Neither;
    let by_pieces = || {
        let pieces = reasoner.pieces(&reasoner.body(f)?, &span)?;
        let moves = |direction: &i64| reasoner.attempt(|| reasoner.moves(&pieces, *direction)).is_some();
        monotone = match [1, -1].into_iter().find(moves) {
            Some(1) => Monotone::Increasing,
            Some(_) => Monotone::Decreasing,
            None => Monotone::Neither,
        };
        let is_convex = reasoner.attempt(|| reasoner.is_convex(&pieces)).is_some();
        (is_convex || monotone != Monotone::Neither).then_some(is_convex)
    };
    let by_rules = || Rules { f, span: &span, facts }.parts(&f.body, 1).then_some(());
    let convexity = match facts.attempt(by_pieces) == Some(true) || facts.attempt(by_rules).is_some() {
        true => Convexity::Convex,
        false => witness(f, on).map_or(Convexity::Unknown, |(a, b)| Convexity::Refuted(a, b)),
    };
    let is_piecewise_quadratic = degree(&f.body, &mut HashMap::new()).is_some_and(|degree| degree <= 2);
    Profile { convexity, monotone, is_piecewise_quadratic }
}

fn witness(f: &Lambda, on: Interval) -> Option<(f64, f64)> {
    let source = Source::of(f, &Evaluator::new()).ok()?;
    let lower = if on.lower_open { on.lower.next_up() } else { on.lower };
    let upper = if on.upper_open { on.upper.next_down() } else { on.upper };
    (0..source.entries.min(MOST_ENTRIES)).find_map(|entry| source.segments(entry).ok()?.witness(lower, upper))
}

/// The highest degree of any piece, if all are polynomials.
fn degree(expr: &Expr, known: &mut HashMap<Expr, Option<u32>>) -> Option<u32> {
    if let Some(found) = known.get(expr) {
        return *found;
    }
    let found = match expr.node() {
        _ if expr.is_affine() => return Some((!expr.is_constant()).into()),
        Node::Indicator(_) => Some(0),
        Node::Add(terms) => terms.iter().try_fold(0, |most, term| Some(degree(term, known)?.max(most))),
        Node::Piecewise(cases) => cases.iter().try_fold(0, |most, (_, value)| Some(degree(value, known)?.max(most))),
        Node::Product(_, factors) => factors.iter().try_fold(0u32, |sum, (base, power)| match degree(base, known)? {
            0 => Some(sum),
            own => sum.checked_add(own.checked_mul(u32::try_from(*power).ok()?)?),
        }),
        Node::Call(atom, _) if is_smooth(atom) => None,
        _ => degree(&unfold(expr)?, known),
    };
    known.insert(expr.clone(), found);
    found
}

impl Reasoner<'_> {
    /// The limits from the left and the right at a knot, where there is a piece on that side.
    pub(super) fn sides(&self, pieces: &Pieces, knot: usize) -> Option<[Option<Expr>; 2]> {
        let limit = |place: Option<usize>, side| match place.filter(|place| *place < pieces.formulas.len()) {
            Some(place) => self.limit(&pieces.formulas[place], &pieces.span(place), side).map(Some),
            None => Some(None),
        };
        Some([limit(knot.checked_sub(1), 1)?, limit(Some(knot), -1)?])
    }

    /// Succeeds if the function is convex, but perhaps for its values at the ends of its domain being too high.
    pub(super) fn is_convex(&self, pieces: &Pieces) -> Option<()> {
        let is_finite = |formula: &Expr| !is_infinite(formula);
        let finite_knots = || (0..pieces.values.len()).filter(|knot| is_finite(&pieces.values[*knot]));
        let ends = pieces.formulas.iter().position(is_finite).zip(pieces.formulas.iter().rposition(is_finite));
        let Some((first, last)) = ends else { return (finite_knots().count() <= 1).then_some(()) };
        finite_knots().all(|knot| (first..=last + 1).contains(&knot)).then_some(())?;
        for knot in (first..=last + 1).filter(|knot| !is_infinite(&pieces.knots[*knot])) {
            let (value, [before, after]) = (&pieces.values[knot], self.sides(pieces, knot)?);
            let is_joined = match () {
                _ if knot == first => {
                    after.is_some_and(|after| self.is_at_most(&after, value) && after != -Expr::infinity())
                }
                _ if knot > last => {
                    before.is_some_and(|before| self.is_at_most(&before, value) && before != -Expr::infinity())
                }
                _ => is_finite(value) && self.is_equal(&before?, value) && self.is_equal(&after?, value),
            };
            is_joined.then_some(())?;
        }
        let mut slope_before: Option<Expr> = None;
        for (place, (formula, span)) in pieces.iter().enumerate().take(last + 1).skip(first) {
            let slope = self.derivative(formula)?;
            self.is_nonnegative(&self.derivative(&slope)?, &span).then_some(())?;
            if let Some(before) = &slope_before {
                self.is_at_most(before, &self.limit(&slope, &span, -1)?).then_some(())?;
            }
            slope_before = if place < last { Some(self.limit(&slope, &span, 1)?) } else { None };
        }
        Some(())
    }

    /// Succeeds if the function never falls (`direction` 1) or never rises (-1).
    fn moves(&self, pieces: &Pieces, direction: i64) -> Option<()> {
        let is_ordered = |a: &Expr, b: &Expr| if direction > 0 { self.is_at_most(a, b) } else { self.is_at_most(b, a) };
        for (formula, span) in pieces.iter() {
            self.is_nonnegative(&(self.derivative(formula)? * direction), &span).then_some(())?;
        }
        for knot in (0..pieces.knots.len()).filter(|knot| !is_infinite(&pieces.knots[*knot])) {
            let (value, [before, after]) = (&pieces.values[knot], self.sides(pieces, knot)?);
            let is_in_order = before.is_none_or(|before| is_ordered(&before, value))
                && after.is_none_or(|after| is_ordered(value, &after));
            is_in_order.then_some(())?;
        }
        Some(())
    }
}

/// The rules of composition, for functions whose knots have no closed form or no fixed order.
struct Rules<'a> {
    f: &'a Lambda,
    span: &'a Span,
    facts: &'a Facts,
}

impl Rules<'_> {
    /// Whether `sign*expr` is convex.
    fn is_convex(&self, expr: &Expr, sign: i64) -> bool {
        let by_pieces = || {
            let reasoner = Reasoner::new(self.facts, Licence::None);
            let body = reasoner.body(&Lambda { body: expr * sign, ..self.f.clone() })?;
            reasoner.is_convex(&reasoner.pieces(&body, self.span)?)
        };
        self.facts.attempt(|| self.parts(expr, sign).then_some(())).or_else(|| self.facts.attempt(by_pieces)).is_some()
    }

    /// Whether `sign*expr` is convex because its parts are.
    fn parts(&self, expr: &Expr, sign: i64) -> bool {
        match expr.node() {
            _ if expr.is_affine() => true,
            Node::Add(terms) => terms.iter().all(|term| self.is_convex(term, sign)),
            Node::Indicator(all) => {
                sign > 0
                    && all.iter().all(|one| match one.relation {
                        Relation::Equal => one.is_affine(),
                        Relation::LessEq | Relation::GreaterEq => self.is_convex(&one.excess(), 1),
                        _ => false,
                    })
            }
            Node::Product(..) => match (expr.split_constant(), &expr.factors().1[..]) {
                (_, [(base, power)]) if base.is_affine() && *power > 0 && power % 2 == 0 => {
                    expr.leads_with_minus() == (sign < 0)
                }
                ((weight, core), _) if core != *expr && !weight.is_one() => [1, -1]
                    .into_iter()
                    .any(|own| self.facts.is_nonnegative(&(&weight * own)) && self.is_convex(&core, sign * own)),
                (_, [(base, power)]) => {
                    sign > 0 && *power > 1 && self.facts.knows(base, Relation::GreaterEq) && self.is_convex(base, 1)
                }
                _ => false,
            },
            Node::Call(atom, args) if atom.is_entrywise() && atom.curvature != Curvature::Neither => {
                let is_extreme = atom.name == MAXIMUM.name || atom.name == MINIMUM.name;
                let is_first_fit = || match atom.monotone {
                    _ if args[0].is_affine() => true,
                    Monotone::Increasing => self.is_convex(&args[0], sign),
                    Monotone::Decreasing => self.is_convex(&args[0], -sign),
                    _ => false,
                };
                let is_fit = |other: &Expr| other.is_constant() || (is_extreme && self.is_convex(other, sign));
                atom.orientation() == sign && args[1..].iter().all(is_fit) && is_first_fit()
            }
            Node::Apply(applied) if applied.scale.is_none() => {
                let function = Lambda { name: None, ..applied.function.clone() };
                let inner = Rules { f: &function, span: &Span::line(), facts: self.facts };
                (applied.arg.is_affine() && inner.is_convex(&function.body, sign))
                    || self.parts(&build::apply(function.clone(), applied.arg.clone(), None), sign)
            }
            _ => false,
        }
    }
}
