//! Closed functions of one number.

use std::fmt::Debug;
use std::sync::Arc;

const LINE: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];
const HALF_LINE: [f64; 2] = [0.0, f64::INFINITY];

/// A value with its first two derivatives.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Jet {
    pub value: f64,
    pub slope: f64,
    pub curvature: f64,
}

/// `square*z^2 + linear*z + constant`
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Piece {
    pub square: f64,
    pub linear: f64,
    pub constant: f64,
}

/// A convex function that is `pieces[k]` between `knots[k]` and `knots[k + 1]`, and `inf` outside them.
///
/// The end knots may be infinite. The indicator of a point has one piece between two equal knots.
#[derive(Clone, Debug, PartialEq)]
pub struct PiecewiseQuadratic {
    pub knots: Vec<f64>,
    pub pieces: Vec<Piece>,
}

/// A convex function, given by a formula, that is twice differentiable between its knots.
pub trait Smooth: Debug + Send + Sync {
    /// Increasing, from one end of the domain to the other. The ends may be infinite.
    fn knots(&self) -> &[f64];

    /// The formula between `knots[piece]` and `knots[piece + 1]`. At either knot it gives the limit
    /// from inside, which may be infinite; at an infinite knot only the slope has a meaning.
    fn jet(&self, piece: usize, z: f64) -> Jet;
}

/// A closed convex function of one number.
#[derive(Clone, Debug)]
pub enum Curve {
    /// `abs`, `pos`, `square`, `huber`, the indicator of an interval, and their like.
    Quadratic(PiecewiseQuadratic),
    Exp,
    /// `-log(z)`
    NegLog,
    /// `z*log(z)`
    Entropy,
    /// `log(1 + exp(z))`
    Logistic,
    Cosh,
    /// `|z|^p` on the whole line, for `p > 1`.
    AbsPower(f64),
    /// On `z >= 0`: `z^p` for `p > 1` or `p < 0`, and `-z^p` for `0 < p < 1`.
    Power(f64),
    Formula(Arc<dyn Smooth>),
}

impl Curve {
    /// The indicator of `lower <= z <= upper`.
    pub fn interval(lower: f64, upper: f64) -> Self {
        Curve::Quadratic(PiecewiseQuadratic { knots: vec![lower, upper], pieces: vec![Piece::default()] })
    }

    /// `square*z^2` on the whole line.
    pub fn square(square: f64) -> Self {
        let pieces = vec![Piece { square, ..Piece::default() }];
        Curve::Quadratic(PiecewiseQuadratic { knots: LINE.to_vec(), pieces })
    }

    /// The ends of the domain, and between them the points where the formula changes.
    pub fn knots(&self) -> &[f64] {
        match self {
            Curve::Quadratic(curve) => &curve.knots,
            Curve::Formula(formula) => formula.knots(),
            Curve::NegLog | Curve::Entropy | Curve::Power(_) => &HALF_LINE,
            Curve::Exp | Curve::Logistic | Curve::Cosh | Curve::AbsPower(_) => &LINE,
        }
    }

    /// The formula between two knots, as [`Smooth::jet`] gives it.
    #[inline]
    pub fn jet(&self, piece: usize, z: f64) -> Jet {
        let (value, slope, curvature) = match self {
            Curve::Quadratic(curve) => return curve.pieces[piece].jet(z),
            Curve::Formula(formula) => return formula.jet(piece, z),
            Curve::Exp => (z.exp(), z.exp(), z.exp()),
            Curve::NegLog => (-z.ln(), -1.0 / z.abs(), 1.0 / (z * z)),
            Curve::Entropy => (times(z, z.ln()), z.ln() + 1.0, 1.0 / z.abs()),
            Curve::Logistic => {
                let (slope, curvature) = logistic_derivatives(z);
                (z.max(0.0) + (-z.abs()).exp().ln_1p(), slope, curvature)
            }
            Curve::Cosh => (z.cosh(), z.sinh(), z.cosh()),
            Curve::AbsPower(p) | Curve::Power(p) => {
                let (size, sign) = (z.abs(), if 0.0 < *p && *p < 1.0 { -1.0 } else { 1.0 });
                let slope = sign * p * size.powf(p - 1.0);
                let curvature = sign * p * (p - 1.0) * size.powf(p - 2.0);
                (sign * size.powf(*p), if z < 0.0 { -slope } else { slope }, curvature)
            }
        };
        Jet { value, slope, curvature }
    }

    /// The slope and the curvature of [`Self::jet`], which can cost much less than with the value.
    #[inline]
    pub fn derivatives(&self, piece: usize, z: f64) -> (f64, f64) {
        if let Curve::Logistic = self {
            return logistic_derivatives(z);
        }
        let jet = self.jet(piece, z);
        (jet.slope, jet.curvature)
    }

    /// The ends of the domain. The value may be `inf` at either.
    pub fn domain(&self) -> (f64, f64) {
        let knots = self.knots();
        (knots[0], knots[knots.len() - 1])
    }

    /// The first piece that holds `z`. `None` outside the closure of the domain.
    pub fn piece_at(&self, z: f64) -> Option<usize> {
        let (lower, upper) = self.domain();
        (lower <= z && z <= upper).then(|| self.knots()[1..].partition_point(|&knot| knot < z))
    }

    /// The value, which is `inf` outside the domain.
    pub fn value(&self, z: f64) -> f64 {
        self.piece_at(z).map_or(f64::INFINITY, |piece| self.jet(piece, z).value)
    }

    /// The slopes to the left and right of `z`, which are the ends of the subdifferential.
    ///
    /// A point outside the domain has those of the nearest end.
    pub fn slopes(&self, z: f64) -> (f64, f64) {
        let (knots, (lower, upper)) = (self.knots(), self.domain());
        let z = z.max(lower).min(upper);
        let (before, after) = (knots.partition_point(|&knot| knot < z), knots.partition_point(|&knot| knot <= z));
        let left = if before == 0 { f64::NEG_INFINITY } else { self.jet(before - 1, z).slope };
        let right = if after == knots.len() { f64::INFINITY } else { self.jet(after - 1, z).slope };
        (left, right)
    }

    /// Whether the function is constant on its domain.
    pub fn is_indicator(&self) -> bool {
        matches!(self, Curve::Quadratic(curve) if curve.pieces.iter().all(|p| p.square == 0.0 && p.linear == 0.0))
    }
}

impl Piece {
    /// The value and derivatives at `z`.
    #[inline]
    pub fn jet(&self, z: f64) -> Jet {
        let half = times(self.square, z);
        let value = times(half + self.linear, z) + self.constant;
        Jet { value, slope: 2.0 * half + self.linear, curvature: 2.0 * self.square }
    }
}

#[inline]
fn logistic_derivatives(z: f64) -> (f64, f64) {
    let small = (-z.abs()).exp();
    let large = 1.0 / (1.0 + small);
    (if z < 0.0 { small * large } else { large }, small * large * large)
}

/// The product, with `0*inf = 0`.
#[inline]
pub(super) fn times(a: f64, b: f64) -> f64 {
    if a == 0.0 || b == 0.0 { 0.0 } else { a * b }
}
