//! What a built-in function says about itself. The functions are in `atoms`, one to a file.

use super::{EvalError, Expr, Interval, Shape, Value};
use crate::prox::{Base, Curve};

/// What an argument must be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Param {
    Any,
    Scalar,
    Vector,
    Matrix,
    Square,
    /// A square matrix that is symmetric as written.
    Symmetric,
    /// A scalar, or of the shape of the first argument.
    Like,
    /// A square matrix with a row for each entry of the first argument.
    SquareLike,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Curvature {
    Convex,
    Concave,
    Neither,
}

/// How a function moves with each entry of its first argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Monotone {
    Increasing,
    Decreasing,
    /// With the entry's absolute value.
    Absolute,
    Neither,
}

/// How a function gets its value.
#[derive(Clone, Copy, Debug)]
pub enum Semantics {
    /// Entry by entry, from one entry of each argument.
    Entrywise(fn(&[f64]) -> f64),
    /// The numeric function (negated, if concave) of the first argument, from the values of the others
    /// and the first one's rows and columns.
    Numeric(fn(&[Value], (usize, usize)) -> Base),
    /// A value of the given shape, computed from whole arguments.
    Computed { shape: fn(&[Expr]) -> Shape, value: fn(&[Value]) -> Result<Value, EvalError> },
    /// A scalar that keeps its name, and carries its `definition` as an unprinted last argument.
    Defined,
    /// Another spelling of `definition`, replaced as soon as it is read.
    Alias,
    /// Another spelling of what the function builds, or a message on why it cannot.
    Built(fn(&[Expr]) -> Result<Expr, String>),
}

/// A built-in function. Its formulas are text in the language itself, over the names in `params`.
#[derive(Debug)]
pub struct Atom {
    pub name: &'static str,
    pub summary: &'static str,
    pub params: &'static [(&'static str, Param)],
    /// The values of the last parameters, where a call leaves them out.
    pub defaults: &'static [i64],
    /// Comparisons that the parameters must satisfy.
    pub requires: &'static str,
    pub semantics: Semantics,
    /// The function in terms of simpler ones.
    pub definition: &'static str,
    /// The closure of the set of entries of the first argument at which it is finite.
    pub domain: Interval,
    pub range: Interval,
    /// In the first argument.
    pub curvature: Curvature,
    pub monotone: Monotone,
    /// `f(-x) = f(x)`
    pub even: bool,
    /// The `k` in `f(t*x) = t^k*f(x)` for `t > 0`.
    pub homogeneous: Option<i32>,
    /// Of a scalar function of a vector: the order of the entries makes no difference.
    /// Of a matrix function: it takes symmetric matrices to symmetric ones.
    pub symmetric: bool,
    /// The derivative or gradient in the first argument, wherever there is one.
    pub derivative: &'static str,
    /// Of the function, negated if concave, in `y`.
    pub conjugate: &'static str,
    /// Of the function, negated if concave, with step `t`.
    pub prox: &'static str,
    /// An entrywise function (negated if concave) as engines see it, from its other arguments.
    pub curve: Option<fn(&[f64]) -> Curve>,
    /// A simpler form of a call.
    pub simplify: fn(&[Expr]) -> Option<Expr>,
    /// A simpler form of a whole power of a call.
    pub raise: fn(&[Expr], i32) -> Option<Expr>,
}

impl Atom {
    /// What an atom starts from: one argument `x`, and nothing known.
    pub const BLANK: Atom = Atom {
        name: "",
        summary: "",
        params: &[("x", Param::Any)],
        defaults: &[],
        requires: "",
        semantics: Semantics::Alias,
        definition: "",
        domain: Interval::ALL,
        range: Interval::ALL,
        curvature: Curvature::Neither,
        monotone: Monotone::Neither,
        even: false,
        homogeneous: None,
        symmetric: false,
        derivative: "",
        conjugate: "",
        prox: "",
        curve: None,
        simplify: |_| None,
        raise: |_, _| None,
    };

    pub fn is_entrywise(&self) -> bool {
        matches!(self.semantics, Semantics::Entrywise(_))
    }

    /// -1 for a concave function, and otherwise 1: the factor that makes it the one that its formulas are of.
    pub fn orientation(&self) -> i64 {
        if self.curvature == Curvature::Concave { -1 } else { 1 }
    }

    /// A call, simplified. The arguments have the shapes that `params` asks for.
    pub fn of<const N: usize>(&'static self, args: [&Expr; N]) -> Expr {
        super::build::call(self, args.map(Expr::clone).to_vec())
    }
}
