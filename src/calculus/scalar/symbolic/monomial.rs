//! Products of powers with any exponents.

use crate::atoms::{EXP, POWER, SQRT};
use crate::expr::{Expr, Number, build};

/// A number times powers of distinct bases. A base whose exponent is not whole is nonnegative.
#[derive(Clone, Debug)]
pub(super) struct Monomial {
    pub number: Number,
    pub powers: Vec<(Expr, Expr)>,
}

/// The base that stands for exponentials.
pub(super) fn euler() -> Expr {
    thread_local!(static EULER: Expr = EXP.of([&1.into()]));
    EULER.with(Expr::clone)
}

pub(super) fn whole(exponent: &Expr) -> Option<i32> {
    exponent.as_number()?.as_integer()?.try_into().ok()
}

impl From<Number> for Monomial {
    fn from(number: Number) -> Self {
        Self { number, powers: Vec::new() }
    }
}

impl Monomial {
    pub fn power(base: &Expr, exponent: impl Into<Expr>) -> Self {
        Self { number: Number::ONE, powers: vec![(base.clone(), exponent.into())] }
    }

    /// A positive number as powers of its small prime factors.
    pub fn of_primes(number: Number) -> Self {
        let Some(ratio) = number.exact() else { return Self::power(&number.into(), 1) };
        let mut powers = Vec::new();
        for (mut rest, sign) in [(*ratio.numer(), 1), (*ratio.denom(), -1)] {
            for prime in 2..100 {
                let mut count = 0;
                while rest > 1 && rest % prime == 0 {
                    (rest, count) = (rest / prime, count + sign);
                }
                powers.extend((count != 0).then(|| (Number::fraction(prime, 1).into(), Expr::from(count))));
            }
            let (rest, count) =
                Number::fraction(rest, 1).root(2).map_or((Number::fraction(rest, 1), 1), |root| (root, 2));
            powers.extend((rest != Number::ONE).then(|| (rest.into(), Expr::from(sign * count))));
        }
        Self { number: Number::ONE, powers }
    }

    pub fn exponent_of(&self, base: &Expr) -> Expr {
        self.powers.iter().find(|(known, _)| known == base).map_or_else(|| 0.into(), |(_, exponent)| exponent.clone())
    }

    /// Whether the two differ only in their numbers.
    pub fn is_like(&self, other: &Self) -> bool {
        self.powers.len() == other.powers.len() && self.powers.iter().all(|power| other.powers.contains(power))
    }

    pub fn scaled(mut self, by: Number) -> Self {
        self.number = self.number * by;
        self
    }

    /// The constant factors, and the rest.
    pub fn split_constant(&self) -> (Expr, Expr) {
        let mut parts = [Self::from(self.number), Self::from(Number::ONE)];
        for (base, exponent) in &self.powers {
            let (fixed, moving) = exponent.partition(|term| term.is_constant() && base.is_constant());
            for (part, exponent) in parts.iter_mut().zip([fixed, moving]) {
                part.powers.extend((!exponent.is_zero()).then(|| (base.clone(), exponent)));
            }
        }
        (parts[0].expr(), parts[1].expr())
    }

    /// As a person would write it, with the square roots of constants under one sign.
    pub fn expr(&self) -> Expr {
        let (mut factors, mut rooted) = (Vec::new(), Vec::new());
        for (base, exponent) in &self.powers {
            match (whole(exponent), whole(&(exponent * 2))) {
                _ if *base == euler() => factors.push((EXP.of([exponent]), 1)),
                (Some(power), _) => factors.push((base.clone(), power)),
                (_, Some(halves)) if base.is_constant() => {
                    factors.extend((halves / 2 != 0).then(|| (base.clone(), halves / 2)));
                    rooted.push((base.clone(), halves % 2));
                }
                (_, Some(-1)) => factors.push((SQRT.of([base]), -1)),
                _ => factors.push((POWER.of([base, exponent]), 1)),
            }
        }
        let mut number = self.number;
        // `1/sqrt(3*t)`, not `sqrt(3/t)/3`
        let is_below = |(base, power): &(Expr, i32)| match base.as_number().and_then(Number::as_integer) {
            Some(prime) => *power < 0 || number.exact().is_some_and(|ratio| ratio.denom() % i128::from(prime) == 0),
            None => *power < 0,
        };
        if rooted.iter().all(is_below) && rooted.iter().any(|(_, power)| *power < 0) {
            for (base, power) in rooted.iter_mut().filter(|(_, power)| *power > 0) {
                (number, *power) = (number * base.as_number().unwrap_or(Number::ONE), -1);
            }
        }
        if !rooted.is_empty() {
            let sign = if rooted.iter().all(|(_, power)| *power < 0) { -1 } else { 1 };
            let under = build::product(Number::ONE, rooted.into_iter().map(|(base, power)| (base, power * sign)));
            factors.push((SQRT.of([&under]), sign));
        }
        build::product(number, factors)
    }
}

/// With like terms collected.
pub(super) fn collected(terms: impl IntoIterator<Item = Monomial>) -> Vec<Monomial> {
    let mut sum: Vec<Monomial> = Vec::new();
    for term in terms {
        match sum.iter_mut().find(|known| known.is_like(&term)) {
            Some(known) => {
                let total = known.number + term.number;
                let is_rounding = total.exact().is_none() && total.value().abs() < 1e-15 * term.number.value().abs();
                known.number = if is_rounding { Number::ZERO } else { total };
            }
            None => sum.push(term),
        }
    }
    sum.retain(|term| !term.number.is_zero());
    sum
}

/// The largest positive number that divides every term's number a whole number of times.
pub(super) fn content(terms: &[Monomial]) -> Number {
    let divisor = |a: Number, b: Number| {
        let ratio = (b * a.recip()).exact()?;
        Some(a * Number::fraction(1, *ratio.denom()))
    };
    let mut numbers = terms.iter().map(|term| term.number.abs());
    numbers.next().and_then(|first| numbers.try_fold(first, divisor)).unwrap_or(Number::ONE)
}
