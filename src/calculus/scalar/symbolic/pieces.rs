//! A function as smooth formulas between knots.

use super::algebra::{infinity, is_infinite};
use super::{Ask, Found, Licence, Reasoner, Span};
use crate::atoms::{ABS, POWER};
use crate::calculus::scalar::unfold::{is_smooth, sign_outside, unfold};
use crate::expr::{Atom, Constraint, Expr, Interval, Node, Number, Relation, build};
use std::collections::HashMap;

const MOST_PIECES: usize = 48;

#[derive(Clone, Debug)]
pub struct Pieces {
    /// In order, though neighbours may be equal for some values of the parameters. The ends may be infinite.
    pub knots: Vec<Expr>,
    /// Strictly between each knot and the next. `inf` outside the domain.
    pub formulas: Vec<Expr>,
    /// At each knot. `inf` outside the domain.
    pub values: Vec<Expr>,
}

impl Pieces {
    /// Each formula, with its span.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (&Expr, Span)> + ExactSizeIterator {
        self.formulas.iter().zip(self.knots.windows(2)).map(|(formula, ends)| (formula, Span::new(&ends[0], &ends[1])))
    }

    /// The span of the formula at `place`.
    pub fn span(&self, place: usize) -> Span {
        Span::new(&self.knots[place], &self.knots[place + 1])
    }
}

impl Reasoner<'_> {
    /// The pieces of `body` from one end of `on` to the other.
    pub fn pieces(&self, body: &Expr, on: &Span) -> Option<Pieces> {
        let mut unfolded = HashMap::new();
        let mut resolve = |span: Span| {
            let formula =
                Cell { reasoner: self, span, unfolded: &mut unfolded, resolved: HashMap::new() }.resolve(body)?;
            Ok(if is_infinite(&formula) { infinity(1) } else { formula })
        };
        let (mut knots, mut formulas, mut cuts) = (vec![on.lower.clone()], Vec::new(), vec![on.upper.clone()]);
        while let Some(upper) = cuts.last().filter(|_| on.lower != on.upper) {
            (knots.len() + cuts.len() <= MOST_PIECES).then_some(())?;
            match resolve(Span::new(&knots[formulas.len()], upper)) {
                Ok(formula) => {
                    formulas.push(formula);
                    knots.extend(cuts.pop());
                }
                Err(Some(cut)) => cuts.push(cut),
                Err(None) => return None,
            }
        }
        let mut pieces = Pieces { knots, formulas, values: Vec::new() };
        while let Some(knot) = pieces.knots.get(pieces.values.len()).cloned() {
            let place = pieces.values.len();
            let formula = if is_infinite(&knot) { infinity(1) } else { resolve(Span::new(&knot, &knot)).ok()? };
            let is_shared = |neighbour: usize| pieces.formulas.get(neighbour) == Some(&formula);
            let (before, after) = (place > 0 && is_shared(place - 1), is_shared(place));
            let value = self.attempt(|| self.value_at(&formula, &knot));
            let is_smooth = || self.attempt(|| self.value_at(&self.derivative(&formula)?, &knot)).is_some();
            if before && after && value.is_some() && is_smooth() {
                pieces.knots.remove(place);
                pieces.formulas.remove(place);
                continue;
            }
            // A formula means its limit where it has no value.
            let is_inside = pieces.formulas.get(place).is_some_and(|next| !is_infinite(next));
            let value = value.or_else(|| match after || (is_inside && !before) {
                true => self.limit(&formula, &pieces.span(place), -1),
                false => self.limit(&formula, &pieces.span(place.checked_sub(1)?), 1),
            })?;
            pieces.values.push(if is_infinite(&value) { infinity(1) } else { value });
        }
        Some(pieces)
    }
}

/// Why a function has no one formula on a span: a point to cut it at, or `None` if that cannot be told.
type Stop = Option<Expr>;

struct Cell<'a> {
    reasoner: &'a Reasoner<'a>,
    span: Span,
    unfolded: &'a mut HashMap<Expr, Option<Expr>>,
    resolved: HashMap<Expr, Expr>,
}

