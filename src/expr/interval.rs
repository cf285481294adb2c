//! Intervals of real numbers, for signs and domains.

use super::Relation;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub lower: f64,
    pub upper: f64,
    pub lower_open: bool,
    pub upper_open: bool,
}

impl Interval {
    pub const ALL: Interval = Interval::closed(f64::NEG_INFINITY, f64::INFINITY);
    pub const NONNEGATIVE: Interval = Interval::closed(0.0, f64::INFINITY);
    pub const POSITIVE: Interval = Interval { lower_open: true, ..Interval::NONNEGATIVE };

    pub const fn closed(lower: f64, upper: f64) -> Self {
        Self { lower, upper, lower_open: false, upper_open: false }
    }

    pub const fn point(value: f64) -> Self {
        Self::closed(value, value)
    }

    /// The numbers that stand in `relation` to zero.
    pub fn related(relation: Relation) -> Self {
        match relation {
            Relation::Less => Self::POSITIVE.negated(),
            Relation::LessEq => Self::NONNEGATIVE.negated(),
            Relation::Equal => Self::point(0.0),
            Relation::GreaterEq => Self::NONNEGATIVE,
            Relation::Greater => Self::POSITIVE,
            Relation::NotEqual | Relation::SuccEq | Relation::PrecEq => Self::ALL,
        }
    }

    /// Whether every number in it stands in `relation` to zero.
    pub fn is(self, relation: Relation) -> bool {
        match relation {
            Relation::GreaterEq => self.lower >= 0.0,
            Relation::Greater => self.lower > 0.0 || (self.lower == 0.0 && self.lower_open),
            Relation::LessEq => self.negated().is(Relation::GreaterEq),
            Relation::Less => self.negated().is(Relation::Greater),
            Relation::Equal => self.lower == 0.0 && self.upper == 0.0,
            Relation::NotEqual => self.is(Relation::Greater) || self.is(Relation::Less),
            Relation::SuccEq | Relation::PrecEq => false,
        }
    }

    pub fn negated(self) -> Self {
        Self { lower: -self.upper, upper: -self.lower, lower_open: self.upper_open, upper_open: self.lower_open }
    }

    pub fn plus(self, other: Self) -> Self {
        let or = |sum: f64, otherwise: f64| if sum.is_nan() { otherwise } else { sum };
        Self {
            lower: or(self.lower + other.lower, f64::NEG_INFINITY),
            upper: or(self.upper + other.upper, f64::INFINITY),
            lower_open: self.lower_open || other.lower_open,
            upper_open: self.upper_open || other.upper_open,
        }
    }

    pub fn times(self, other: Self) -> Self {
        let ends = |of: Self| [(of.lower, of.lower_open), (of.upper, of.upper_open)];
        let corners = ends(self).into_iter().flat_map(|(a, a_open)| {
            ends(other).map(|(b, b_open)| {
                let reached_zero = (a == 0.0 && !a_open) || (b == 0.0 && !b_open);
                let value = if a == 0.0 || b == 0.0 { 0.0 } else { a * b };
                let open = (a_open || b_open) && !reached_zero;
                Self { lower: value, upper: value, lower_open: open, upper_open: open }
            })
        });
        corners.reduce(Self::hull).unwrap_or(Self::ALL)
    }

    pub fn power(self, exponent: i32) -> Self {
        if exponent < 0 {
            let power = self.power(exponent.saturating_neg());
            let inverted = |of: Self| Self {
                lower: 1.0 / of.upper,
                upper: 1.0 / of.lower.abs(),
                lower_open: of.upper_open || of.upper.is_infinite(),
                upper_open: of.lower_open,
            };
            return match (power.lower >= 0.0, power.upper <= 0.0) {
                (true, _) => inverted(power),
                (_, true) => inverted(power.negated()).negated(),
                _ => Self::ALL,
            };
        }
        let base = if exponent % 2 == 0 { self.abs() } else { self };
        Self { lower: base.lower.powi(exponent), upper: base.upper.powi(exponent), ..base }
    }

    pub fn abs(self) -> Self {
        match (self.lower >= 0.0, self.upper <= 0.0) {
            (true, _) => self,
            (_, true) => self.negated(),
            _ => Self::closed(0.0, self.upper.max(-self.lower)),
        }
    }

    /// The smallest interval that holds both.
    pub fn hull(self, other: Self) -> Self {
        let lower = if (self.lower, self.lower_open) <= (other.lower, other.lower_open) { self } else { other };
        let upper = if (self.upper, !self.upper_open) >= (other.upper, !other.upper_open) { self } else { other };
        Self { upper: upper.upper, upper_open: upper.upper_open, ..lower }
    }

    pub fn intersection(self, other: Self) -> Self {
        let lower = if (self.lower, self.lower_open) >= (other.lower, other.lower_open) { self } else { other };
        let upper = if (self.upper, !self.upper_open) <= (other.upper, !other.upper_open) { self } else { other };
        Self { upper: upper.upper, upper_open: upper.upper_open, ..lower }
    }
}
