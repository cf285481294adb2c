//! For methods that put a smooth function in the place of each constraint, and solve the problem that results.

use super::symbols::{argmin, stacked};
use crate::calculus::Conjugate;
use crate::duality::Origin;
use crate::expr::{Constraint, Relation, build};
use crate::linalg::Weights;
use crate::prox::vector::Eigen;
use crate::prox::{Base, Curve, Piece, PiecewiseQuadratic};
use crate::solve::methods::study::Study;
use crate::solve::methods::{Iteration, Trouble};
use crate::solve::methods::{Lesson, Obstacle};
use crate::solve::{Block, Point};
use std::sync::Arc;

/// The places of the blocks whose origins pass `test`. Each says that its argument is zero, or at most zero.
pub fn places(study: &Study<'_>, test: impl Fn(Origin) -> bool) -> Vec<usize> {
    let chosen = study.split.blocks.iter().zip(&study.lowered.places).filter(|(block, _)| test(block.origin));
    chosen.flat_map(|(_, places)| places.clone()).collect()
}

/// The places of the constraints under `subject to`.
pub fn dualised(study: &Study<'_>) -> Result<Vec<usize>, Obstacle> {
    Some(places(study, |origin| matches!(origin, Origin::Constraint(_))))
        .filter(|places| !places.is_empty())
        .ok_or_else(|| Obstacle("there is no constraint under `subject to` to put a price on".into()))
}

pub fn is_equality(block: &Block) -> bool {
    matches!(&block.function.base, Base::Curve(curve) if curve.domain() == (0.0, 0.0))
}

/// Puts `weight*curve` in the place of a constraint: on its entries, or on its eigenvalues if it is semidefinite.
pub fn replace(block: &mut Block, curve: Curve, weight: f64) {
    let (function, inner) = (&mut block.function, Base::Curve(curve));
    function.weights = Weights::Same(weight);
    function.base = match function.base {
        Base::Vector(_) => Base::Vector(Arc::new(Eigen { order: function.width.isqrt(), inner })),
        _ => inner,
    };
}

/// Puts `weight/2` times the squared violation in the place of a constraint.
pub fn penalise(block: &mut Block, weight: f64) {
    let pieces = vec![Piece::default(), Piece { square: 0.5, ..Piece::default() }];
    let one_sided = Curve::Quadratic(PiecewiseQuadratic { knots: vec![f64::NEG_INFINITY, 0.0, f64::INFINITY], pieces });
    replace(block, if is_equality(block) { Curve::square(0.5) } else { one_sided }, weight);
}

/// The violation of a constraint whose excess is written as `excess`.
pub fn violation(constraint: &Constraint, excess: &str) -> String {
    match constraint.relation {
        Relation::Equal => excess.into(),
        _ if constraint.is_semidefinite() => format!("positive_part({excess})"),
        _ => format!("pos({excess})"),
    }
}

/// Adds the update that minimises the objective plus `added`, under the constraints that are `kept`.
pub fn describe(study: &Study<'_>, lesson: &mut Lesson, added: impl Iterator<Item = String>, kept: Vec<Constraint>) {
    let Conjugate { finite, domain } = Conjugate::of(&(study.problem.cost() + build::indicator(kept)));
    let objective = format!("{finite}{}", added.collect::<String>());
    lesson.update(stacked(&study.problem.variables), argmin(study.problem, &objective, &domain));
}

/// What one of these methods does in an iteration: it gives the next point from the last, at a weight.
pub type Round = fn(&Study<'_>, &[usize], &Point, f64) -> Result<Point, Trouble>;

/// A sequence of problems, with a weight that changes by the same factor from each to the next.
pub struct Sequence<'a> {
    pub study: &'a Study<'a>,
    pub places: Vec<usize>,
    pub round: Round,
    pub growth: f64,
    pub lesson: fn(&Study<'_>) -> Lesson,
    pub point: Point,
    /// That of the last problem.
    pub weight: Option<f64>,
}

impl Iteration for Sequence<'_> {
    fn advance(&mut self) -> Result<(), Trouble> {
        let first = self.study.settings.step.unwrap_or(1.0);
        let weight = self.weight.map_or(first, |last| last * self.growth);
        if weight > 1e20 * first {
            return Err(Trouble::Stalled);
        }
        (self.point, self.weight) = ((self.round)(self.study, &self.places, &self.point, weight)?, Some(weight));
        Ok(())
    }

    fn iterate(&self) -> Vec<f64> {
        self.study.entries(&self.point.x)
    }

    fn point(&self) -> Point {
        self.point.clone()
    }

    fn step(&self) -> Option<f64> {
        self.weight
    }

    /// A weight that grows tenfold brings more rounding than accuracy.
    fn settles(&self) -> bool {
        self.growth < 10.0
    }

    fn passes(&self) -> usize {
        5000
    }

    fn lesson(&self) -> Lesson {
        (self.lesson)(self.study)
    }
}
