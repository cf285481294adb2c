//! A function that need not be convex, as the least of several that are each convex or concave.

use super::Source;
use super::curve::smooth;
use super::split::Formula;
use crate::expr::{EvalError, Evaluator, Lambda};
use crate::prox::{Curve, Piece, PiecewiseQuadratic};

/// One formula on a closed interval, which is the curve's domain.
#[derive(Clone, Debug)]
pub struct Arc {
    /// If it `is_concave`, only its values and slopes have a meaning.
    pub curve: Curve,
    pub is_concave: bool,
}

impl Arc {
    pub fn quadratic(piece: Piece, lower: f64, upper: f64) -> Self {
        let curve = Curve::Quadratic(PiecewiseQuadratic { knots: vec![lower, upper], pieces: vec![piece] });
        Arc { curve, is_concave: piece.square < 0.0 }
    }
}

/// The arcs whose least value at each point is the closure of `f`, at entry `entry` of any parameter.
///
/// # Errors
/// If a parameter has no value.
pub fn arcs(f: &Lambda, entry: usize, parameters: &Evaluator<'_>) -> Result<Vec<Arc>, EvalError> {
    let segments = Source::of(f, parameters)?.segments(entry)?;
    let (mut arcs, mut run): (Vec<Arc>, Option<(Piece, f64)>) = (Vec::new(), None);
    for (formula, ends) in segments.formulas.iter().zip(segments.knots.windows(2)) {
        let before = run.take();
        if let Formula::Quadratic(piece) = formula {
            // One formula on both sides of a knot is one arc, as the 1 of `nonzero` is.
            let start = before.filter(|(earlier, _)| earlier == piece).and_then(|(_, start)| arcs.pop().map(|_| start));
            run = Some((*piece, start.unwrap_or(ends[0])));
            arcs.push(Arc::quadratic(*piece, start.unwrap_or(ends[0]), ends[1]));
        } else if let Some((mut tape, [_, _, curvature])) = formula.with_derivatives(Piece::default()) {
            let third = tape.derivative(curvature);
            let signs = tape.signs([curvature, third], ends[0], ends[1]);
            let cuts = [&ends[..1], &signs.changes, &ends[1..]].concat();
            for (place, ends) in cuts.windows(2).enumerate() {
                let is_concave = (signs.first < 0.0) == place.is_multiple_of(2);
                arcs.extend(smooth(formula, ends[0], ends[1]).map(|curve| Arc { curve, is_concave }));
            }
        }
    }
    for (&knot, &constant) in segments.knots.iter().zip(&segments.values).filter(|(knot, _)| knot.is_finite()) {
        let slack = 1e-12 * constant.abs().max(knot.abs());
        if arcs.iter().all(|arc| constant + slack < arc.curve.value(knot)) && constant.is_finite() {
            arcs.push(Arc::quadratic(Piece { constant, ..Piece::default() }, knot, knot));
        }
    }
    Ok(arcs)
}
