//! Interval arithmetic on a tape, and what it settles: signs, roots and limits.

use super::tape::{Op, Tape};
use crate::atoms::ENTR;
use crate::expr::{Interval, Monotone, Relation};
use std::collections::VecDeque;

/// How many intervals a search may look at.
const MOST_INTERVALS: usize = 300;

/// Moved outwards by more than one operation's rounding.
fn widened(range: Interval) -> Interval {
    let outwards = |end: f64| if end.is_finite() { end.abs() * 4.0 * f64::EPSILON } else { 0.0 };
    match range.lower <= range.upper {
        true => Interval::closed(
            (range.lower - outwards(range.lower)).min(f64::MAX),
            (range.upper + outwards(range.upper)).max(f64::MIN),
        ),
        false => Interval::ALL,
    }
}

/// The image of `range` under an operation that is monotone on each side of `turn`.
fn image(op: Op, range: Interval, turn: f64) -> Interval {
    let values = [range.lower, range.upper, turn.clamp(range.lower, range.upper)].map(|end| op.value(0.0, &[end]));
    match values.iter().any(|value| value.is_nan()) {
        true => Interval::ALL,
        false => values.map(Interval::point).into_iter().reduce(Interval::hull).unwrap_or(Interval::ALL),
    }
}

fn strict_sign(range: Interval) -> Option<f64> {
    (range.lower > 0.0 || range.upper < 0.0).then(|| range.lower.signum())
}

/// A point between two others that suits their scale.
pub(super) fn middle(lower: f64, upper: f64) -> f64 {
    match () {
        _ if lower < 0.0 && 0.0 < upper => 0.0,
        _ if lower < 0.0 => -middle(-upper, -lower),
        _ if upper.is_infinite() => (4.0 * lower).max(lower.min(1e100).powi(2)).max(1.0),
        _ if lower == 0.0 => (upper / 4.0).min(upper * upper).min(1.0),
        _ if upper > 8.0 * lower => lower.sqrt() * upper.sqrt(),
        _ => lower.midpoint(upper),
    }
}

/// How the sign of a function goes over an open interval.
pub(super) struct Signs {
    /// Just after the lower end. 0 if the function is nowhere clear of rounding.
    pub first: f64,
    /// Where the sign flips, in order.
    pub changes: Vec<f64>,
}

impl Signs {
    pub fn last(&self) -> f64 {
        if self.changes.len().is_multiple_of(2) { self.first } else { -self.first }
    }
}

impl Tape {
    /// Intervals that hold the values of the functions at `places` over `range`, rounding included.
    pub(super) fn enclose<const N: usize>(&self, places: [usize; N], range: Interval) -> [Interval; N] {
        let count = places.into_iter().max().unwrap_or(0) + 1;
        let mut ranges: Vec<Interval> = Vec::with_capacity(count);
        for op in &self.ops[..count] {
            ranges.push(match *op {
                Op::Variable => range,
                Op::Constant(value) if !value.is_nan() => Interval::point(value),
                Op::Constant(_) => Interval::ALL,
                Op::Sum(a, b) => widened(ranges[a].plus(ranges[b])),
                Op::Product(a, b) => widened(ranges[a].times(ranges[b])),
                Op::Whole(a, power) => widened(ranges[a].power(power)),
                Op::Power(a, power) => widened(image(Op::Power(0, power), ranges[a], 0.0)),
                Op::Omega(a) => widened(image(Op::Omega(0), ranges[a], 0.0)),
                Op::Call(atom, a) if atom.name == ENTR.name => {
                    widened(image(Op::Call(atom, 0), ranges[a], (-1.0f64).exp()))
                }
                Op::Call(atom, _) if atom.monotone == Monotone::Neither => atom.range,
                Op::Call(atom, a) => widened(image(Op::Call(atom, 0), ranges[a], 0.0)),
            });
        }
        places.map(|place| ranges[place])
    }

    /// The function's values at `z` and the few floats around it.
    pub(super) fn around(&self, place: usize, z: f64) -> Interval {
        self.enclose([place], widened(Interval::point(z)))[0]
    }

    /// Halves the intervals that `is_settled` rejects. Gives the points of division, and whether all were settled.
    fn subdivide(lower: f64, upper: f64, is_settled: impl Fn(Interval) -> bool) -> (Vec<f64>, bool) {
        let (mut open, mut points, mut complete) = (VecDeque::from([(lower, upper)]), Vec::new(), true);
        while let Some((lower, upper)) = open.pop_front() {
            if is_settled(Interval::closed(lower, upper)) {
                continue;
            }
            let point = middle(lower, upper);
            let is_moderate = point == 0.0 || (1e-20..1e20).contains(&point.abs());
            if 2 * points.len() < MOST_INTERVALS && is_moderate && lower < point && point < upper {
                points.push(point);
                open.extend([(lower, point), (point, upper)]);
            } else {
                complete = false;
            }
        }
        (points, complete)
    }

