//! The conjugate of a curve, and how the curve behaves far away.

use super::curve::times;
use super::{Curve, Piece, PiecewiseQuadratic, root};

impl Curve {
    /// The slopes at the two ends, which are the ends of the conjugate's domain.
    pub fn conjugate_domain(&self) -> (f64, f64) {
        let (lower, upper) = self.domain();
        let slope = |piece, end: f64| self.jet(piece, end).slope;
        (
            if lower.is_finite() { f64::NEG_INFINITY } else { slope(0, lower) },
            if upper.is_finite() { f64::INFINITY } else { slope(self.knots().len() - 2, upper) },
        )
    }

    /// `sup_z y*z - f(z)`
    pub fn conjugate(&self, y: f64) -> f64 {
        let (least, most) = self.conjugate_domain();
        if y < least || y > most {
            return f64::INFINITY;
        }
        match self {
            Curve::Exp => times(y, y.ln() - 1.0),
            Curve::NegLog => -1.0 - (-y).abs().ln(),
            Curve::Entropy => (y - 1.0).exp(),
            Curve::Logistic => times(y, y.ln()) + times(1.0 - y, (-y).ln_1p()),
            Curve::Cosh => y * y.asinh() - y.hypot(1.0),
            Curve::Power(p) if *p > 1.0 && y <= 0.0 => 0.0,
            Curve::AbsPower(p) | Curve::Power(p) => {
                let size = (p - 1.0).abs() * (y / p).abs().powf(p / (p - 1.0));
                if *p < 0.0 { -size } else { size }
            }
            Curve::Quadratic(curve) => {
                let best = |(piece, ends): (&Piece, &[f64])| {
                    let peak = if y == piece.linear { 0.0 } else { (y - piece.linear) / (2.0 * piece.square.abs()) };
                    let z = peak.max(ends[0]).min(ends[1]);
                    (y - piece.linear - piece.square * z) * z - piece.constant
                };
                curve.pieces.iter().zip(curve.knots.windows(2)).map(best).fold(f64::NEG_INFINITY, f64::max)
            }
            Curve::Formula(_) if y == least && self.falls_for_ever(-1.0) => f64::INFINITY,
            Curve::Formula(_) if y == most && self.falls_for_ever(1.0) => f64::INFINITY,
            Curve::Formula(_) => {
                let z = self.point_of_slope(y);
                y * z - self.value(z)
            }
        }
    }

    /// Where the slope is `y`, to rounding.
    fn point_of_slope(&self, y: f64) -> f64 {
        for (piece, ends) in self.knots().windows(2).enumerate() {
            if ends[0].is_finite() && y <= self.jet(piece, ends[0]).slope {
                return ends[0];
            }
            if y <= self.jet(piece, ends[1]).slope {
                return root::newton(ends[0], ends[1], 0.0, |z| {
                    let jet = self.jet(piece, z);
                    let settled = (jet.slope - y).abs() <= 4.0 * f64::EPSILON * y.abs();
                    (if settled { 0.0 } else { jet.slope - y }, jet.curvature)
                });
            }
        }
        self.domain().1
    }

    /// `z*f'(z) - f(z)` inside a piece: the conjugate at the slope there, free of cancellation.
    pub(super) fn conjugate_at_slope_of(&self, piece: usize, z: f64) -> f64 {
        match self {
            Curve::Quadratic(curve) => curve.pieces[piece].square * z * z - curve.pieces[piece].constant,
            Curve::Logistic => self.conjugate(self.jet(piece, -z.abs()).slope),
            Curve::Entropy => z,
            _ => {
                let jet = self.jet(piece, z);
                times(z, jet.slope) - jet.value
            }
        }
    }

    /// The limit of `f(z + t*d)/t` as a function of `d`.
    pub fn recession(&self) -> Curve {
        let (least, most) = self.conjugate_domain();
        let (mut knots, mut pieces) = (vec![0.0], Vec::new());
        if least.is_finite() {
            knots.insert(0, f64::NEG_INFINITY);
            pieces.push(Piece { linear: least, ..Piece::default() });
        }
        if most.is_finite() {
            knots.push(f64::INFINITY);
            pieces.push(Piece { linear: most, ..Piece::default() });
        }
        if pieces.is_empty() {
            Curve::interval(0.0, 0.0)
        } else {
            Curve::Quadratic(PiecewiseQuadratic { knots, pieces })
        }
    }

    /// Whether the curve sinks below every line with its last slope, as `z` goes to `side*inf`.
    pub fn falls_for_ever(&self, side: f64) -> bool {
        let (least, most) = self.conjugate_domain();
        let slope = if side > 0.0 { most } else { least };
        match self {
            Curve::NegLog => side > 0.0,
            Curve::Power(p) => side > 0.0 && 0.0 < *p && *p < 1.0,
            Curve::Formula(_) if slope.is_finite() => {
                // Over equal ratios a logarithm falls by equal amounts, and what is bounded by less and less.
                let places = if slope == 0.0 { [1e30, 1e60, 1e90] } else { [1e5, 1e7, 1e9] };
                let [a, b, c] = places.map(|z| self.value(side * z) - slope * side * z);
                let noise = 16.0 * f64::EPSILON * (slope.abs() * places[2] + c.abs());
                a - b > 1e3 * noise && b - c >= (1.0 - 1e-4) * (a - b)
            }
            _ => false,
        }
    }
}
