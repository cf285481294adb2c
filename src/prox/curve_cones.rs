//! How each curve is written in cones.

use super::cones::{Affine, Bound, Cone, Cones};
use super::{Curve, Piece, PiecewiseQuadratic};

impl Curve {
    /// As [`super::Base::in_cones`], for one entry.
    pub(super) fn in_cones(&self, cones: &mut Cones, z: &Affine, s: &Affine, unit: f64) -> Option<Bound> {
        let linear = match self {
            Curve::Quadratic(curve) => return Some(curve.in_cones(cones, z, s, unit)),
            Curve::Formula(_) => return None,
            Curve::Exp => cones.exponential(z * unit, s),
            Curve::Cosh => &(cones.exponential(z * unit, s) + &cones.exponential(z * -unit, s)) * 0.5,
            Curve::NegLog => {
                let top = cones.fresh();
                cones.require(Cone::Exponential, vec![&top * -1.0, s.clone(), z.clone()]);
                top - &(s * unit.ln())
            }
            Curve::Entropy => {
                let top = cones.fresh();
                cones.require(Cone::Exponential, vec![&top * -1.0, z.clone(), s.clone()]);
                &(top + &(z * unit.ln())) * unit
            }
            Curve::Logistic => {
                let top = &cones.fresh() * unit.max(1.0);
                let total = cones.exponential(&top * -1.0, s) + &cones.exponential(z * unit - &top, s);
                cones.order(&total, s);
                top
            }
            Curve::AbsPower(p) | Curve::Power(p) => {
                let top = cones.fresh();
                if *p > 1.0 {
                    cones.mean(1.0 / p, &top, s, z);
                } else if *p > 0.0 {
                    cones.mean(*p, z, s, &top);
                } else {
                    cones.mean(1.0 / (1.0 - p), &top, z, s);
                }
                if *p > 1.0 && matches!(self, Curve::Power(_)) {
                    cones.require(Cone::Nonnegative, vec![z.clone()]);
                }
                &top * unit.powf(*p)
            }
        };
        Some(linear.into())
    }
}

/// Requires `lower*s <= z <= upper*s`.
fn confine(cones: &mut Cones, z: &Affine, s: &Affine, lower: f64, upper: f64) {
    if lower == upper {
        return cones.require(Cone::Zero, vec![z.clone() - &(s * lower)]);
    }
    if lower.is_finite() {
        cones.order(&(s * lower), z);
    }
    if upper.is_finite() {
        cones.order(z, &(s * upper));
    }
}

impl PiecewiseQuadratic {
    fn in_cones(&self, cones: &mut Cones, z: &Affine, s: &Affine, unit: f64) -> Bound {
        let (lower, upper) = (self.knots[0], self.knots[self.knots.len() - 1]);
        let line = |piece: &Piece| z * (piece.linear * unit) + &(s * piece.constant);
        let square =
            |piece: &Piece, root: &Affine| (piece.square > 0.0).then(|| (piece.square * unit * unit, root.clone()));
        if let [piece] = &self.pieces[..] {
            confine(cones, z, s, lower / unit, upper / unit);
            return Bound { linear: line(piece), squares: square(piece, z).into_iter().collect() };
        }
        if self.pieces.iter().all(|piece| piece.square == 0.0) {
            confine(cones, z, s, lower / unit, upper / unit);
            let size = unit * self.pieces.iter().fold(f64::MIN_POSITIVE.sqrt(), |most, p| p.linear.abs().max(most));
            return (&cones.above(self.pieces.iter().map(|piece| &line(piece) * (1.0 / size))) * size).into();
        }
        // The way from an anchor to `z` is shared out among the pieces, and convexity fills the nearest first.
        let anchor = lower.max(0.0).min(upper);
        let first = self.knots[1..].partition_point(|&knot| knot < anchor);
        let mut bound = Bound::from(s * self.pieces[first].jet(anchor).value);
        let mut rest = z.clone() - &(s * (anchor / unit));
        for (piece, ends) in self.pieces.iter().zip(self.knots.windows(2)) {
            let (start, share) = (anchor.max(ends[0]).min(ends[1]), cones.fresh());
            confine(cones, &share, s, (ends[0] - start) / unit, (ends[1] - start) / unit);
            bound.linear = bound.linear + &(&share * (piece.jet(start).slope * unit));
            bound.squares.extend(square(piece, &share));
            rest = rest - &share;
        }
        cones.require(Cone::Zero, vec![rest]);
        bound
    }
}
