//! Sizes, which may be names, and shapes. A vector is a column, and a scalar is 1 by 1.

use super::{Evaluator, Expr, Number};
use crate::linalg::MAX_ENTRIES;
use std::fmt;

#[derive(Clone, Debug)]
pub enum Dim {
    Fixed(usize),
    /// An expression in named sizes, such as `n - 1`, with its value if they have one.
    Named(Expr, Option<usize>),
}

impl Dim {
    pub const ONE: Dim = Dim::Fixed(1);

    /// The size that `count` gives. A count below zero is an empty size.
    pub fn of(count: Expr) -> Dim {
        match count.as_number() {
            Some(number) => Dim::Fixed(number.value() as usize),
            None => {
                let value = Evaluator::new().scalar(&count).ok().map(|value| value.round() as usize);
                Dim::Named(count, value)
            }
        }
    }

    /// The size that a user gave as `count`.
    ///
    /// # Errors
    /// With a message, unless it is a whole number within the limit, or has no value yet.
    pub fn checked(count: &Expr) -> Result<Dim, String> {
        match Evaluator::new().scalar(count) {
            _ if !count.is_constant() || !count.is_scalar() => {
                Err(format!("a size is a whole number, and `{count}` is not"))
            }
            Ok(size) if size > MAX_ENTRIES as f64 => {
                Err(format!("a size of {count} is too large: the limit is {MAX_ENTRIES} entries"))
            }
            Ok(size) if size < 0.0 || (size - size.round()).abs() > 1e-9 || size.is_nan() => {
                Err(format!("a size is a whole number, and this is {}", super::decimal(size)))
            }
            _ => Ok(Dim::of(count.clone())),
        }
    }

    pub fn value(&self) -> Option<usize> {
        match self {
            Dim::Fixed(size) => Some(*size),
            Dim::Named(_, value) => *value,
        }
    }

    pub fn expr(&self) -> Expr {
        match self {
            Dim::Fixed(size) => Expr::from(Number::from(*size as f64)),
            Dim::Named(count, _) => count.clone(),
        }
    }

    pub fn is_one(&self) -> bool {
        self.value() == Some(1)
    }

    pub fn plus(&self, other: &Dim) -> Dim {
        match (self, other) {
            (Dim::Fixed(a), Dim::Fixed(b)) => Dim::Fixed(a.saturating_add(*b)),
            _ => Dim::of(self.expr() + other.expr()),
        }
    }

    /// Of two equal sizes, the one that has a name.
    fn preferred(&self, other: &Dim) -> Dim {
        if matches!(self, Dim::Fixed(_)) { other.clone() } else { self.clone() }
    }
}

impl PartialEq for Dim {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Dim::Named(a, None), Dim::Named(b, None)) => a == b,
            _ => self.value() == other.value(),
        }
    }
}

impl fmt::Display for Dim {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.expr().fmt(out)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    pub rows: Dim,
    pub cols: Dim,
}

impl Shape {
    pub const SCALAR: Shape = Shape { rows: Dim::ONE, cols: Dim::ONE };

    pub fn new(rows: Dim, cols: Dim) -> Self {
        Self { rows, cols }
    }

    pub fn vector(rows: Dim) -> Self {
        Self { rows, cols: Dim::ONE }
    }

    pub fn fixed(rows: usize, cols: usize) -> Self {
        Self::new(Dim::Fixed(rows), Dim::Fixed(cols))
    }

    pub fn is_scalar(&self) -> bool {
        self.rows.is_one() && self.cols.is_one()
    }

    /// A column, which a scalar is too.
    pub fn is_column(&self) -> bool {
        self.cols.is_one()
    }

    pub fn is_row(&self) -> bool {
        self.rows.is_one() && !self.cols.is_one()
    }

    pub fn is_matrix(&self) -> bool {
        !self.rows.is_one() && !self.cols.is_one()
    }

    pub fn is_square(&self) -> bool {
        self.rows == self.cols
    }

    pub fn transposed(&self) -> Self {
        Self::new(self.cols.clone(), self.rows.clone())
    }

    pub fn sizes(&self) -> Option<(usize, usize)> {
        Some((self.rows.value()?, self.cols.value()?))
    }

    /// The number of entries, if it is known.
    pub fn len(&self) -> Option<usize> {
        self.sizes().map(|(rows, cols)| rows.saturating_mul(cols))
    }

    pub fn is_empty(&self) -> bool {
        self.len() == Some(0)
    }

    /// The number of entries, in the names of the sizes.
    pub fn count(&self) -> Expr {
        self.rows.expr() * self.cols.expr()
    }

    /// The shape of an entrywise result, if the two fit: they are equal, or one is a scalar.
    pub fn joined(&self, other: &Shape) -> Option<Shape> {
        match (self.is_scalar(), other.is_scalar()) {
            (_, true) => Some(self.clone()),
            (true, _) => Some(other.clone()),
            _ => {
                (self == other).then(|| Shape::new(self.rows.preferred(&other.rows), self.cols.preferred(&other.cols)))
            }
        }
    }

    /// The shape of an entrywise result of expressions that are known to fit.
    pub fn of_all<'a>(parts: impl IntoIterator<Item = &'a Expr>) -> Shape {
        parts.into_iter().fold(Shape::SCALAR, |shape, part| shape.joined(part.shape()).unwrap_or(shape))
    }
}

/// In words, for messages: "a vector of 3", "a 2 by 3 matrix".
impl fmt::Display for Shape {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let size = |dim: &Dim| dim.value().map_or_else(|| dim.to_string(), |value| value.to_string());
        match (self.rows.is_one(), self.cols.is_one()) {
            (true, true) => write!(out, "a scalar"),
            (false, true) => write!(out, "a vector of {}", size(&self.rows)),
            (true, false) => write!(out, "a row of {}", size(&self.cols)),
            (false, false) => write!(out, "a {} by {} matrix", size(&self.rows), size(&self.cols)),
        }
    }
}
