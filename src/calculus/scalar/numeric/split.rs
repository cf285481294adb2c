//! Cutting the line into intervals on each of which a function is one smooth formula.

use super::enclose::{Signs, middle};
use super::source::{Part, Source};
use super::tape::{Op, Tape, settled_sum};
use crate::calculus::scalar::unfold::sign_outside;
use crate::expr::{EvalError, Interval, Relation};
use crate::prox::Piece;

const MOST_SEGMENTS: usize = 4096;
/// Knots closer than this, relative to their size, differ by rounding alone.
const SAME_KNOT: f64 = 1e-14;

#[derive(Clone, Debug)]
pub(super) enum Formula {
    Infinite,
    Quadratic(Piece),
    Smooth(Tape, usize),
}

/// A function of one number, with numbers for its parameters.
#[derive(Clone, Debug)]
pub(in crate::calculus::scalar) struct Segments {
    /// From `-inf` to `inf`.
    pub knots: Vec<f64>,
    /// Strictly between each knot and the next.
    pub(super) formulas: Vec<Formula>,
    /// At each knot.
    pub(super) values: Vec<f64>,
}

impl Source {
    /// The function at one entry. Outside its domain it is `inf`, whatever its curvature.
    pub fn segments(&self, entry: usize) -> Result<Segments, EvalError> {
        let mut whole = Segments { knots: vec![f64::NEG_INFINITY], formulas: Vec::new(), values: vec![f64::INFINITY] };
        let mut cuts = vec![f64::INFINITY];
        let branchings = self.parts.iter().filter(|part| matches!(part, Part::Cases(_))).count();
        while let Some(&upper) = cuts.last() {
            let lower = whole.knots[whole.formulas.len()];
            if branchings.max(whole.knots.len() + cuts.len()) > MOST_SEGMENTS {
                return Err(EvalError::Invalid(format!("a function of one number has over {MOST_SEGMENTS} pieces")));
            }
            match self.formula(entry, lower, upper) {
                Err(cut) => cuts.push(cut),
                Ok(formula) => {
                    let at_knot = upper.is_finite().then(|| self.formula(entry, upper, upper).ok()).flatten();
                    whole.push(formula, upper, at_knot.map_or(f64::INFINITY, |formula| formula.value(upper)));
                    cuts.pop();
                }
            }
        }
        Ok(whole)
    }

    /// The formula on an open interval or at a point, or a point inside at which it changes.
    fn formula(&self, entry: usize, lower: f64, upper: f64) -> Result<Formula, f64> {
        let places = vec![None; self.parts.len()];
        let mut cell = Cell { source: self, entry, lower, upper, tape: Tape::new(), places };
        let place = cell.resolve(self.parts.len() - 1)?;
        Ok(match cell.tape.quadratic(place) {
            Some(piece) if !piece.constant.is_finite() => Formula::Infinite,
            Some(piece) => Formula::Quadratic(piece),
            None => {
                let (tape, [place]) = cell.tape.only([place]);
                Formula::Smooth(tape, place)
            }
        })
    }
}

impl Formula {
    fn value(&self, z: f64) -> f64 {
        match self {
            Formula::Infinite => f64::INFINITY,
            Formula::Quadratic(piece) => piece.jet(z).value,
            Formula::Smooth(tape, place) => tape.value(*place, z),
        }
    }

    /// The limit at `end`, coming from the side of `other`.
    pub fn limit(&self, end: f64, other: f64) -> f64 {
        if let Formula::Smooth(tape, place) = self { tape.limit(*place, end, other) } else { self.value(end) }
    }
}

