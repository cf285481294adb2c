//! The gradient at a point, or the subdifferential at a kink.

use super::evaluator_at;
use crate::calculus::{gradient, structure};
use crate::expr::{Expr, Value};
use crate::linalg::Dense;
use crate::model::Formula;

/// How far, relatively, a point is moved to read the slope on one side of it.
const BESIDE: f64 = 1e-10;
/// The same for a difference of values, where there is no formula.
const DIFFERENCE: f64 = 1e-6;
/// Larger points would take a square of their size, and are too long to read.
const MOST_ENTRIES: usize = 200;

/// The slopes of a function along each axis, just before and just after a point.
#[derive(Clone, Debug)]
pub struct Slopes {
    /// The gradient, wherever there is one.
    pub formula: Option<Expr>,
    pub lower: Dense,
    pub upper: Dense,
    /// Whether every choice between the bounds is a subgradient. If not, the bounds only enclose them.
    pub is_box: bool,
}

impl Slopes {
    /// `None` outside the domain, and where the function's value is not a scalar.
    pub fn at(formula: &Formula, point: &Value) -> Option<Self> {
        let (f, x) = (&formula.body, &formula.variable);
        let point = point
            .dense()
            .ok()
            .filter(|point| point.len() <= MOST_ENTRIES && f.is_scalar() && !f.is_constant() && f.is_closed_form())?;
        let at = |expr: &Expr, point: &Dense| evaluator_at(x, &point.clone().into()).value(expr).ok()?.dense().ok();
        let value = at(f, &point).map(|value| value[0]).filter(|value| value.is_finite())?;
        let symbolic = gradient(f, x).map(|slope| crate::calculus::tidy(&slope, &formula.facts));
        let here = symbolic.as_ref().and_then(|slope| at(slope, &point));
        let side = |place: usize, sign: f64| {
            let size = point[place].abs().max(point.amax() * 1e-3).max(if point.amax() == 0.0 { 1.0 } else { 0.0 });
            let moved = |by: f64| {
                let mut step = Dense::zeros(point.nrows(), point.ncols());
                step[place] = sign * by * size;
                &*point + if x.is_symmetric() { (&step + step.transpose()) / 2.0 } else { step }
            };
            let rise = |by: f64| Some((at(f, &moved(by))?[0] - value) / (sign * by * size));
            let (near, beside) =
                (rise(DIFFERENCE)?, symbolic.as_ref().and_then(|slope| Some(at(slope, &moved(BESIDE))?[place])));
            Some(match (beside, here.as_ref().map(|here| here[place])) {
                // A jump in value, or the end of the domain, makes the slope infinite.
                _ if rise(BESIDE)?.abs() > 1e3 * near.abs().max(value.abs() / size * 1e-6) || near.is_infinite() => {
                    near.signum() * f64::INFINITY
                }
                (Some(beside), Some(here))
                    if (beside - here).abs() <= 1e-7 * here.abs().max(near.abs()).max(1e-2) || here.is_infinite() =>
                {
                    here
                }
                (Some(beside), _) => rounded(beside, 8),
                _ => rounded(2.0 * near - rise(2.0 * DIFFERENCE)?, 6),
            })
        };
        let slopes = |sign: f64| (0..point.len()).map(|place| side(place, sign)).collect::<Option<Vec<f64>>>();
        let [lower, upper] =
            [slopes(-1.0)?, slopes(1.0)?].map(|entries| Dense::from_vec(point.nrows(), point.ncols(), entries));
        let is_box = x.is_scalar() || structure::separable(&structure::tilted(f, x).rest, x).is_some();
        Some(Slopes { formula: symbolic, lower, upper, is_box })
    }

    /// Whether some slope is infinite on both sides, as that of `-sqrt(x)` is at 0.
    pub fn is_vertical(&self) -> bool {
        self.lower.iter().zip(&self.upper).any(|(lower, upper)| lower == upper && lower.is_infinite())
    }

    /// Whether some slope is less after the point than before it, as no convex function's is.
    pub fn fall(&self) -> bool {
        self.lower.iter().zip(&self.upper).any(|(lower, upper)| lower > upper)
    }

    pub fn is_smooth(&self) -> bool {
        self.lower == self.upper
    }
}

/// To the digits that can be trusted.
fn rounded(value: f64, digits: i32) -> f64 {
    let unit = 10f64.powi(digits - value.abs().max(1.0).log10().ceil() as i32);
    if value.is_finite() { (value * unit).round() / unit + 0.0 } else { value }
}
