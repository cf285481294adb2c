//! Literals, which stay exact fractions for as long as they fit.

use num_rational::Ratio;
use num_traits::{CheckedAdd, CheckedMul, Signed, ToPrimitive, Zero};
use std::fmt;
use std::ops::{Add, Mul, Neg};

/// Leaves room for negation and for printing as a decimal.
const LARGEST_PART: i128 = 10i128.pow(30);

#[derive(Clone, Copy, Debug)]
pub enum Number {
    /// `decimal` says that it came from a literal with a point, and should print as one.
    Exact {
        ratio: Ratio<i128>,
        decimal: bool,
    },
    Float(f64),
}

impl Number {
    pub const ZERO: Number = Number::integer(0);
    pub const ONE: Number = Number::integer(1);

    pub const fn integer(value: i64) -> Self {
        Number::Exact { ratio: Ratio::new_raw(value as i128, 1), decimal: false }
    }

    /// `denominator` is not zero.
    pub fn fraction(numerator: i128, denominator: i128) -> Self {
        Number::Exact { ratio: Ratio::new(numerator, denominator), decimal: false }
    }

    /// An unsigned decimal literal, such as `1.5e-3`.
    pub fn parse(text: &str) -> Option<Self> {
        let exact = || {
            let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
            let (whole, part) = digits.split_once('.').unwrap_or((digits, ""));
            let exponent = exponent.parse::<i32>().ok()?.checked_sub(i32::try_from(part.len()).ok()?)?;
            let mantissa = Ratio::from_integer(format!("{whole}{part}").parse::<i128>().ok()?);
            let power = Ratio::from_integer(10i128.checked_pow(exponent.unsigned_abs())?);
            let ratio = mantissa.checked_mul(&if exponent < 0 { power.recip() } else { power })?;
            Self::fitting(ratio, !ratio.is_integer())
        };
        exact().or_else(|| text.parse::<f64>().ok().map(Self::from))
    }

    fn fitting(ratio: Ratio<i128>, decimal: bool) -> Option<Self> {
        let fits = ratio.numer().unsigned_abs() <= LARGEST_PART as u128 && *ratio.denom() <= LARGEST_PART;
        fits.then_some(Number::Exact { ratio, decimal })
    }

    pub fn value(self) -> f64 {
        match self {
            Number::Exact { ratio, .. } if ratio.is_integer() => *ratio.numer() as f64,
            Number::Exact { ratio, .. } => ratio.to_f64().unwrap_or(f64::NAN),
            Number::Float(value) => value,
        }
    }

    pub fn exact(self) -> Option<Ratio<i128>> {
        match self {
            Number::Exact { ratio, .. } => Some(ratio),
            Number::Float(_) => None,
        }
    }

    pub fn as_integer(self) -> Option<i64> {
        self.exact().filter(Ratio::is_integer).and_then(|ratio| ratio.to_integer().try_into().ok())
    }

    pub fn is_zero(self) -> bool {
        self == Self::ZERO
    }

    pub fn is_negative(self) -> bool {
        self.exact().map_or_else(|| self.value() < 0.0, |ratio| ratio.is_negative())
    }

    pub fn abs(self) -> Self {
        if self.is_negative() { -self } else { self }
    }

    pub fn recip(self) -> Self {
        match self {
            Number::Exact { ratio, decimal } if !ratio.is_zero() => Number::Exact { ratio: ratio.recip(), decimal },
            _ => Self::from(1.0 / self.value()),
        }
    }

    pub fn pow(self, exponent: i32) -> Self {
        if exponent.unsigned_abs() > 200 {
            return Self::from(self.value().powi(exponent));
        }
        let base = if exponent < 0 { self.recip() } else { self };
        (0..exponent.unsigned_abs()).fold(Self::ONE, |power, _| power * base)
    }

    /// The exact `degree`th root of a nonnegative number, if it is a fraction.
    pub fn root(self, degree: u32) -> Option<Self> {
        let Number::Exact { ratio, decimal } = self else { return None };
        let root = |part: i128| {
            let guess = (part as f64).powf(1.0 / f64::from(degree)).round() as i128;
            (part >= 0 && guess.checked_pow(degree) == Some(part)).then_some(guess)
        };
        Some(Number::Exact { ratio: Ratio::new(root(*ratio.numer())?, root(*ratio.denom())?), decimal })
    }

    /// The numerator and denominator as they print: a decimal has denominator 1.
    pub fn parts(self) -> (Number, i128) {
        match self {
            Number::Exact { ratio, .. } if !self.prints_as_decimal() => {
                (Self::fraction(*ratio.numer(), 1), *ratio.denom())
            }
            _ => (self, 1),
        }
    }

    fn prints_as_decimal(self) -> bool {
        let Number::Exact { ratio, decimal } = self else { return true };
        let is_exact = || Self::parse(&self.abs().value().to_string()).and_then(Self::exact) == Some(ratio.abs());
        decimal && !ratio.is_integer() && is_exact()
    }

    fn combine(self, other: Self, exact: fn(&Ratio<i128>, &Ratio<i128>) -> Option<Ratio<i128>>) -> Option<Self> {
        let (Number::Exact { ratio: a, decimal }, Number::Exact { ratio: b, decimal: also }) = (self, other) else {
            return None;
        };
        Self::fitting(exact(&a, &b)?, decimal || also)
    }
}

impl From<f64> for Number {
    fn from(value: f64) -> Self {
        if value.fract() == 0.0 && value.abs() < 1e15 { Self::integer(value as i64) } else { Number::Float(value) }
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Number::Exact { ratio: a, .. }, Number::Exact { ratio: b, .. }) => {
                a.numer() == b.numer() && a.denom() == b.denom()
            }
            (Number::Float(a), Number::Float(b)) => a == b,
            _ => false,
        }
    }
}

impl Add for Number {
    type Output = Number;

    fn add(self, other: Self) -> Self {
        if self.is_zero() {
            return other;
        }
        self.combine(other, Ratio::checked_add).unwrap_or_else(|| Self::from(self.value() + other.value()))
    }
}

impl Mul for Number {
    type Output = Number;

    fn mul(self, other: Self) -> Self {
        match (self, other) {
            (one, other) | (other, one) if one == Self::ONE => other,
            _ if self.is_zero() || other.is_zero() => Self::ZERO,
            _ => self.combine(other, Ratio::checked_mul).unwrap_or_else(|| Self::from(self.value() * other.value())),
        }
    }
}

impl Neg for Number {
    type Output = Number;

    fn neg(self) -> Self {
        match self {
            Number::Exact { ratio, decimal } => Number::Exact { ratio: -ratio, decimal },
            Number::Float(value) => Number::Float(-value),
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(ratio) = self.exact().filter(|_| !self.prints_as_decimal()) else {
            return out.write_str(&super::decimal(self.value()));
        };
        let (digits, short) = (ratio.numer().to_string(), format!("{:e}", ratio.numer()));
        out.write_str(if short.len() + 3 < digits.len() { &short } else { &digits })?;
        if ratio.is_integer() { Ok(()) } else { write!(out, "/{}", Self::fraction(*ratio.denom(), 1)) }
    }
}
