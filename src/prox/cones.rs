//! Functions written in cones, for interior-point methods.

use super::Base;
use std::iter::Sum;
use std::ops::{Add, Mul, Sub};

/// A constant plus multiples of numbered unknowns. An unknown may appear more than once.
#[derive(Clone, Debug, Default)]
pub struct Affine {
    pub terms: Vec<(usize, f64)>,
    pub constant: f64,
}

impl Affine {
    /// One unknown.
    pub fn unknown(index: usize) -> Self {
        Affine { terms: vec![(index, 1.0)], constant: 0.0 }
    }

    /// A constant.
    pub fn number(constant: f64) -> Self {
        Affine { terms: Vec::new(), constant }
    }
}

impl Mul<f64> for &Affine {
    type Output = Affine;

    fn mul(self, by: f64) -> Affine {
        let terms = self.terms.iter().map(|&(index, weight)| (index, weight * by)).filter(|term| term.1 != 0.0);
        Affine { terms: terms.collect(), constant: self.constant * by }
    }
}

impl Add<&Affine> for Affine {
    type Output = Affine;

    fn add(mut self, other: &Affine) -> Affine {
        self.terms.extend(&other.terms);
        self.constant += other.constant;
        self
    }
}

impl Sub<&Affine> for Affine {
    type Output = Affine;

    fn sub(self, other: &Affine) -> Affine {
        self.add(&other.mul(-1.0))
    }
}

impl Sum for Affine {
    fn sum<I: Iterator<Item = Affine>>(parts: I) -> Affine {
        parts.fold(Affine::default(), |sum, part| sum + &part)
    }
}

/// A cone that some rows must lie in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cone {
    Zero,
    Nonnegative,
    /// `||rest|| <= first`
    SecondOrder,
    /// `b*exp(a/b) <= c`
    Exponential,
    /// `|c| <= a^share * b^(1 - share)`
    Power(f64),
}

/// `linear + sum of weight*root^2/s`: a bound on a function, tight for the best values of the new unknowns.
#[derive(Clone, Debug, Default)]
pub struct Bound {
    pub linear: Affine,
    pub squares: Vec<(f64, Affine)>,
}

impl From<Affine> for Bound {
    fn from(linear: Affine) -> Self {
        Bound { linear, squares: Vec::new() }
    }
}

/// Cone constraints, as they are being written.
#[derive(Debug, Default)]
pub struct Cones {
    pub unknowns: usize,
    pub constraints: Vec<(Cone, Vec<Affine>)>,
}

impl Cones {
    /// A new unknown.
    pub fn fresh(&mut self) -> Affine {
        self.unknowns += 1;
        Affine::unknown(self.unknowns - 1)
    }

    /// Requires `rows` to lie in `cone`.
    pub fn require(&mut self, cone: Cone, rows: Vec<Affine>) {
        self.constraints.push((cone, rows));
    }

    /// Requires `lower <= upper`.
    pub fn order(&mut self, lower: &Affine, upper: &Affine) {
        self.require(Cone::Nonnegative, vec![upper.clone() - lower]);
    }

    /// A new unknown that is at least each of `floors`.
    pub fn above(&mut self, floors: impl IntoIterator<Item = Affine>) -> Affine {
        let top = self.fresh();
        floors.into_iter().for_each(|floor| self.order(&floor, &top));
        top
    }

    /// New unknowns that are at least the absolute values of `z`.
    pub fn magnitudes(&mut self, z: &[Affine]) -> Vec<Affine> {
        z.iter().map(|z| self.above([z.clone(), z * -1.0])).collect()
    }

    /// Requires `||z||^2 <= a*b`, with `a` and `b` nonnegative.
    pub fn rotated(&mut self, a: &Affine, b: &Affine, z: impl Iterator<Item = Affine>) {
        let rows = [a.clone() + b, a.clone() - b].into_iter().chain(z.map(|z| &z * 2.0));
        self.require(Cone::SecondOrder, rows.collect());
    }

    /// Requires `|c| <= a^share * b^(1 - share)`.
    pub fn mean(&mut self, share: f64, a: &Affine, b: &Affine, c: &Affine) {
        if share == 0.5 {
            self.rotated(a, b, [c.clone()].into_iter());
        } else {
            self.require(Cone::Power(share), vec![a.clone(), b.clone(), c.clone()]);
        }
    }

    /// A new unknown that is at least `s*exp(z/s)`.
    pub fn exponential(&mut self, z: Affine, s: &Affine) -> Affine {
        let top = self.fresh();
        self.require(Cone::Exponential, vec![z, s.clone(), top.clone()]);
        top
    }

    /// The same bound with no squares.
    pub fn flatten(&mut self, bound: Bound, s: &Affine) -> Affine {
        let largest = bound.squares.iter().fold(0.0, |most, square| square.0.max(most));
        if largest == 0.0 {
            return bound.linear;
        }
        let top = self.fresh();
        self.rotated(&top, s, bound.squares.iter().map(|(weight, root)| root * (weight / largest).sqrt()));
        bound.linear + &(&top * largest)
    }
}

impl Base {
    /// Writes `s*f(unit*z/s)` in cones, so that the new unknowns have the size of `z` and `s`.
    ///
    /// `None` if it has no form in these cones. The caller requires `s >= 0`.
    pub fn in_cones(&self, cones: &mut Cones, z: &[Affine], s: &Affine, unit: f64) -> Option<Bound> {
        match self {
            Base::Curve(curve) => z.iter().try_fold(Bound::default(), |mut sum, z| {
                let bound = curve.in_cones(cones, z, s, unit)?;
                sum.squares.extend(bound.squares);
                Some(Bound { linear: sum.linear + &bound.linear, ..sum })
            }),
            Base::Vector(function) => function.in_cones(cones, z, s, unit).map(Bound::from),
            Base::Quadratic(_) => None,
        }
    }
}
