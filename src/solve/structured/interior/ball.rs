//! The norm of a few rows, as a pair of second-order cones with Nesterov and Todd's scaling.

use nalgebra::{Matrix3, Vector3};

/// The most rows in one norm.
pub const WIDEST: usize = 3;

/// A point `(head, tail)` that is in the cone if `head >= ||tail||`.
#[derive(Clone, Copy, Default)]
struct Cone(f64, Vector3<f64>);

impl Cone {
    fn determinant(self) -> f64 {
        self.0 * self.0 - self.1.norm_squared()
    }

    fn plus(self, length: f64, other: Cone) -> Cone {
        Cone(self.0 + length * other.0, self.1 + length * other.1)
    }

    fn dot(self, other: Cone) -> f64 {
        self.0 * other.0 + self.1.dot(&other.1)
    }

    fn mirrored(self) -> Cone {
        Cone(self.0, -self.1)
    }

    /// `factor` times the hyperbolic rotation that takes `(1, 0)` to `self`, applied to `other`.
    fn boost(self, factor: f64, other: Cone) -> Cone {
        let along = self.1.dot(&other.1);
        Cone(factor * (self.0 * other.0 + along), factor * (other.1 + (other.0 + along / (1.0 + self.0)) * self.1))
    }

    /// The inverse of the length along `step` that leaves the cone.
    fn haste(self, step: Cone) -> f64 {
        let (determinant, half) = (self.determinant(), self.mirrored().dot(step));
        ((half * half - determinant * step.determinant()).max(0.0).sqrt() - half) / determinant
    }
}

/// `weight*||z||` as `max slopes'*z` over `||slopes|| <= weight`, for the rows `first`, `first + stride`, ...
#[derive(Default)]
pub struct Ball {
    first: usize,
    stride: usize,
    width: usize,
    /// `(a bound on ||z||, -z)`
    primal: Cone,
    /// `(weight, slopes)`
    dual: Cone,
    /// The scaling is `size` times the rotation to `axis`.
    axis: Cone,
    size: f64,
    wish: Cone,
    steps: (Cone, Cone),
}

impl Ball {
    /// `at_zero` gives each row's `z` at `x = 0`.
    pub fn new(first: usize, stride: usize, width: usize, weight: f64, at_zero: impl Fn(usize) -> f64) -> Self {
        let mut ball = Self { first, stride, width, dual: Cone(weight, Vector3::zeros()), ..Self::default() };
        ball.primal.1 = -ball.gather(at_zero);
        ball
    }

    pub fn rows(&self) -> impl Iterator<Item = usize> + Clone + use<> {
        (self.first..).step_by(self.stride).take(self.width)
    }

    #[inline]
    fn gather(&self, entry: impl Fn(usize) -> f64) -> Vector3<f64> {
        Vector3::from_fn(|index, _| if index < self.width { entry(self.first + index * self.stride) } else { 0.0 })
    }

    pub fn norm(&self) -> f64 {
        self.primal.1.norm()
    }

    pub fn weight(&self) -> f64 {
        self.dual.0
    }

    pub fn slopes(&self) -> Vector3<f64> {
        self.dual.1
    }

    pub fn begin(&mut self, reach: f64) {
        self.primal.0 = self.norm() + reach;
    }

    pub fn complementarity(&self, length: f64) -> f64 {
        self.primal.plus(length, self.steps.0).dot(self.dual.plus(length, self.steps.1))
    }

    /// Returns how the slopes respond to `z` at the present point, and forgets the last step.
    pub fn linearize(&mut self) -> Matrix3<f64> {
        let (primal, dual) = (self.primal.determinant().sqrt(), self.dual.determinant().sqrt());
        let length = (2.0 + 2.0 * self.primal.dot(self.dual) / (primal * dual)).sqrt();
        self.axis = Cone::default()
            .plus(1.0 / (primal * length), self.primal)
            .plus(1.0 / (dual * length), self.dual.mirrored());
        (self.size, self.steps) = ((primal / dual).sqrt(), Default::default());
        let tail = self.axis.1;
        (Matrix3::identity() - tail * tail.transpose() * (2.0 / (1.0 + 2.0 * tail.norm_squared()))) * (dual / primal)
    }

    fn response(&self, change: Vector3<f64>) -> Vector3<f64> {
        let tail = self.axis.1;
        (change - tail * (2.0 * tail.dot(&change) / (1.0 + 2.0 * tail.norm_squared()))) / (self.size * self.size)
    }

    /// As [`super::ramp::Ramp::aim`].
    pub fn aim(&mut self, centre: f64) -> Vector3<f64> {
        self.wish = Cone::default().plus(-1.0, self.primal);
        if centre > 0.0 {
            let middle = self.axis.boost(self.size, self.dual);
            let (a, b) =
                (self.axis.mirrored().boost(1.0 / self.size, self.steps.0), self.axis.boost(self.size, self.steps.1));
            let target = Cone(centre - a.dot(b), -(a.0 * b.1 + b.0 * a.1));
            // The quotient of `target` by `middle` in the cone's Jordan algebra.
            let head = middle.mirrored().dot(target) / middle.determinant();
            let quotient = Cone(head, (target.1 - head * middle.1) / middle.0);
            self.wish = self.wish.plus(1.0, self.axis.boost(self.size, quotient));
        }
        self.response(self.wish.1)
    }

    /// As [`super::ramp::Ramp::respond`], given the change of every row.
    pub fn respond(&mut self, changes: &[f64]) -> f64 {
        let change = self.gather(|row| changes[row]);
        let (total, tail) = (self.wish.1 + change, self.axis.1);
        let slopes = self.response(total);
        // This comes from `total`, since the slopes' part along the axis has few correct digits.
        let bound = self.wish.0 - 2.0 * self.axis.0 * tail.dot(&total) / (1.0 + 2.0 * tail.norm_squared());
        self.steps = (Cone(bound, -change), Cone(0.0, slopes));
        self.primal.haste(self.steps.0).max(self.dual.haste(self.steps.1))
    }

    pub fn advance(&mut self, length: f64) {
        (self.primal, self.dual) = (self.primal.plus(length, self.steps.0), self.dual.plus(length, self.steps.1));
    }
}