    /// Whether the function provably stands in `relation` to zero from `lower` to `upper`.
    pub fn proves(&self, place: usize, relation: Relation, lower: f64, upper: f64) -> bool {
        Interval::point(self.value(place, middle(lower, upper))).is(relation)
            && Self::subdivide(lower, upper, |range| self.enclose([place], range)[0].is(relation)).1
    }

    /// The sign changes of the function at `place`, whose derivative is at `slope`.
    pub(super) fn signs(&self, [place, slope]: [usize; 2], lower: f64, upper: f64) -> Signs {
        let has_one_change_at_most = |range| {
            let [value, slope] = self.enclose([place, slope], range);
            strict_sign(value).is_some() || slope.lower >= 0.0 || slope.upper <= 0.0
        };
        let mut points = Self::subdivide(lower, upper, has_one_change_at_most).0;
        points.push(middle(lower, upper));
        for (end, inwards) in [(lower, 1.0), (upper, -1.0)] {
            match end.is_finite() {
                true => points
                    .extend([1e-300, 1e-30, 2e-15 * end.abs(), 1e-9, 1e-4].map(|offset: f64| end + inwards * offset)),
                false => points.extend([1.0, 20.0, 500.0, 1e6, 1e12, 1e50, 1e150, 1e300].map(|far| -inwards * far)),
            }
        }
        points.retain(|point| lower < *point && *point < upper);
        points.sort_by(f64::total_cmp);
        let certain = |z: f64| Some((z, strict_sign(self.enclose([place], Interval::point(z))[0])?));
        let samples: Vec<(f64, f64)> = points.into_iter().filter_map(certain).collect();
        let flips = samples.windows(2).filter(|pair| pair[0].1 != pair[1].1);
        let root = |pair: &[(f64, f64)]| {
            let (start, rising) = (middle(pair[0].0, pair[1].0), pair[1].1);
            crate::prox::newton(pair[0].0, pair[1].0, start, |z| {
                self.values([place, slope], z).map(|value| rising * value).into()
            })
        };
        Signs { first: samples.first().map_or(0.0, |sample| sample.1), changes: flips.map(root).collect() }
    }

    /// The limit of the function at `end`, coming from the side of `other`. Either may be infinite.
    pub(super) fn limit(&self, place: usize, end: f64, other: f64) -> f64 {
        let direct = self.value(place, end);
        let is_regular = || Some(self.around(place, end)).is_some_and(|range| range.upper - range.lower < 1e300);
        if !direct.is_nan() && (end.is_infinite() || is_regular()) {
            return direct;
        }
        let reach = (other - end).abs().min(end.abs().max(1.0));
        let probe = |step: i32| match end.is_finite() {
            true => Some(reach * 8f64.powi(-step))
                .filter(|offset| *offset > 1e-12 * end.abs())
                .map(|offset| end + offset.copysign(other - end)),
            false => Some((if other.is_finite() { other.abs().max(1.0) } else { 1.0 } * 8f64.powi(step)).copysign(end)),
        };
        let (mut values, mut size, mut noise) = (Vec::new(), 0.0f64, 0.0);
        for z in (1..48).map_while(probe) {
            let (value, [range]) = (self.value(place, z), self.enclose([place], Interval::point(z)));
            size = size.max(value.abs());
            if value.is_infinite() {
                return value;
            } else if value.is_nan() || (values.len() >= 3 && range.upper - range.lower > 1e-9 * size) {
                break;
            }
            noise = range.upper - range.lower;
            values.push(value);
        }
        let [.., a, b, c] = values[..] else { return values.last().copied().unwrap_or(direct) };
        // Over equal ratios, a logarithm moves by equal steps, and what has a limit by shrinking ones.
        let ratio = (c - b) / (b - a);
        match () {
            _ if (c - b).abs() <= 4.0 * noise || !ratio.is_finite() => Some(c).filter(|c| c.abs() > 4.0 * noise),
            _ if ratio > 0.9 => Some(f64::INFINITY.copysign(c - b)),
            _ => Some(c + (c - b) * ratio / (1.0 - ratio)).filter(|limit| limit.abs() > 0.1 * c.abs()),
        }
        .unwrap_or(0.0)
    }
}
