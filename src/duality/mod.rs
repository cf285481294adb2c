//! The dual, primal recovery and the optimality conditions.

mod eliminate;
mod explain;
mod finish;
mod names;
mod quadratics;
mod recovery;
mod settle;
mod split;
mod steps;
mod terms;

pub use explain::slackness;
pub use split::{Block, Origin, Split, Usage};

use crate::calculus::{Calculus, Step, tidy, tidy_constraints, with_signs_of_scales};
use crate::expr::{Assumption, Constraint, Expr, Sense, Substitution, entrywise};
use crate::model::{Labelled, Problem};
use crate::syntax::Diagnostic;
use finish::{in_reading_order, with_known_sums};
use terms::Kind;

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
    /// The conjugate of `function`, and what it is taken at: a variable, or `P*u` for a quadratic that is not inverted.
    pub conjugate: Expr,
    pub conjugate_variable: Expr,
    /// The subgradient of `function` at the optimum, in the variables of the dual.
    pub dual: Expr,
    /// The blocks of the split that it is made of.
    pub blocks: Vec<usize>,
    /// Its share of the gap at a feasible pair, which the Fenchel-Young inequality keeps nonnegative.
    pub slack: Expr,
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
    /// The terms of the objective that are linear, if there are any.
    pub linear_cost: Option<Expr>,
    /// The constraints of the primal.
    pub dualised: Vec<Constraint>,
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
    pub fn of(primal: &Problem) -> Result<Dual, Diagnostic> {
        let split = Split::of(primal)?;
        let facts = &primal.facts;
        let calculus = Calculus::new(facts);
        let terms = terms::conjugated(&split, &calculus).map_err(|place| split.blocks[place].refusal(primal))?;
        let reduced = eliminate::reduce(&split, &terms, facts);
        let mut namer = names::Namer::new(primal);
        let named = namer.name_all(&reduced);
        let renamed: Substitution = reduced
            .unknowns
            .iter()
            .zip(&named)
            .map(|(one, named)| (one.variable.clone(), &named.variable * named.sign))
            .collect();
        let printed = |expr: &Expr| renamed.apply(&reduced.solved.apply(expr));

        // The dual's file does not repeat the user's `def`s.
        let written = |expr: &Expr| entrywise::inlined(&renamed.apply(expr));
        let objective = tidy(&written(&reduced.objective), facts);
        let constraints: Vec<Constraint> = reduced.constraints.iter().map(|one| one.map(written)).collect();
        let constraints = tidy_constraints(&constraints, facts);
        let objective = with_known_sums(objective, &constraints);
        let constraints = Labelled::numbered(with_signs_of_scales(&objective, constraints, facts));
        let (sense, objective) =
            if primal.sense == Sense::Minimize { (Sense::Maximize, objective) } else { (Sense::Minimize, -objective) };
        let objective = in_reading_order(&objective);
        let variables = named.iter().map(|named| named.variable.clone()).collect();
        let mut multipliers = vec![Expr::from(0); primal.constraints.len()];
        for unknown in terms.iter().flat_map(|term| &term.unknowns) {
            if let Kind::Multiplier(Some(place), _) = unknown.kind {
                multipliers[place] = tidy(&printed(&unknown.variable), facts);
            }
        }
        let mut dual = Dual {
            problem: Problem::new(sense, &objective, variables, constraints, primal.scope.clone()),
            split,
            values: reduced.unknowns.iter().zip(&named).map(|(one, named)| &one.value * named.sign).collect(),
            multipliers,
            terms: Vec::new(),
            linear_cost: Some(primal.cost().partition(Expr::is_affine).0).filter(|cost| !cost.is_constant()),
            dualised: primal.constraints.iter().map(|one| one.constraint.clone()).collect(),
            recovery: Vec::new(),
            conditions: Vec::new(),
            steps: Vec::new(),
            assumptions: Vec::new(),
        };
        let explainer = explain::Explainer { primal, facts, terms: &terms, reduced: &reduced, printed: &printed };
        explainer.explain(&mut dual);
        explainer.steps(&dual, namer, &calculus);
        Ok(Dual { steps: calculus.into_steps(), assumptions: facts.assumptions(), ..dual })
    }
}
