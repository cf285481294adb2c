//! The dual, primal recovery and the optimality conditions.

mod split;

pub use split::{Block, Origin, Split, Usage};

use crate::calculus::Step;
use crate::expr::{Assumption, Constraint, Expr};
use crate::model::Problem;
use crate::syntax::Diagnostic;

/// One term of the problem, as the derivation took it: `name(formal) = function` at `formal = arg`.
#[derive(Clone, Debug)]
pub struct Term {
    /// `f`, `g`, `f1`, ...
    pub name: String,
    pub formal: Expr,
    pub function: Expr,
    pub arg: Expr,
    /// The matrix in `arg`, where it has one variable and a plain matrix.
    pub matrix: Option<Expr>,
    /// The conjugate of `function`, and the variable that it is written in.
    pub conjugate: Expr,
    pub conjugate_variable: Expr,
    /// The subgradient of `function` at the optimum, in the variables of the dual.
    pub dual: Expr,
    /// The blocks of the split that it is made of.
    pub blocks: Vec<usize>,
}

/// One optimality condition, in the variables of both problems.
#[derive(Clone, Debug)]
pub struct Condition {
    /// "stationarity", "primal feasibility", "dual feasibility", "complementary slackness" or "Fenchel-Young".
    pub kind: &'static str,
    pub constraint: Constraint,
}

/// The dual of a problem, with all that was found on the way.
#[derive(Clone, Debug)]
pub struct Dual {
    /// The dual as it prints. Its scope is that of the primal, and its sense is the opposite.
    pub problem: Problem,
    pub split: Split,
    /// The value of each variable of `problem`, in the blocks' duals and the variables of `split`.
    pub values: Vec<Expr>,
    /// The multiplier of each constraint of the primal, in the variables of `problem`.
    pub multipliers: Vec<Expr>,
    pub terms: Vec<Term>,
    /// Primal variables, or arguments of terms, each with its value in the variables of `problem`.
    pub recovery: Vec<(Expr, Expr)>,
    pub conditions: Vec<Condition>,
    pub steps: Vec<Step>,
    pub assumptions: Vec<Assumption>,
}

impl Dual {
    /// Derives the dual of `primal`.
    ///
    /// # Errors
    /// If a term is not convex and has no conjugate that can be derived.
    pub fn of(_primal: &Problem) -> Result<Dual, Diagnostic> {
        todo!()
    }
}