impl Segments {
    /// Adds the next formula, which holds up to `upper`, and the value there.
    fn push(&mut self, formula: Formula, upper: f64, value: f64) {
        let count = self.formulas.len();
        let (knot, at_knot) = (self.knots[count], self.values[count]);
        let goes_on = match (self.formulas.last(), &formula) {
            (Some(Formula::Infinite), Formula::Infinite) => at_knot == f64::INFINITY,
            (Some(Formula::Quadratic(a)), Formula::Quadratic(b)) => a == b && a.jet(knot).value == at_knot,
            _ => false,
        };
        if goes_on {
            (self.knots[count], self.values[count]) = (upper, value);
            return;
        }
        // A formula such as `x*log(x)` means its limit where it has no value, and so does a pole.
        if at_knot.is_nan() || at_knot == f64::NEG_INFINITY {
            let before = self.formulas[count - 1].limit(knot, self.knots[count - 1]);
            self.values[count] = before.min(formula.limit(knot, upper));
        }
        self.formulas.push(formula);
        self.knots.push(upper);
        self.values.push(value);
    }

    pub fn value(&self, z: f64) -> f64 {
        let after = self.knots.partition_point(|knot| *knot < z);
        if after == 0 || self.knots[after] == z { self.values[after] } else { self.formulas[after - 1].value(z) }
    }
}

/// The sign changes of a quadratic, and its double root, strictly between two points.
pub(super) fn quadratic_signs(piece: Piece, lower: f64, upper: f64) -> Signs {
    let Piece { square, linear, constant } = piece;
    let discriminant = settled_sum(linear * linear, -4.0 * square * constant);
    let larger = -0.5 * (linear + discriminant.sqrt().copysign(linear));
    let mut changes = match () {
        _ if square == 0.0 => vec![-constant / linear],
        _ if discriminant == 0.0 => vec![larger / square; 2],
        _ => vec![larger / square, constant / larger],
    };
    let is_clear = |root: f64, end: f64| (root - end).abs() > SAME_KNOT * root.abs();
    changes.retain(|root| lower < *root && *root < upper && is_clear(*root, lower) && is_clear(*root, upper));
    changes.iter_mut().for_each(|root| *root += 0.0);
    changes.sort_by(f64::total_cmp);
    let upper = changes.first().copied().unwrap_or(upper);
    let inside = match (lower.is_finite(), upper.is_finite()) {
        (true, true) => lower.midpoint(upper),
        (true, false) => lower + lower.abs().max(1.0),
        (false, true) => upper - upper.abs().max(1.0),
        (false, false) => middle(lower, upper),
    };
    Signs { first: sign_of(piece.jet(inside).value), changes }
}

fn sign_of(value: f64) -> f64 {
    if value == 0.0 { 0.0 } else { value.signum() }
}

/// An open interval or a point, with the formulas that the parts have on it.
struct Cell<'a> {
    source: &'a Source,
    entry: usize,
    lower: f64,
    upper: f64,
    tape: Tape,
    places: Vec<Option<usize>>,
}

