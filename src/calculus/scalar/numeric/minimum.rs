//! The global minimum of a function, and points that show it is not convex.

use super::enclose::{Signs, middle};
use super::split::{Formula, Segments, quadratic_signs};
use super::tape::plus;
use crate::calculus::scalar::Minimum;
use crate::prox::Piece;

/// Values closer than this, relative to the size of their terms, are a tie.
const TIE: f64 = 1e-13;

/// What a segment does next to one of its ends.
#[derive(Clone, Copy)]
struct Side {
    limit: f64,
    /// Whether the segment has points as low as that, or lower.
    falls_inwards: bool,
}

/// A local minimum, or a limit that no point attains.
struct Candidate {
    value: f64,
    point: Option<f64>,
}

impl Segments {
    /// The minimum of the function plus `added`.
    pub fn minimum(&self, added: Piece) -> Minimum {
        let outside = Side { limit: f64::INFINITY, falls_inwards: false };
        let (mut candidates, mut before) = (Vec::new(), outside);
        for (place, &knot) in self.knots.iter().enumerate() {
            let mut inner = Vec::new();
            let [after, next] = match (self.formulas.get(place), self.knots.get(place + 1)) {
                (Some(formula), Some(&upper)) => survey(formula, added, [knot, upper], &mut inner),
                _ => None,
            }
            .unwrap_or([outside; 2]);
            let own = if knot.is_finite() { self.values[place] + added.jet(knot).value } else { f64::INFINITY };
            let value = own.min(before.limit).min(after.limit);
            let is_tied = |other: f64| other == value || other - value <= slack(value, knot, added);
            if value < f64::INFINITY && ![before, after].iter().any(|side| side.falls_inwards && is_tied(side.limit)) {
                candidates.push(Candidate { value, point: (own.is_finite() && is_tied(own)).then_some(knot) });
            }
            candidates.append(&mut inner);
            before = next;
        }
        let value = candidates.iter().map(|candidate| candidate.value).fold(f64::INFINITY, f64::min);
        let attains = |candidate: Candidate| {
            candidate.point.filter(|point| candidate.value - value <= slack(candidate.value, *point, added))
        };
        Minimum { value, points: candidates.into_iter().filter_map(attains).collect() }
    }

    /// Two points of the interval such that the value at their midpoint is clearly above the mean of theirs.
    pub fn witness(&self, lower: f64, upper: f64) -> Option<(f64, f64)> {
        let mut centres: Vec<f64> = self.knots.iter().copied().filter(|knot| knot.is_finite()).collect();
        centres.extend([0.0, 1.0, -1.0, 2.0, -2.0, 0.5, -0.5]);
        for (formula, ends) in self.formulas.iter().zip(self.knots.windows(2)) {
            let (lower, upper) = (ends[0].max(lower), ends[1].min(upper));
            let mut cuts = vec![lower];
            if let Some((mut tape, [_, _, curvature])) = formula.with_derivatives(Piece::default()) {
                let third = tape.derivative(curvature);
                cuts.extend(
                    (lower < upper).then(|| tape.signs([curvature, third], lower, upper).changes).into_iter().flatten(),
                );
            }
            cuts.push(upper);
            centres.extend(cuts.windows(2).filter(|pair| pair[0] < pair[1]).map(|pair| middle(pair[0], pair[1])));
        }
        let is_refuting = |&(a, b): &(f64, f64)| {
            let [left, between, right] = [a, a.midpoint(b), b].map(|z| self.value(z));
            let excess = between - left.midpoint(right);
            lower <= a
                && b <= upper
                && (left + right).is_finite()
                && excess > 1e-9 * (left.abs() + right.abs() + 1e-200)
        };
        // Round numbers first, since a person will check them.
        let widths =
            [1.0, 2.0, 0.5].into_iter().chain((1..16).flat_map(|power| [0.25f64.powi(power), 4f64.powi(power)]));
        widths
            .flat_map(|width| centres.iter().map(move |centre| (*centre, width)))
            .flat_map(|(at, width)| {
                [
                    (at - width, at + width),
                    (at, at + 2.0 * width),
                    (at - 2.0 * width, at),
                    (at - width, at + 3.0 * width),
                    (at - 3.0 * width, at + width),
                ]
            })
            .find(is_refuting)
    }
}

fn slack(value: f64, point: f64, added: Piece) -> f64 {
    let terms =
        if point.is_finite() { (added.square * point * point).abs() + (added.linear * point).abs() } else { 0.0 };
    if value.is_finite() { TIE * (value.abs() + terms + added.constant.abs()) } else { 0.0 }
}

/// Notes the local minima strictly inside a segment, and gives its two sides.
fn survey(formula: &Formula, added: Piece, [lower, upper]: [f64; 2], found: &mut Vec<Candidate>) -> Option<[Side; 2]> {
    let mut finish = |slope: Signs, value: &dyn Fn(f64) -> f64, limits: [f64; 2]| {
        let flat = (slope.first == 0.0).then(|| if lower < 0.0 && 0.0 < upper { 0.0 } else { middle(lower, upper) });
        let troughs = slope.changes.iter().copied().skip(usize::from(slope.first > 0.0)).step_by(2);
        found.extend(troughs.chain(flat).map(|point| Candidate { value: value(point), point: Some(point) }));
        [
            Side { limit: limits[0], falls_inwards: slope.first <= 0.0 },
            Side { limit: limits[1], falls_inwards: slope.last() >= 0.0 },
        ]
    };
    if let Formula::Quadratic(piece) = formula {
        let piece = plus(*piece, added);
        let slope = Piece { square: 0.0, linear: 2.0 * piece.square, constant: piece.linear };
        let value = |z| piece.jet(z).value;
        return Some(finish(quadratic_signs(slope, lower, upper), &value, [lower, upper].map(value)));
    }
    let (tape, [value, slope, curvature]) = formula.with_derivatives(added)?;
    let limits = [tape.limit(value, lower, upper), tape.limit(value, upper, lower)];
    Some(finish(tape.signs([slope, curvature], lower, upper), &|z| tape.value(value, z), limits))
}
