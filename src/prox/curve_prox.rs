//! The prox map of a curve.

use super::curve::times;
use super::{Curve, root};

/// A curve's prox at `z`, with what else the same work gives.
#[derive(Clone, Copy, Debug)]
pub struct CurveContact {
    pub point: f64,
    /// `z - point`, free of cancellation: the step times a subgradient at `point`.
    pub shift: f64,
    /// The derivative of `shift` in `z`, from 0 to 1.
    pub stiffness: f64,
    /// The piece that `point` is inside. `None` if it is held at a knot.
    pub piece: Option<usize>,
}

/// Roughly the `w` with `w + log(w) = sum`.
fn rough_omega(sum: f64) -> f64 {
    if sum < 1.0 { sum.exp() / (1.0 + 0.65 * sum.exp()) } else { sum - sum.ln() * sum / (1.0 + sum) }
}

impl Curve {
    /// `argmin_u step*f(u) + (u - z)^2/2`. A step of 0 projects onto the closure of the domain.
    #[inline]
    pub fn prox(&self, z: f64, step: f64) -> f64 {
        self.locate(z, step).0
    }

    /// The derivative of the prox in `z`.
    pub fn prox_derivative(&self, z: f64, step: f64) -> f64 {
        let (point, piece) = self.locate(z, step);
        piece.map_or(0.0, |piece| 1.0 / (1.0 + times(step, self.jet(piece, point).curvature)))
    }

    /// The prox, its subgradient and its derivative.
    pub fn contact(&self, z: f64, step: f64) -> CurveContact {
        let (point, piece) = self.locate(z, step);
        let Some(inside) = piece else { return CurveContact { point, shift: z - point, stiffness: 1.0, piece } };
        let jet = self.jet(inside, point);
        let bend = times(step, jet.curvature);
        // Rounding in `point` is multiplied by `bend` in the slope, and by 1 in the difference.
        let shift = if bend < 1.0 { times(step, jet.slope) } else { z - point };
        let stiffness = if bend.is_finite() { bend.max(0.0) / (1.0 + bend) } else { 1.0 };
        CurveContact { point, shift, stiffness, piece }
    }

    #[inline]
    fn locate(&self, z: f64, step: f64) -> (f64, Option<usize>) {
        let knots = self.knots();
        for (piece, ends) in knots.windows(2).enumerate() {
            let reach = |knot: f64| knot + times(step, self.jet(piece, knot).slope);
            if ends[0].is_finite() && z < reach(ends[0]) {
                return (ends[0], None);
            }
            if ends[0] < ends[1] && (ends[1] == f64::INFINITY || z <= reach(ends[1])) {
                return (self.solve_in(piece, z, step).max(ends[0]).min(ends[1]), Some(piece));
            }
        }
        (knots[knots.len() - 1], None)
    }

    /// The `u` with `u + step*f'(u) = z`, which is known to lie in `piece`.
    #[inline]
    fn solve_in(&self, piece: usize, z: f64, step: f64) -> f64 {
        if step == 0.0 || !z.is_finite() {
            return z;
        }
        let start = match self {
            Curve::Quadratic(curve) => {
                let piece = &curve.pieces[piece];
                return (z - step * piece.linear) / (1.0 + 2.0 * step * piece.square);
            }
            Curve::NegLog => {
                let larger = 0.5 * z.abs() + (0.5 * z).hypot(step.sqrt());
                return if z < 0.0 { step / larger } else { larger };
            }
            Curve::Exp => match z + step.ln() {
                sum if sum < 1.0 => z - rough_omega(sum),
                sum => rough_omega(sum).ln() - step.ln(),
            },
            Curve::Entropy if z / step < -746.0 => return 0.0,
            Curve::Entropy => step * rough_omega(z / step - 1.0 - step.ln()),
            _ => z,
        };
        let knots = self.knots();
        root::newton(knots[piece], knots[piece + 1], start, |u| {
            let jet = self.jet(piece, u);
            let excess = (u - z) + step * jet.slope;
            let settled = excess.abs() <= 0.5 * f64::EPSILON * z.abs().max(u.abs());
            (if settled { 0.0 } else { excess }, 1.0 + step * jet.curvature)
        })
    }
}
