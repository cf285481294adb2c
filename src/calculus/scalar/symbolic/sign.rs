//! Proving the sign of a smooth formula on an interval, or finding where to cut the interval.

use super::algebra::is_infinite;
use super::{Licence, Reasoner, Span};
use crate::atoms::{ABS, ENTR, LOG, SQRT};
use crate::calculus::scalar::numeric::Tape;
use crate::calculus::scalar::unfold::is_smooth;
use crate::expr::{Assumption, Constraint, Evaluator, Expr, Monotone, Node, Number, Relation, Semantics};

#[derive(Clone, Copy, PartialEq)]
pub enum Ask {
    /// A sign that allows zeros.
    Weak,
    Strict,
    /// A strict sign, or else a point inside that leads towards one.
    Cut(Licence),
}

pub enum Found {
    Sign(i64),
    /// A root of the formula or of one of its derivatives.
    Cut(Expr),
}

impl Found {
    pub fn sign(self) -> Option<i64> {
        if let Found::Sign(sign) = self { Some(sign) } else { None }
    }
}

impl Reasoner<'_> {
    pub fn examine(&self, expr: &Expr, span: &Span, ask: Ask) -> Option<Found> {
        let ask = if expr.is_constant() && ask != Ask::Weak { Ask::Strict } else { ask };
        self.attempt(|| match expr.node() {
            Node::Number(number) if number.is_zero() => Some(Found::Sign(0)),
            Node::Number(number) => (!number.value().is_nan()).then(|| Found::Sign(number.value().signum() as i64)),
            Node::Product(number, factors) => {
                let mut sign = if number.is_negative() { -1 } else { 1 };
                for (base, power) in factors.iter().filter(|(_, power)| ask != Ask::Weak || power % 2 != 0) {
                    match self.examine(base, span, ask)? {
                        Found::Sign(known) => sign *= if power % 2 == 0 { known * known } else { known },
                        cut => return Some(cut),
                    }
                }
                Some(Found::Sign(sign))
            }
            Node::Call(..) => self.of_call(expr, span, ask).or_else(|| self.of_constant(expr, ask)),
            _ if expr.is_constant() && !matches!(expr.node(), Node::Add(_)) => self.of_constant(expr, ask),
            _ if expr.is_affine() && !expr.is_constant() => self.of_line(expr, span, ask),
            _ => self.of_sum(expr, span, ask),
        })
    }

    fn of_constant(&self, expr: &Expr, ask: Ask) -> Option<Found> {
        expr.is_constant().then(|| self.stated_sign(expr, ask != Ask::Weak))?.map(Found::Sign)
    }

    fn of_call(&self, call: &Expr, span: &Span, ask: Ask) -> Option<Found> {
        let Node::Call(atom, args) = call.node() else { return None };
        let Semantics::Entrywise(function) = atom.semantics else { return None };
        let is_smooth = is_smooth(atom);
        match atom.name {
            _ if atom.range.is(Relation::Greater) => Some(Found::Sign(1)),
            _ if atom.range.is(Relation::GreaterEq) && ask == Ask::Weak => Some(Found::Sign(1)),
            // Inside a span, what is under a root is not zero: the line was cut where it is.
            _ if atom.range.is(Relation::GreaterEq) && is_smooth && !call.is_constant() => Some(Found::Sign(1)),
            name if name == ABS.name => Some(Found::Sign(self.strict_sign(&args[0], span)?.abs())),
            name if name == SQRT.name && self.strict_sign(&args[0], span) == Some(1) => Some(Found::Sign(1)),
            name if name == LOG.name => self.examine(&(&args[0] - 1), span, ask),
            name if name == ENTR.name && !call.is_constant() => self.examine(&(-&args[0] + 1), span, ask),
            _ if is_smooth && atom.monotone == Monotone::Increasing && args.len() == 1 && function(&[0.0]) == 0.0 => {
                self.examine(&args[0], span, ask)
            }
            _ => None,
        }
    }

    fn of_line(&self, line: &Expr, span: &Span, ask: Ask) -> Option<Found> {
        let (slope, offset) = self.line(line)?;
        let steepness = if ask == Ask::Weak { Ask::Weak } else { Ask::Strict };
        match self.examine(&slope, span, steepness).and_then(Found::sign) {
            Some(0) => self.examine(&offset, span, ask),
            Some(direction) => self.of_monotone(line, span, direction, ask),
            None => self.termwise(line, span, ask),
        }
    }

    /// For a formula that rises with `direction` 1, or falls with -1.
    pub fn of_monotone(&self, expr: &Expr, span: &Span, direction: i64, ask: Ask) -> Option<Found> {
        // How far the formula is, at each end, on the side of zero that leaves no root between them.
        let clearances = [-1, 1].map(|side| self.limit(expr, span, side).map(|limit| limit * (-side * direction)));
        for (clearance, sign) in clearances.iter().zip([direction, -direction]) {
            if clearance.as_ref().is_some_and(|clearance| self.is_at_most(&0.into(), clearance)) {
                return Some(Found::Sign(sign));
            }
        }
        let Ask::Cut(licence) = ask else { return None };
        for clearance in clearances {
            let overshoot = -clearance?;
            let is_known = self.is_at_most(&0.into(), &overshoot);
            (is_known || (!is_infinite(&overshoot) && self.suppose(&overshoot, false, licence))).then_some(())?;
        }
        let is_root = |guess: &Expr| {
            let is_zero = self.value_at(expr, guess).is_some_and(|value| self.is_same(&value, &0.into(), span));
            is_zero && self.is_at_most(&span.lower, guess) && self.is_at_most(guess, &span.upper)
        };
        let mut guesses = [0, 1, -1].map(Expr::from).into_iter().filter(|_| self.quadratic(expr).is_none());
        let guessed = guesses.find(|guess| self.attempt(|| is_root(guess).then_some(())).is_some());
        let root = self.tidy(&guessed.or_else(|| self.solve(expr, span))?, span);
        self.roots.borrow_mut().push((expr.clone(), root.clone()));
        Some(Found::Cut(root))
    }

    fn termwise(&self, sum: &Expr, span: &Span, ask: Ask) -> Option<Found> {
        let Node::Add(terms) = sum.node() else { return None };
        self.attempt(|| {
            let mut sign = 0;
            for term in terms {
                let known = self.weak_sign(term, span).filter(|known| known * sign >= 0)?;
                sign = if known == 0 { sign } else { known };
            }
            // A literal term makes it strict with no assumption.
            let mut terms = terms.iter().filter(|term| term.as_number().is_some()).chain(terms);
            (ask == Ask::Weak || terms.any(|term| self.strict_sign(term, span) == Some(sign)))
                .then_some(Found::Sign(sign))
        })
    }

    fn of_sum(&self, sum: &Expr, span: &Span, ask: Ask) -> Option<Found> {
        let by_factors = || {
            let factored = self.factored(sum, span);
            let is_sum = matches!(factored.node(), Node::Add(_));
            if !is_sum || (factored.is_affine() && factored.degree() != sum.degree()) {
                return self.examine(&factored, span, ask);
            }
            (factored != *sum)
                .then(|| self.termwise(&factored, span, ask))
                .flatten()
                .or_else(|| self.of_constant(&factored, ask))
                .or_else(|| self.by_squaring(&factored, span, ask))
                .or_else(|| self.by_discriminant(&factored, ask))
                .or_else(|| self.deeper(2, || self.by_slope(&factored, span, ask)))
                .or_else(|| self.by_intervals(&factored, span, ask))
        };
        self.termwise(sum, span, ask)
            .or_else(|| self.deeper(1, by_factors))
            .or_else(|| self.of_constant(sum, ask))
            .or_else(|| self.deeper(4, || self.by_slope(sum, span, ask)))
    }

    /// `a + b*sqrt(c)`, with `a` and `b` of opposite signs.
    fn by_squaring(&self, sum: &Expr, span: &Span, ask: Ask) -> Option<Found> {
        let is_root = |(base, power): &(Expr, i32)| *power == 1 && base.args_of(&SQRT).is_some();
        let root = sum.terms().iter().find_map(|term| term.factors().1.into_iter().find(is_root))?;
        let (with, without) = sum.partition(|term| term.factors().1.contains(&root));
        let weight = crate::expr::build::add(with.terms().iter().map(|term| term / &root.0));
        let squares = weight.pow(2) * &root.0.args_of(&SQRT)?[0] - without.pow(2);
        let ask = if ask == Ask::Weak { ask } else { Ask::Strict };
        self.deeper(2, || match self.examine(&squares, span, ask)?.sign()? {
            1 => self.weak_sign(&weight, span),
            -1 => self.weak_sign(&without, span),
            _ => None,
        })
        .map(Found::Sign)
    }

    fn by_discriminant(&self, sum: &Expr, ask: Ask) -> Option<Found> {
        let [c, b, a] = self.quadratic(sum).filter(|_| !sum.is_affine())?;
        let ask = if ask == Ask::Weak { ask } else { Ask::Strict };
        self.attempt(|| {
            let clearance = self.examine(&(&a * c * 4 - b.pow(2)), &Span::line(), ask)?.sign()?;
            (clearance > 0 || (clearance == 0 && ask == Ask::Weak)).then(|| self.nonzero_sign(&a))?.map(Found::Sign)
        })
    }

    /// From the values at the ends and where the slope is zero.
    fn by_slope(&self, sum: &Expr, span: &Span, ask: Ask) -> Option<Found> {
        let slope = self.derivative(sum).filter(|slope| !slope.is_zero())?;
        let cutting = if let Ask::Cut(_) = ask { ask } else { Ask::Cut(Licence::None) };
        let weakly = || (ask == Ask::Weak).then(|| self.examine(&slope, span, ask))?;
        match self.examine(&slope, span, cutting).or_else(weakly)? {
            Found::Sign(0) => self.examine(&self.limit(sum, span, -1).or_else(|| self.limit(sum, span, 1))?, span, ask),
            Found::Sign(direction) => self.of_monotone(sum, span, direction, ask),
            Found::Cut(cut) if ask == cutting => Some(Found::Cut(cut)),
            Found::Cut(cut) => {
                let before = self.examine(sum, &Span::new(&span.lower, &cut), ask)?.sign()?;
                let after = self.examine(sum, &Span::new(&cut, &span.upper), ask)?.sign()?;
                let is_clear = || ask == Ask::Weak || self.nonzero_sign(&self.at(sum, &cut)).is_some();
                (before == after && is_clear()).then_some(Found::Sign(before))
            }
        }
    }

    /// By interval arithmetic, which holds only for the values that the parameters have.
    fn by_intervals(&self, sum: &Expr, span: &Span, ask: Ask) -> Option<Found> {
        let value = |constant: &Expr| Evaluator::new().scalar(constant).ok();
        let mut tape = Tape::new();
        let place = (!sum.is_constant()).then(|| tape.add(sum, Tape::VARIABLE, &value))??;
        let (lower, upper) = (value(&span.lower)?, value(&span.upper)?);
        let relations = if ask == Ask::Weak {
            [Relation::GreaterEq, Relation::LessEq]
        } else {
            [Relation::Greater, Relation::Less]
        };
        let proved =
            relations.into_iter().position(|relation| lower < upper && tape.proves(place, relation, lower, upper))?;
        for part in [sum, &span.lower, &span.upper] {
            part.any(&mut |part| {
                if let (Some(_), Some(value)) = (part.as_symbol(), value(part)) {
                    self.facts.record(Assumption::Holds(Constraint::new(part, Relation::Equal, Number::from(value))));
                }
                false
            });
        }
        Some(Found::Sign([1, -1][proved]))
    }
}
