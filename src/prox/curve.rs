//! Closed functions of one number.

use std::fmt::Debug;
use std::sync::Arc;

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

    /// The value, which is `inf` outside the domain.
    pub fn value(&self, _z: f64) -> f64 {
        todo!()
    }

    /// `argmin_u step*f(u) + (u - z)^2/2`
    pub fn prox(&self, _z: f64, _step: f64) -> f64 {
        todo!()
    }
}
