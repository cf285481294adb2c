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
                let trust = 0.3 / (curve.knots().len() - 1) as f64;
                curve.knots().windows(2).enumerate().fold(Law::default(), |mut law, (piece, ends)| {
                    let inside = match (ends[0].is_finite(), ends[1].is_finite()) {
                        (true, true) => ends[0].midpoint(ends[1]),
                        (true, false) => ends[0] + ends[0].abs().max(1.0),
                        (false, true) => ends[1] - ends[1].abs().max(1.0),
                        (false, false) => 1.0,
                    };
                    let jet = curve.jet(piece, inside);
                    law.sizes.push((inside, trust));
                    law.grows(1.0, jet.slope.abs() + (jet.curvature * inside).abs(), trust)
                })
            }
        }
    }

    fn of_pieces(curve: &PiecewiseQuadratic) -> Self {
        let sloped = curve.pieces.iter().filter(|piece| piece.square != 0.0 || piece.linear != 0.0);
        let trust = 1.0 / sloped.clone().count() as f64;
        sloped.fold(Law::default(), |law, piece| law.grows(2.0, piece.square, trust).grows(1.0, piece.linear, trust))
    }
}