impl Cell<'_> {
    fn resolve(&mut self, expr: &Expr) -> Result<Expr, Stop> {
        if expr.is_affine() {
            return Ok(expr.clone());
        }
        if let Some(known) = self.resolved.get(expr) {
            return Ok(known.clone());
        }
        let formula = match expr.node() {
            Node::Add(terms) => self.sum(terms)?,
            Node::Product(number, factors) => self.product(*number, factors)?,
            Node::Call(atom, args) if is_smooth(atom) && args[1..].iter().all(Expr::is_constant) => {
                self.call(atom, args)?
            }
            Node::Piecewise(cases) => self.choose(cases, Licence::Scalars)?,
            Node::Indicator(all) => self.choose(&[(all.clone(), 0.into())], Licence::All)?,
            _ => {
                let unfolded = self.unfolded.entry(expr.clone()).or_insert_with(|| unfold(expr)).clone();
                self.resolve(&unfolded.ok_or(None)?)?
            }
        };
        self.resolved.insert(expr.clone(), formula.clone());
        Ok(formula)
    }

    fn sum(&mut self, terms: &[Expr]) -> Result<Expr, Stop> {
        // Outside a set the kinks of the other terms do not matter, nor does their order.
        for set in terms.iter().filter(|term| term.as_set().is_some()) {
            if let Some(outside) = Some(self.resolve(set)?).filter(is_infinite) {
                return Ok(outside);
            }
        }
        let mut resolved = Vec::new();
        for term in terms {
            match self.resolve(term)? {
                outside if outside == infinity(1) => return Ok(outside),
                term => resolved.push(term),
            }
        }
        Ok(if resolved.iter().any(is_infinite) { infinity(-1) } else { build::add(resolved) })
    }

    fn product(&mut self, number: Number, factors: &[(Expr, i32)]) -> Result<Expr, Stop> {
        let (mut resolved, mut outside) = (Vec::new(), None::<Expr>);
        for (base, power) in factors {
            match self.resolve(base)? {
                // One over an infinity would be finite again.
                base if is_infinite(&base) && *power < 0 => return Err(None),
                base if is_infinite(&base) => outside = Some(outside.unwrap_or_else(|| 1.into()) * base.pow(*power)),
                formula => {
                    if *power < 0
                        && !base.is_constant()
                        && self.sign(&formula, Licence::Scalars)? == 0
                        && formula.is_constant()
                    {
                        return Err(None);
                    }
                    resolved.push((formula, *power));
                }
            }
        }
        let product = build::product(number, resolved);
        let is_negative = || product.is_constant() && self.reasoner.facts.knows(&product, Relation::Less);
        Ok(outside.map_or_else(|| product.clone(), |outside| if is_negative() { -outside } else { outside }))
    }

    fn call(&mut self, atom: &'static Atom, args: &[Expr]) -> Result<Expr, Stop> {
        let arg = self.resolve(&args[0])?;
        let least = Expr::from(Number::from(atom.domain.lower));
        if is_infinite(&arg) || self.compare(&arg, &least, Licence::Scalars)? < 0 {
            let is_root = |exponent: &Expr| self.reasoner.facts.knows(&(exponent * (exponent - 1)), Relation::Less);
            return Ok(infinity(if atom.name == POWER.name && is_root(&args[1]) { -1 } else { sign_outside(atom) }));
        }
        let call = build::call(atom, [arg].into_iter().chain(args[1..].iter().cloned()).collect());
        // The root of a square has just become an absolute value.
        let has_kink = call.any(&mut |part| part.args_of(&ABS).is_some() && !part.is_constant());
        if has_kink { self.resolve(&call) } else { Ok(call) }
    }

    fn choose(&mut self, cases: &[(Vec<Constraint>, Expr)], licence: Licence) -> Result<Expr, Stop> {
        'cases: for (conditions, value) in cases {
            for condition in conditions {
                let (lhs, rhs) = (self.resolve(&condition.lhs)?, self.resolve(&condition.rhs)?);
                let sign = match self.compare(&lhs, &rhs, licence) {
                    Err(None) if is_tie_harmless(cases) => self.loose_sign(&(lhs - rhs))?,
                    sign => sign?,
                };
                if condition.is_semidefinite() {
                    return Err(None);
                } else if !Interval::point(sign as f64).is(condition.relation) {
                    continue 'cases;
                }
            }
            return self.resolve(value);
        }
        Ok(infinity(1))
    }

    fn compare(&self, a: &Expr, b: &Expr, licence: Licence) -> Result<i64, Stop> {
        let rank = |side: &Expr| i64::from(is_infinite(side)) * if side.leads_with_minus() { -1 } else { 1 };
        if is_infinite(a) || is_infinite(b) { Ok((rank(a) - rank(b)).signum()) } else { self.sign(&(a - b), licence) }
    }

    fn sign(&self, expr: &Expr, licence: Licence) -> Result<i64, Stop> {
        let Cell { reasoner, span, .. } = self;
        if span.lower == span.upper {
            // Where two knots meet for some values of the parameters, they are taken as apart.
            let value = reasoner.value_at(expr, &span.lower).ok_or(None)?;
            return reasoner.weak_sign(&value, span).ok_or(None);
        }
        match reasoner.examine(expr, span, Ask::Cut(licence)) {
            Some(Found::Sign(sign)) => Ok(sign),
            Some(Found::Cut(cut)) => Err(Some(cut)),
            None if expr.is_constant() && reasoner.is_equal(expr, &0.into()) => Ok(0),
            None => Err(None),
        }
    }

    /// The sign of a formula with a constant factor that may be zero.
    fn loose_sign(&self, expr: &Expr) -> Result<i64, Stop> {
        let (weight, rest) = self.reasoner.factored(expr, &self.span).split_constant();
        Ok(self.reasoner.weak_sign(&weight, &self.span).ok_or(None)? * self.sign(&rest, Licence::Scalars)?)
    }
}

/// Whether there are two cases that agree wherever the condition is a tie, as those of `maximum` do.
fn is_tie_harmless(cases: &[(Vec<Constraint>, Expr)]) -> bool {
    let [(conditions, first), (otherwise, second)] = cases else { return false };
    let ([condition], []) = (&conditions[..], &otherwise[..]) else { return false };
    ((first - second) / condition.excess()).as_number().is_some()
}
