//! What `verify` finds.

use super::{Kkt, WeakDuality};
use crate::check::Rational;
use crate::expr::{Constraint, Expr, Value};
use crate::model::Problem;

/// Whether the two optima are equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strength {
    Holds,
    Fails,
    Unknown,
}

/// What settled the question of strong duality, or why nothing did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Theorem {
    /// The constraints and the domains are polyhedra with a point in common.
    Polyhedral,
    /// There is no constraint and no domain.
    FiniteEverywhere,
    Slater,
    /// The only constraints are affine, and a feasible point is inside every domain.
    RelativeInterior,
    /// No direction of recession moves through a curved set.
    Compactness,
    /// The problem is feasible, and made of convex quadratics.
    ConvexQuadratic,
    /// The primal is unbounded, or the dual is, so weak duality leaves no room.
    Unbounded,
    /// Two feasible points have one value.
    MatchingPair,
    /// A quadratic problem with one inequality, which is strict somewhere.
    SLemma,
    /// Each problem was solved on its own face, and the values agree.
    EqualOnFaces,
    /// Each problem was solved on its own face, and the values differ.
    GapOnFaces,
    /// A global search for the primal optimum reached the dual's.
    EqualBySearch,
    /// A global search for the primal optimum stayed short of the dual's.
    GapBySearch,
    /// A theorem says that there is no gap, and yet the computed values differ.
    Disagreement,
    /// No face was found for one side, or its value did not settle.
    Unsettled,
    /// The global search did not finish.
    SearchUnfinished,
}

impl Theorem {
    pub fn strength(self) -> Strength {
        match self {
            Theorem::GapOnFaces | Theorem::GapBySearch => Strength::Fails,
            Theorem::Disagreement | Theorem::Unsettled | Theorem::SearchUnfinished => Strength::Unknown,
            _ => Strength::Holds,
        }
    }
}

/// Whether some point has the optimal value, and how that is known.
#[derive(Clone, Debug, Default)]
pub enum Attainment {
    /// The point was found.
    Exhibited,
    /// A feasible, bounded problem of convex quadratics has a solution.
    Quadratic,
    /// The theorem that gives strong duality also gives multipliers.
    Qualified,
    NoRecession,
    /// The primal keeps its value with its tangent planes for constraints, and their multipliers serve.
    Linearised,
    Infinite,
    /// From every feasible point, the objective improves along this direction.
    Improving(Vec<(Expr, Value)>),
    /// Facial reduction shows that no feasible point reaches the value.
    OutOfReach,
    /// With its tangent planes for constraints the primal does better, so no multipliers exist.
    NoMultipliers,
    #[default]
    Unknown,
}

impl Attainment {
    pub fn is_attained(&self) -> Option<bool> {
        match self {
            Self::Exhibited | Self::Quadratic | Self::Qualified | Self::NoRecession | Self::Linearised => Some(true),
            Self::Infinite | Self::Improving(_) | Self::OutOfReach | Self::NoMultipliers => Some(false),
            Self::Unknown => None,
        }
    }
}

/// The optimum of the primal or of the dual, with the sign of its objective as written.
#[derive(Clone, Debug, Default)]
pub struct Optimum {
    pub value: f64,
    /// If not, `value` is only the best that was found, and is NaN if nothing was.
    pub is_settled: bool,
    /// The value, if it was proved in rational arithmetic.
    pub exact: Option<Rational>,
    pub attainment: Attainment,
    /// The best point that was found. It is optimal only if the optimum is attained.
    pub point: Option<Vec<(Expr, Value)>>,
    /// That point in fractions, as the language writes them, if it was checked exactly.
    pub fractions: Vec<(Expr, String)>,
    /// The constraints and functions that have no room inside them.
    pub cramped: Vec<String>,
    /// If there are any, the equations that every feasible point satisfies.
    pub face: Vec<Constraint>,
}

/// Weak and strong duality for one problem.
#[derive(Clone, Debug)]
pub struct Verdict {
    pub theorem: Theorem,
    /// The point that the theorem asks for, if it asks for one.
    pub witness: Vec<(Expr, Value)>,
    pub is_convex: bool,
    /// As `dual` prints it, or the semidefinite form of the Lagrange dual of a quadratic problem that is not convex.
    pub dual_problem: Problem,
    pub primal: Optimum,
    pub dual: Optimum,
    pub weak: WeakDuality,
    /// The conditions at the two solutions, where there are both.
    pub kkt: Kkt,
}

impl Verdict {
    pub fn strength(&self) -> Strength {
        self.theorem.strength()
    }

    /// The common optimum, if it was proved in rational arithmetic.
    pub fn exact_value(&self) -> Option<&Rational> {
        self.primal.exact.as_ref().or(self.dual.exact.as_ref()).filter(|_| self.strength() == Strength::Holds)
    }

    /// How much worse the primal optimum is than the dual's.
    pub fn gap(&self) -> f64 {
        if self.primal.value == self.dual.value { 0.0 } else { (self.primal.value - self.dual.value).abs() }
    }
}
