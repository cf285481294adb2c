//! A piecewise quadratic as a parabola plus ramps, each of which is one bounded dual variable.

use crate::solve::structured::model::Spans;

/// One end of a ramp's interval. An end at infinity has `present == 0`, and then changes nothing.
#[derive(Clone, Copy)]
struct End {
    present: f64,
    room: f64,
    multiplier: f64,
    /// What the next step should add to `room*multiplier`, over `room`.
    wish: f64,
    change: f64,
}

/// The term `max_u u*(z - knot) - softness*u^2/2` over an interval of `u`, for the `z` of one site.
/// Its slope `u` is `(z - knot)/softness` cut to the interval: a jump at `knot` if the softness is 0.
pub struct Ramp {
    pub site: usize,
    pub knot: f64,
    softness: f64,
    pub bounds: (f64, f64),
    pub slope: f64,
    ends: [End; 2],
    /// The change of the slope is `stiffness*(dz + lead)`.
    stiffness: f64,
    lead: f64,
    change: f64,
}

/// Pushes the ramps of `curve`, and returns the slope at 0 and the curvature of what is left.
pub fn split(curve: Spans<'_>, site: usize, ramps: &mut Vec<Ramp>) -> (f64, f64) {
    let (base, (from, to), first) = (curve.least_curvature(), curve.domain(), &curve.0[0]);
    let mut push = |knot: f64, softness: f64, bounds: (f64, f64)| {
        let end = |bound: f64| End {
            present: f64::from(bound.is_finite()),
            room: 1.0,
            multiplier: 0.0,
            wish: 0.0,
            change: 0.0,
        };
        let ends = [end(bounds.0), end(bounds.1)];
        ramps.push(Ramp { site, knot, softness, bounds, slope: 0.0, ends, stiffness: 0.0, lead: 0.0, change: 0.0 });
    };
    if from == to {
        push(from, 0.0, (f64::NEG_INFINITY, f64::INFINITY));
        return (0.0, 0.0);
    }
    if from.is_finite() {
        push(from, 0.0, (f64::NEG_INFINITY, 0.0));
    }
    for span in curve.0.iter().filter(|span| span.curvature > base && span.from < span.to) {
        let extra = span.curvature - base;
        match span.from.is_finite() {
            true => push(span.from, 1.0 / extra, (0.0, extra * (span.to - span.from))),
            false => push(span.to, 1.0 / extra, (f64::NEG_INFINITY, 0.0)),
        }
    }
    for pair in curve.0.windows(2) {
        let (left, right) = (pair[0].slope_at(pair[0].to), pair[1].slope_at(pair[0].to));
        if right - left > 1e-13 * (left.abs() + right.abs()) {
            push(pair[0].to, 0.0, (0.0, right - left));
        }
    }
    if to.is_finite() {
        push(to, 0.0, (0.0, f64::INFINITY));
    }
    let anchor = [first.from, first.to].into_iter().find(|knot| knot.is_finite()).unwrap_or(0.0);
    (first.slope_at(anchor) - base * anchor, base)
}

impl Ramp {
    /// The number of finite ends.
    pub fn degree(&self) -> f64 {
        self.ends[0].present + self.ends[1].present
    }

    /// Starts well inside, given typical sizes of `z - knot` and of a slope.
    pub fn begin(&mut self, z: f64, reach: f64, force: f64) {
        let (lower, upper) = self.bounds;
        self.slope = match (lower.is_finite(), upper.is_finite()) {
            (true, true) => 0.5 * (lower + upper),
            (true, false) => lower + force,
            (false, true) => upper - force,
            (false, false) => 0.0,
        };
        if self.degree() == 0.0 {
            // An equality is very stiff for the sake of the step alone: see `residual`.
            self.softness = 1e-10 * reach / force;
        }
        let offset = z - self.knot - self.softness * self.slope;
        for (end, (room, excess)) in
            self.ends.iter_mut().zip([(self.slope - lower, -offset), (upper - self.slope, offset)])
        {
            if end.present > 0.0 {
                (end.room, end.multiplier) = (room, reach + excess.max(0.0));
            }
        }
    }

    /// How far `z` is from the point that this ramp's variables describe.
    #[inline]
    pub fn residual(&self, z: f64) -> f64 {
        let give = if self.degree() == 0.0 { 0.0 } else { self.softness * self.slope };
        z - self.knot - give + self.ends[0].multiplier - self.ends[1].multiplier
    }

    /// The sum of `room*multiplier` after a step of this length.
    #[inline]
    pub fn complementarity(&self, length: f64) -> f64 {
        let ([lower, upper], moved) = (&self.ends, length * self.change);
        (lower.room + moved) * (lower.multiplier + length * lower.change)
            + (upper.room - moved) * (upper.multiplier + length * upper.change)
    }

    /// Returns the stiffness at the present point, and forgets the last step.
    #[inline]
    pub fn linearize(&mut self) -> f64 {
        let [lower, upper] = &self.ends;
        (self.stiffness, self.change) =
            (1.0 / (self.softness + lower.multiplier / lower.room + upper.multiplier / upper.room), 0.0);
        self.stiffness
    }

    /// Aims each product at `centre`, allowing for the last step's second-order term.
    /// Returns the change of the slope if `z` stays.
    #[inline]
    pub fn aim(&mut self, z: f64, centre: f64) -> f64 {
        for (end, moved) in self.ends.iter_mut().zip([self.change, -self.change]) {
            end.wish = end.present * (centre - moved * end.change) / end.room - end.multiplier;
        }
        self.lead = self.residual(z) + self.ends[0].wish - self.ends[1].wish;
        self.stiffness * self.lead
    }

    /// Completes the step from the change of `z`. Returns the inverse of the length that reaches a boundary.
    #[inline]
    pub fn respond(&mut self, change: f64) -> f64 {
        self.change = self.stiffness * (change + self.lead);
        let mut haste: f64 = 0.0;
        for (end, moved) in self.ends.iter_mut().zip([self.change, -self.change]) {
            if end.present > 0.0 {
                let relative = moved / end.room;
                end.change = end.wish - end.multiplier * relative;
                haste = haste.max(-relative).max(-end.change / end.multiplier);
            }
        }
        haste
    }

    #[inline]
    pub fn advance(&mut self, length: f64) {
        self.slope += length * self.change;
        for (end, moved) in self.ends.iter_mut().zip([self.change, -self.change]) {
            end.room += end.present * length * moved;
            end.multiplier += length * end.change;
        }
    }
}
