//! What a function says about the likely sizes of its argument and its value.

use crate::prox::vector::LogSumExp;
use crate::prox::{Base, Curve, PiecewiseQuadratic};

/// The trust in a hint that matters only where there is no other.
pub const FAINT: f64 = 1e-3;

/// The value changes by about `coefficient * z^degree`.
pub struct Growth {
    pub degree: f64,
    pub coefficient: f64,
    pub trust: f64,
}

/// The hints of one base function.
#[derive(Default)]
pub struct Law {
    pub growths: Vec<Growth>,
    /// Likely sizes of the argument, each with the trust in it.
    pub sizes: Vec<(f64, f64)>,
    /// Whether a constant in the argument says little about how finely the argument matters, as for `exp`.
    pub ignores_offsets: bool,
}

impl Law {
    fn grows(mut self, degree: f64, coefficient: f64, trust: f64) -> Self {
        self.growths.push(Growth { degree, coefficient, trust });
        self
    }

    fn exponential(degree: f64, trust: f64) -> Self {
        Law { sizes: vec![(1.0, 1.0)], ignores_offsets: true, ..Law::default() }.grows(degree, 1.0, trust)
    }

    /// The law of a base whose argument has `width` entries.
    pub fn of(base: &Base, width: usize) -> Self {
        match base {
            Base::Curve(curve) => Law::of_curve(curve),
            Base::Quadratic(_) => Law::default(),
            Base::Vector(function) if function.is::<LogSumExp>() => Law::exponential(1.0, 1.0),
            Base::Vector(function) => {
                if let Some(spectral) = function.as_spectral() {
                    return Law::of(spectral.inner, spectral.rows.min(spectral.cols));
                }
                let value_at =
                    |size: f64| function.value(&(1..=width).map(|rank| size / rank as f64).collect::<Vec<_>>());
                Law::default().grows(1.0, value_at(2.0) - value_at(1.0), if base.is_homogeneous() { 1.0 } else { 0.1 })
            }
        }
    }

    fn of_curve(curve: &Curve) -> Self {
        match curve {
            Curve::Quadratic(curve) => Law::of_pieces(curve),
            Curve::Exp | Curve::Cosh => Law::exponential(0.0, 0.3),
            Curve::Logistic => Law::exponential(1.0, 1.0),
            Curve::NegLog => Law::default().grows(0.0, 1.0, 1.0),
            Curve::Entropy => Law { sizes: vec![(1.0, 0.03)], ..Law::default() }.grows(1.0, 1.0, 1.0),
            Curve::AbsPower(p) | Curve::Power(p) => Law::default().grows(*p, 1.0, 1.0 / p.abs().max(1.0).powi(2)),
            Curve::Formula(_) => {
                let pieces = curve.knots().len() - 1;
                (0..pieces).fold(Law::default(), |law, piece| law.with_piece(curve, piece, 1.0 / pieces as f64))
            }
        }
    }

    /// Reads a formula's law off its curvature: a power of the argument, up to the size at which that power changes.
    fn with_piece(mut self, curve: &Curve, piece: usize, trust: f64) -> Self {
        let (lower, upper) = (curve.knots()[piece], curve.knots()[piece + 1]);
        let (start, side) = match (lower.is_finite(), upper.is_finite()) {
            (false, true) => (upper, -1.0),
            (is_finite, _) => (if is_finite { lower } else { 0.0 }, 1.0),
        };
        let jet_at = |distance: f64| curve.jet(piece, start + side * distance);
        let is_inside = |distance: &f64| 1e-9 * start.abs() < *distance && *distance < upper - lower;
        let distances = (-40..=40).map(|power| 4f64.powi(power)).filter(is_inside);
        let mut samples =
            distances.map(|distance| (distance, jet_at(distance).curvature)).filter(|sample| sample.1.is_normal());
        let (Some(first), Some(mut last)) = (samples.next(), samples.next()) else {
            return self.grows(1.0, jet_at(0.5 * (upper - lower).min(1.0)).slope, trust);
        };
        let power_between = |a: (f64, f64), b: (f64, f64)| (b.1 / a.1).ln() / (b.0 / a.0).ln();
        let power = power_between(first, last);
        for sample in samples {
            if (power_between(last, sample) - power).abs() > 0.5 {
                self.sizes.push((last.0, trust));
                return self.grows(2.0, last.1, trust);
            }
            last = sample;
        }
        self.grows(2.0 + power, last.1 / last.0.powf(power), trust / (2.0 + power).abs().max(1.0).powi(2))
    }

    fn of_pieces(curve: &PiecewiseQuadratic) -> Self {
        let sloped = curve.pieces.iter().filter(|piece| piece.square != 0.0 || piece.linear != 0.0);
        let trust = 1.0 / sloped.clone().count() as f64;
        sloped.fold(Law::default(), |law, piece| law.grows(2.0, piece.square, trust).grows(1.0, piece.linear, trust))
    }
}