impl Cell<'_> {
    fn infinite(&self, place: usize) -> Option<f64> {
        self.tape.as_constant(place).filter(|value| value.is_infinite())
    }

    fn sign(&mut self, place: usize) -> Result<f64, f64> {
        let (lower, upper) = (self.lower, self.upper);
        let signs = match self.tape.quadratic(place) {
            Some(piece) if lower == upper => {
                let size = (piece.square * lower * lower).abs() + (piece.linear * lower).abs();
                let value = piece.jet(lower).value;
                return Ok(if value.abs() <= 2.0 * SAME_KNOT * size { 0.0 } else { sign_of(value) });
            }
            None if lower == upper => {
                let is_clear = self.tape.around(place, lower).is(Relation::NotEqual);
                return Ok(if is_clear { self.tape.value(place, lower).signum() } else { 0.0 });
            }
            Some(piece) => quadratic_signs(piece, lower, upper),
            None => {
                // A product or a power is zero where a factor is, even if its sign does not change there.
                match self.tape.ops[place] {
                    Op::Whole(base, power) => return Ok(self.sign(base)?.powi(power.saturating_abs())),
                    Op::Product(a, b) => return Ok(self.sign(a)? * self.sign(b)?),
                    _ => {}
                }
                let (mut tape, [place]) = self.tape.only([place]);
                let slope = tape.derivative(place);
                tape.signs([place, slope], lower, upper)
            }
        };
        signs.changes.first().map_or(Ok(signs.first), |cut| Err(*cut))
    }

    fn compare(&mut self, a: usize, b: usize) -> Result<f64, f64> {
        match (self.infinite(a), self.infinite(b)) {
            (None, None) => {
                let minus = self.tape.scaled(b, -1.0);
                let difference = self.tape.sum(a, minus);
                self.sign(difference)
            }
            (a, b) if a == b => Ok(0.0),
            (a, b) => Ok((a.unwrap_or(0.0) - b.unwrap_or(0.0)).signum()),
        }
    }

    /// `op` of `arg`, or an infinity of sign `outside` where `arg` is below `least`.
    fn guarded(&mut self, op: Op, arg: usize, least: f64, outside: f64) -> Result<usize, f64> {
        let bound = self.tape.constant(least);
        let is_outside = self.infinite(arg).is_some() || self.compare(arg, bound)? < 0.0;
        Ok(if is_outside { self.tape.constant(outside * f64::INFINITY) } else { self.tape.unary(op) })
    }

    fn resolve(&mut self, part: usize) -> Result<usize, f64> {
        if let Some(place) = self.places[part] {
            return Ok(place);
        }
        let place = match &self.source.parts[part] {
            Part::Variable => Tape::VARIABLE,
            Part::Constant(weights) => self.tape.constant(weights.at(self.entry)),
            Part::Sum(terms) => {
                let (mut sum, mut infinite) = (self.tape.constant(0.0), None::<f64>);
                for term in terms {
                    let term = self.resolve(*term)?;
                    match self.infinite(term) {
                        Some(value) => infinite = Some(infinite.map_or(value, |known| known.max(value))),
                        None => sum = self.tape.sum(sum, term),
                    }
                }
                infinite.map_or(sum, |value| self.tape.constant(value))
            }
            Part::Product(number, factors) => self.product(*number, factors)?,
            Part::Power(base, exponent) => {
                let (base, exponent) = (self.resolve(*base)?, exponent.at(self.entry));
                let outside = if 0.0 < exponent && exponent < 1.0 { -1.0 } else { 1.0 };
                self.guarded(Op::Power(base, exponent), base, 0.0, outside)?
            }
            Part::Call(atom, arg) => {
                let arg = self.resolve(*arg)?;
                self.guarded(Op::Call(atom, arg), arg, atom.domain.lower, sign_outside(atom) as f64)?
            }
            Part::Cases(cases) => 'chosen: {
                'cases: for (tests, value) in cases {
                    for (lhs, relation, rhs) in tests {
                        let (lhs, rhs) = (self.resolve(*lhs)?, self.resolve(*rhs)?);
                        if !Interval::point(self.compare(lhs, rhs)?).is(*relation) {
                            continue 'cases;
                        }
                    }
                    break 'chosen self.resolve(*value)?;
                }
                self.tape.constant(f64::INFINITY)
            }
        };
        self.places[part] = Some(place);
        Ok(place)
    }

    fn product(&mut self, number: f64, factors: &[(usize, i32)]) -> Result<usize, f64> {
        let (mut product, mut infinite) = (self.tape.constant(number), None);
        for (base, power) in factors {
            let base = self.resolve(*base)?;
            if *power < 0 {
                self.sign(base)?;
            }
            let factor = self.tape.unary(Op::Whole(base, *power));
            match self.infinite(factor) {
                Some(value) => infinite = Some(infinite.unwrap_or(1.0) * value),
                None => product = self.tape.product(product, factor),
            }
        }
        // A zero weight leaves a domain as it is.
        let is_flipped = self.tape.as_constant(product).is_some_and(|weight| weight < 0.0);
        Ok(infinite.map_or(product, |value| self.tape.constant(if is_flipped { -value } else { value })))
    }
}
