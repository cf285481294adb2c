//! A problem as an affine cost plus plain functions of affine arguments, which both the dual and the engines start from.

mod entrywise;
mod groups;
mod lift;
mod sums;
mod whole;
mod witness;

use crate::expr::{Expr, Lambda, Over, Substitution, affine, build};
use crate::model::Problem;
use crate::syntax::Diagnostic;
use lift::Lifter;
use std::collections::{HashMap, HashSet};

#[derive(Clone, Debug)]
pub enum Usage {
    /// A term of the objective, with a nonnegative constant weight: a scalar, or one for each group.
    Weighted(Expr),
    /// The function is at most this variable, which has an entry for each group.
    Epigraph(Expr),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// A term of the objective, or a function inside another or inside a constraint.
    Function,
    /// A constraint that is not the user's to dualise: from an indicator, a bound or a function's definition.
    Set,
    /// The constraint at this place under `subject to`. The block's dual is its multiplier.
    Constraint(usize),
}

/// `function(arg)`, or its perspective `scale*function(arg/scale)`, summed over its groups or bounded in each.
///
/// The groups are the entries, the rows or the whole of `arg`. The body of `function`, in its formal `z`, is one of:
/// - over entries: any function that the scalar engine takes. Most are `z^2`, an atom at `z` (negated if it is
///   concave), `indicator(z <= 0)` or `indicator(z == 0)`;
/// - over rows or the whole: a numeric atom at `z` (negated if it is concave), the total of an entrywise function
///   of `z`, one of those two at `eigenvalues(z)` or `singular_values(z)`, `indicator(z << 0)`, or an unspecified function.
#[derive(Clone, Debug)]
pub struct Block {
    pub function: Lambda,
    /// Affine, and of full shape.
    pub arg: Expr,
    /// Affine: a scalar, or one for each group.
    pub scale: Option<Expr>,
    pub usage: Usage,
    pub origin: Origin,
    /// If not, no engine takes the problem, and its dual only bounds it.
    pub is_convex: bool,
    /// Variables that stand for the block's dual vector: its parts for `arg`, for `scale` (one for each group),
    /// and for the epigraph's variable (which is nonpositive).
    pub dual: Expr,
    pub scale_dual: Option<Expr>,
    pub height_dual: Option<Expr>,
}

/// `minimize cost + the sum of the blocks`. A maximisation is negated.
#[derive(Clone, Debug)]
pub struct Split {
    /// The problem's own, then those of inner problems and of epigraphs.
    pub variables: Vec<Expr>,
    /// Affine.
    pub cost: Expr,
    pub blocks: Vec<Block>,
}

impl Split {
    /// # Errors
    /// If a term is not convex, other than an entrywise one in the objective.
    pub fn of(problem: &Problem) -> Result<Split, Diagnostic> {
        let mut lifter = Lifter::new(&problem.facts, problem.variables.clone());
        let cost = lifter.objective(&problem.cost()).map_err(|failure| failure.explained(problem, None))?;
        for (place, labelled) in problem.constraints.iter().enumerate() {
            let origin = Origin::Constraint(place);
            lifter
                .constraint(&labelled.constraint, origin)
                .map_err(|failure| failure.explained(problem, Some(labelled)))?;
        }
        let mut split = Split { variables: lifter.variables, cost, blocks: lifter.blocks };
        split.weigh_terms();
        Ok(split)
    }

    /// Whether every block is convex.
    pub fn is_convex(&self) -> bool {
        self.blocks.iter().all(|block| block.is_convex)
    }

    /// An epigraph whose variable is only in the cost is a term of the objective.
    fn weigh_terms(&mut self) {
        let nested: HashSet<Expr> = self
            .blocks
            .iter()
            .flat_map(|block| [&block.arg].into_iter().chain(&block.scale))
            .flat_map(Expr::variables)
            .collect();
        let mut weights: HashMap<Expr, Vec<Expr>> = HashMap::new();
        affine::adjoint(&self.cost, &1.into(), &mut |variable, weight| {
            weights.entry(variable.clone()).or_default().push(weight)
        });
        let mut gone = Substitution::default();
        for block in &mut self.blocks {
            if let Usage::Epigraph(height) = block.usage.clone()
                && !nested.contains(&height)
            {
                block.usage = Usage::Weighted(build::add(weights.remove(&height).unwrap_or_default()).narrowed());
                block.height_dual = None;
                if matches!(&block.usage, Usage::Weighted(weight) if weight.is_scalar())
                    && block.function.over == Over::Entries
                    && block.function.body.is_scalar()
                    && block.scale.is_none()
                {
                    block.dual = Expr::variable_like("y", &block.arg);
                }
                gone.insert(height.clone(), Expr::zeros(height.shape()));
            }
        }
        self.cost = gone.apply(&self.cost);
        self.variables.retain(|variable| gone.get(variable).is_none());
    }
}

impl Block {
    /// The function at its argument, for each group and with no weight.
    pub fn value(&self) -> Expr {
        build::apply(self.function.clone(), self.arg.clone(), self.scale.clone())
    }

    /// The message for a block that is not convex and has no conjugate.
    pub(super) fn refusal(&self, problem: &Problem) -> Diagnostic {
        lift::Failure::new(&build::total(&self.value()), lift::Cause::NoConjugate).explained(problem, None)
    }
}
