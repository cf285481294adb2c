//! The typed tree: shapes, signs, simplification, evaluation and printing.
//!
//! Trees are only made by the constructors in `build`, which simplify as they go, so two expressions
//! that differ by the order of terms or by a collected constant are equal.

pub mod affine;
mod atom;
pub mod build;
mod constraint;
mod definite;
pub mod entrywise;
mod eval;
mod facts;
mod interval;
mod number;
mod print;
pub mod rows;
mod shape;
mod symbol;
mod tree;
mod value;
mod walk;

pub use crate::syntax::ast::{Relation, Sense, Structure};
pub use atom::{Atom, Curvature, Monotone, Param, Semantics};
pub use constraint::Constraint;
pub use definite::of_value as definiteness_of;
pub use eval::{EvalError, Evaluator, InnerSolver, Violation};
pub use facts::{Assumption, Facts};
pub use interval::Interval;
pub use number::Number;
pub use print::{chains, decimal, declaration};
pub use shape::{Dim, Shape};
pub use symbol::{Role, Symbol};
pub use tree::{Applied, Degree, Expr, Extremum, Goal, Lambda, Linear, Node, Over, Unspecified};
pub use value::Value;
pub use walk::Substitution;
