//! One row of a loss that is not piecewise quadratic, with the point at which its dual is the slope.

use crate::prox::Curve;

/// The share of its way that a step may leave to go. The other rows' steps will undo more than that.
const LEFT_OVER: f64 = 0.05;

/// `weight*curve(scale*t + offset)`, touched at the argument `point`.
pub struct Tangent<'a> {
    curve: &'a Curve,
    weight: f64,
    scale: f64,
    offset: f64,
    point: f64,
    /// The curve's slope and curvature there, if it has no knots and has been visited.
    derivatives: Option<(f64, f64)>,
}

impl<'a> Tangent<'a> {
    pub fn new(curve: &'a Curve, [weight, scale, offset]: [f64; 3]) -> Self {
        Self { curve, weight, scale, offset, point: 0.0, derivatives: None }
    }

    pub fn value(&self, t: f64) -> f64 {
        self.weight * self.curve.value(self.scale * t + self.offset)
    }

    /// The conjugate at the `dual` that [`Self::slide`] last gave.
    pub fn conjugate(&self, dual: f64) -> f64 {
        dual * (self.point - self.offset) / self.scale - self.weight * self.curve.value(self.point)
    }

    /// The domain of the conjugate.
    pub fn all_slopes(&self) -> (f64, f64) {
        let (one, other) = self.curve.conjugate_domain();
        let (one, other) = (self.weight * self.scale * one, self.weight * self.scale * other);
        (one.min(other), one.max(other))
    }

    /// Moves to near the best dual, if `t` falls by `give` for each unit that it rises from `dual`, and returns it.
    #[inline]
    pub fn slide(&mut self, t: f64, dual: f64, give: f64) -> f64 {
        let (target, step) =
            (self.scale * (t + give * dual) + self.offset, give * self.weight * self.scale * self.scale);
        if self.derivatives.is_none() && self.curve.knots().len() == 2 {
            self.point = self.scale * t + self.offset;
            self.derivatives = Some(self.curve.derivatives(0, self.point));
        }
        if let Some(slope) = self.approach(target, step, dual / (self.weight * self.scale)) {
            return self.weight * self.scale * slope;
        }
        let contact = self.curve.contact(target, step);
        self.point = contact.point;
        self.derivatives = self.derivatives.map(|_| self.curve.derivatives(0, contact.point));
        contact.shift / (give * self.scale)
    }

    /// The slope after Newton steps on `point + step*slope = target`, if a few bring it most of the way from `old`.
    #[inline]
    fn approach(&mut self, target: f64, step: f64, old: f64) -> Option<f64> {
        let (mut slope, mut curvature) = self.derivatives?;
        let mut correction = (self.point + step * slope - target) / (1.0 + step * curvature);
        for _ in 0..4 {
            let last = correction.abs();
            self.point -= correction;
            (slope, curvature) = self.curve.derivatives(0, self.point);
            correction = (self.point + step * slope - target) / (1.0 + step * curvature);
            let is_near =
                curvature * correction.abs() <= LEFT_OVER * (slope - old).abs() && correction.abs() <= 0.5 * last;
            if (is_near || correction.abs() <= 1e-15 * self.point.abs()) && (slope + curvature).is_finite() {
                self.derivatives = Some((slope, curvature));
                return Some(slope);
            }
        }
        None
    }
}
