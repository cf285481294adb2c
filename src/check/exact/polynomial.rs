//! Polynomials of degree one and two in numbered unknowns.

use super::{Rational, float};
use std::collections::BTreeMap;
use std::ops::{Add, Mul, Neg, Sub};

/// A constant plus multiples of unknowns. No stored coefficient is zero.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Affine {
    pub terms: BTreeMap<usize, Rational>,
    pub constant: Rational,
}

/// Multiples of products of two unknowns, the lower first, plus an affine part.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Quadratic {
    pub products: BTreeMap<(usize, usize), Rational>,
    pub line: Affine,
}

fn accumulate<K: Ord + Copy>(terms: &mut BTreeMap<K, Rational>, key: K, amount: Rational) {
    let entry = terms.entry(key).or_default();
    *entry += amount;
    if entry.is_zero() {
        terms.remove(&key);
    }
}

impl Affine {
    pub fn unknown(index: usize) -> Self {
        Affine { terms: [(index, Rational::ONE)].into(), constant: Rational::ZERO }
    }

    pub fn number(constant: impl Into<Rational>) -> Self {
        Affine { terms: BTreeMap::new(), constant: constant.into() }
    }

    pub fn as_number(&self) -> Option<&Rational> {
        self.terms.is_empty().then_some(&self.constant)
    }

    pub fn is_zero(&self) -> bool {
        self.as_number().is_some_and(Rational::is_zero)
    }

    pub fn add_scaled(&mut self, scale: &Rational, other: &Affine) {
        other.terms.iter().for_each(|(index, weight)| accumulate(&mut self.terms, *index, scale * weight));
        self.constant += scale * &other.constant;
    }

    /// The sum of `forms`, each times its weight.
    pub fn combination<'a>(parts: impl IntoIterator<Item = (&'a Rational, &'a Affine)>) -> Affine {
        let mut sum = Affine::default();
        parts.into_iter().for_each(|(weight, form)| sum.add_scaled(weight, form));
        sum
    }

    pub fn linear_part(&self) -> Affine {
        Affine { terms: self.terms.clone(), constant: Rational::ZERO }
    }

    pub fn at(&self, point: &[Rational]) -> Rational {
        self.terms.iter().fold(self.constant.clone(), |sum, (index, weight)| sum + weight * &point[*index])
    }

    pub fn near(&self, point: &[f64]) -> f64 {
        self.terms.iter().fold(float(&self.constant), |sum, (index, weight)| sum + float(weight) * point[*index])
    }

    pub fn times(&self, other: &Affine) -> Quadratic {
        let mut product = Quadratic::from(self * &other.constant);
        product.line.add_scaled(&self.constant, &other.linear_part());
        for (i, a) in &self.terms {
            other.terms.iter().for_each(|(j, b)| accumulate(&mut product.products, (*i.min(j), *i.max(j)), a * b));
        }
        product
    }
}

impl Mul<&Rational> for &Affine {
    type Output = Affine;

    fn mul(self, scale: &Rational) -> Affine {
        Affine::combination([(scale, self)])
    }
}

impl Add<&Affine> for Affine {
    type Output = Affine;

    fn add(mut self, other: &Affine) -> Affine {
        self.add_scaled(&Rational::ONE, other);
        self
    }
}

impl Sub<&Affine> for Affine {
    type Output = Affine;

    fn sub(mut self, other: &Affine) -> Affine {
        self.add_scaled(&Rational::NEG_ONE, other);
        self
    }
}

impl Neg for &Affine {
    type Output = Affine;

    fn neg(self) -> Affine {
        self * &Rational::NEG_ONE
    }
}

impl From<Affine> for Quadratic {
    fn from(line: Affine) -> Self {
        Quadratic { products: BTreeMap::new(), line }
    }
}

impl From<Rational> for Quadratic {
    fn from(constant: Rational) -> Self {
        Affine::number(constant).into()
    }
}

impl Quadratic {
    pub fn as_affine(&self) -> Option<&Affine> {
        self.products.is_empty().then_some(&self.line)
    }

    pub fn as_number(&self) -> Option<&Rational> {
        self.as_affine()?.as_number()
    }

    pub fn add_scaled(&mut self, scale: &Rational, other: &Quadratic) {
        other.products.iter().for_each(|(pair, weight)| accumulate(&mut self.products, *pair, scale * weight));
        self.line.add_scaled(scale, &other.line);
    }

    /// Adds `a*b`, unless its degree is above two.
    pub fn add_product(&mut self, a: &Quadratic, b: &Quadratic) -> Option<()> {
        match (a.as_number(), b.as_number()) {
            (Some(zero), _) | (_, Some(zero)) if zero.is_zero() => {}
            (Some(scale), _) => self.add_scaled(scale, b),
            (_, Some(scale)) => self.add_scaled(scale, a),
            _ => self.add_scaled(&Rational::ONE, &a.as_affine()?.times(b.as_affine()?)),
        }
        Some(())
    }

    pub fn at(&self, point: &[Rational]) -> Rational {
        self.products.iter().fold(self.line.at(point), |sum, ((i, j), weight)| sum + weight * &point[*i] * &point[*j])
    }

    pub fn near(&self, point: &[f64]) -> f64 {
        let products = self.products.iter().map(|((i, j), weight)| float(weight) * point[*i] * point[*j]);
        products.sum::<f64>() + self.line.near(point)
    }

    /// The derivative in one unknown.
    pub fn slope(&self, index: usize) -> Affine {
        let mut slope = Affine::number(self.line.terms.get(&index).cloned().unwrap_or_default());
        for ((i, j), weight) in &self.products {
            let others = [(i, j), (j, i)].into_iter().filter(|(own, _)| **own == index);
            others.for_each(|(_, other)| accumulate(&mut slope.terms, *other, weight.clone()));
        }
        slope
    }

    /// The products as a sum of weighted squares of independent linear forms, by completing squares.
    pub fn squares(&self) -> Vec<(Rational, Affine)> {
        let mut rest = Quadratic { products: self.products.clone(), line: Affine::default() };
        let mut squares = Vec::new();
        while let Some((&(i, j), weight)) =
            rest.products.iter().find(|((i, j), _)| i == j).or(rest.products.first_key_value())
        {
            let quarter = Rational::ONE / (weight * Rational::from(4));
            let found = if i == j {
                vec![(weight.clone(), &rest.slope(i) * &(quarter * Rational::from(2)))]
            } else {
                let (a, b) = (rest.slope(i), rest.slope(j));
                vec![(quarter.clone(), a.clone() + &b), (-quarter, a - &b)]
            };
            found.iter().for_each(|(weight, root)| rest.add_scaled(&-weight, &root.times(root)));
            squares.extend(found);
        }
        squares
    }
}
