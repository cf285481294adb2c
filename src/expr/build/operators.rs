//! Conversions and arithmetic operators.

use super::{add, product};
use crate::expr::{Expr, Node, Number, Shape};

impl From<Number> for Expr {
    fn from(number: Number) -> Self {
        Expr::filled(number, &Shape::SCALAR)
    }
}

impl From<i64> for Expr {
    fn from(value: i64) -> Self {
        Number::integer(value).into()
    }
}

impl From<&Expr> for Expr {
    fn from(expr: &Expr) -> Self {
        expr.clone()
    }
}

impl Expr {
    pub fn filled(number: Number, shape: &Shape) -> Expr {
        Expr::new(Node::Number(number), shape.clone())
    }

    pub fn zeros(shape: &Shape) -> Expr {
        Expr::filled(Number::ZERO, shape)
    }

    pub fn ones(shape: &Shape) -> Expr {
        Expr::filled(Number::ONE, shape)
    }

    pub fn infinity() -> Expr {
        Number::Float(f64::INFINITY).into()
    }

    /// A whole power, entry by entry.
    pub fn pow(&self, exponent: i32) -> Expr {
        product(Number::ONE, [(self.clone(), exponent)])
    }
}

macro_rules! operator {
    ($trait:ident, $method:ident, $combine:expr) => {
        impl<T: Into<Expr>> std::ops::$trait<T> for Expr {
            type Output = Expr;

            fn $method(self, other: T) -> Expr {
                $combine(self, other.into())
            }
        }

        impl<T: Into<Expr>> std::ops::$trait<T> for &Expr {
            type Output = Expr;

            fn $method(self, other: T) -> Expr {
                $combine(self.clone(), other.into())
            }
        }
    };
}

operator!(Add, add, |a, b| add([a, b]));
operator!(Sub, sub, |a, b: Expr| add([a, -b]));
operator!(Mul, mul, |a, b| product(Number::ONE, [(a, 1), (b, 1)]));
operator!(Div, div, |a, b| product(Number::ONE, [(a, 1), (b, -1)]));

impl std::ops::Neg for &Expr {
    type Output = Expr;

    fn neg(self) -> Expr {
        self.scaled(-Number::ONE)
    }
}

impl std::ops::Neg for Expr {
    type Output = Expr;

    fn neg(self) -> Expr {
        -&self
    }
}
