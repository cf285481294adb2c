//! A convex function as engines see it.

use super::Source;
use super::split::{Formula, Segments};
use super::tape::Tape;
use crate::atoms::{ABS, POWER};
use crate::calculus::scalar::Minimum;
use crate::expr::{EvalError, Evaluator, Expr, Lambda, Node};
use crate::prox::{Curve, Jet, Piece, PiecewiseQuadratic, Smooth};
use std::sync::Arc;

/// The curves of a convex function whose parameters may differ by entry. Each costs the same, however many there are.
pub struct Curves {
    source: Source,
    /// A curve that engines know by name, and that the function is if their domains agree.
    named: Option<Curve>,
}

impl Curves {
    /// # Errors
    /// If a parameter has no value.
    pub fn new(f: &Lambda, parameters: &Evaluator<'_>) -> Result<Self, EvalError> {
        let finite = f.body.partition(|term| term.as_set().is_some()).1;
        Ok(Self { source: Source::of(f, parameters)?, named: named(&finite, &f.formal, parameters) })
    }

    /// The global minimum at one entry. For this the function need not be convex.
    ///
    /// # Errors
    /// If it has too many pieces.
    pub fn minimum(&self, entry: usize) -> Result<Minimum, EvalError> {
        Ok(self.source.segments(entry)?.minimum(Piece::default()))
    }

    /// The curve at one entry.
    ///
    /// # Errors
    /// If its domain is empty or is no interval.
    pub fn at(&self, entry: usize) -> Result<Curve, EvalError> {
        let curve = self.source.segments(entry)?.into_curve()?;
        Ok(match &self.named {
            Some(named) if matches!(curve, Curve::Formula(_)) && named.domain() == curve.domain() => named.clone(),
            _ => curve,
        })
    }
}

fn named(body: &Expr, z: &Expr, parameters: &Evaluator<'_>) -> Option<Curve> {
    let (sign, factors) = body.factors();
    let [(base, whole)] = &factors[..] else { return None };
    let sign = sign.as_integer()?;
    let (base, power) = match (base.node(), base.args_of(&POWER)) {
        (_, Some([base, power])) if *whole == 1 => (base, parameters.scalar(power).ok()?),
        (Node::Call(atom, args), _) if *whole == 1 && args[..] == [z.clone()] && sign == atom.orientation() => {
            return Some(atom.curve?(&[]));
        }
        _ => (base, f64::from(*whole)),
    };
    match sign {
        1 if power > 1.0 && (*base == ABS.of([z]) || (base == z && whole % 2 == 0)) => Some(Curve::AbsPower(power)),
        1 if base == z && !(0.0..=1.0).contains(&power) => Some(Curve::Power(power)),
        -1 if base == z && 0.0 < power && power < 1.0 => Some(Curve::Power(power)),
        _ => None,
    }
}

impl Segments {
    fn into_curve(self) -> Result<Curve, EvalError> {
        let invalid = |what: &str| EvalError::Invalid(format!("the domain of a function of one number is {what}"));
        let is_finite = |formula: &Formula| !matches!(formula, Formula::Infinite);
        let ends = self.formulas.iter().position(is_finite).zip(self.formulas.iter().rposition(is_finite));
        let Some((first, last)) = ends else {
            let place = self.values.iter().position(|value| value.is_finite()).ok_or_else(|| invalid("empty"))?;
            let pieces = vec![Piece { constant: self.values[place], ..Piece::default() }];
            return Ok(Curve::Quadratic(PiecewiseQuadratic { knots: vec![self.knots[place]; 2], pieces }));
        };
        let (knots, formulas) = (self.knots[first..=last + 1].to_vec(), &self.formulas[first..=last]);
        let quadratic = |formula: &Formula| if let Formula::Quadratic(piece) = formula { Some(*piece) } else { None };
        if let Some(pieces) = formulas.iter().map(quadratic).collect() {
            return Ok(Curve::Quadratic(PiecewiseQuadratic { knots, pieces }));
        }
        let arcs = formulas.iter().zip(knots.windows(2)).map(|(formula, ends)| Bend::of(formula, ends[0], ends[1]));
        let bends = arcs.collect::<Option<_>>().ok_or_else(|| invalid("not an interval"))?;
        Ok(Curve::Formula(Arc::new(Compiled { knots, bends })))
    }
}

/// One formula as a curve between two points.
pub(super) fn smooth(formula: &Formula, lower: f64, upper: f64) -> Option<Curve> {
    let bends = vec![Bend::of(formula, lower, upper)?];
    Some(Curve::Formula(Arc::new(Compiled { knots: vec![lower, upper], bends })))
}

/// One smooth piece.
#[derive(Debug)]
struct Bend {
    tape: Tape,
    /// Of the value and its two derivatives.
    places: [usize; 3],
    ends: [Jet; 2],
}

impl Bend {
    fn of(formula: &Formula, lower: f64, upper: f64) -> Option<Self> {
        let (tape, places) = formula.with_derivatives(Piece::default())?;
        let limits = |end: f64, other: f64| {
            let [value, slope, curvature] = places.map(|place| tape.limit(place, end, other));
            Jet { value, slope, curvature: curvature.max(0.0) }
        };
        Some(Self { ends: [limits(lower, upper), limits(upper, lower)], tape, places })
    }
}

impl Formula {
    /// The formula plus `added`, and the first two derivatives of that.
    pub(super) fn with_derivatives(&self, added: Piece) -> Option<(Tape, [usize; 3])> {
        let (mut tape, place) = match self {
            Formula::Infinite => return None,
            Formula::Smooth(tape, place) => (tape.clone(), *place),
            Formula::Quadratic(piece) => {
                let mut tape = Tape::new();
                let zero = tape.constant(0.0);
                let place = tape.plus_quadratic(zero, *piece);
                (tape, place)
            }
        };
        let value = tape.plus_quadratic(place, added);
        let slope = tape.derivative(value);
        let curvature = tape.derivative(slope);
        Some(tape.only([value, slope, curvature]))
    }
}

#[derive(Debug)]
struct Compiled {
    knots: Vec<f64>,
    bends: Vec<Bend>,
}

impl Smooth for Compiled {
    fn knots(&self) -> &[f64] {
        &self.knots
    }

    fn jet(&self, piece: usize, z: f64) -> Jet {
        let bend = &self.bends[piece];
        if z <= self.knots[piece] || z >= self.knots[piece + 1] {
            return bend.ends[usize::from(z > self.knots[piece])];
        }
        let [value, slope, curvature] = bend.tape.values(bend.places, z);
        // Far out, a quotient of two overflows has no value, and the slope has long reached its limit.
        let end = bend.ends[usize::from(z > 0.0)];
        let or_limit = |found: f64, limit: f64| if found.is_nan() && z.abs() > 100.0 { limit } else { found };
        Jet { value, slope: or_limit(slope, end.slope), curvature: or_limit(curvature, end.curvature).max(0.0) }
    }
}
