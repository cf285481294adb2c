//! A problem as the methods see it: terms that are smooth, or have a prox, or are sets.

mod curvature;
mod slopes;
mod space;
mod terms;

pub use curvature::{Curvature, add_bend, bends, largest_eigenvalue, written_out};
pub use slopes::{Smoothness, Tangent, block_slope, slope};
pub use space::Space;
pub use terms::Term;

use super::{Obstacle, Settings, Trouble};
use crate::duality::Split;
use crate::expr::{EvalError, Expr, Sense};
use crate::linalg::{Map, Operator, Part, Sparse, Weights};
use crate::model::Problem;
use crate::prox::{Base, Curve, Form, Function};
use crate::solve::general::Conditions;
use crate::solve::{Block, Limits, Lowered, Point, Program, search};
use crate::syntax::Diagnostic;

/// The relative error to which a problem inside an iteration is solved, and the most that will do.
const INNER_AIM: f64 = 1e-11;
const INNER_LIMIT: f64 = 1e-6;

pub struct Study<'a> {
    pub problem: &'a Problem,
    pub split: &'a Split,
    pub lowered: &'a Lowered,
    /// That of `lowered`, with no infinite bounds.
    pub program: Program,
    pub settings: &'a Settings,
    pub limits: &'a Limits,
    pub terms: Vec<Term>,
    /// The affine part of the objective, in the problem's own variables.
    pub affine: Expr,
    pub space: Space,
    /// The first iterate, as the settings give it.
    pub start: Vec<f64>,
    /// The program's column for each entry of an iterate. Mirrored entries of a symmetric matrix share one.
    columns: Vec<usize>,
}

/// Turns a row such as `x <= inf` into `0 <= 1`, so that arithmetic on it stays finite.
fn without_infinite_bounds(mut block: Block) -> Block {
    if block.offset.iter().any(|offset| offset.is_infinite()) {
        for part in &mut block.map.parts {
            let rows = &block.offset[part.row..][..part.operator.shape().0];
            part.scale = part.scale.times(&Weights::Each(rows.iter().map(|row| f64::from(row.is_finite())).collect()));
        }
        block.offset.iter_mut().filter(|offset| offset.is_infinite()).for_each(|offset| *offset = offset.signum());
    }
    block
}

impl<'a> Study<'a> {
    pub fn new(
        problem: &'a Problem,
        split: &'a Split,
        lowered: &'a Lowered,
        settings: &'a Settings,
        limits: &'a Limits,
    ) -> Result<Self, Diagnostic> {
        let mut program = lowered.program.clone();
        program.blocks = program.blocks.into_iter().map(without_infinite_bounds).collect();
        let read = || -> Result<_, EvalError> {
            let numbers: Vec<f64> = (0..program.cost.len()).map(|column| column as f64).collect();
            let numbered = lowered.values(&problem.variables, &numbers)?;
            let space = Space::of(&numbered)?;
            let columns = space.entries(&numbered)?.into_iter().map(|column| column as usize).collect();
            Ok((space.entries(&settings.start)?, space, columns, terms::read(problem, split, lowered)?))
        };
        let (start, space, columns, (affine, terms)) = read().map_err(|error| Diagnostic::new(error.to_string()))?;
        Ok(Study { problem, split, lowered, program, settings, limits, terms, affine, space, start, columns })
    }

    /// 1 for a minimisation, and -1 for a maximisation.
    pub fn sign(&self) -> f64 {
        if self.problem.sense == Sense::Minimize { 1.0 } else { -1.0 }
    }

    /// About how many numbers one pass over the problem reads.
    pub fn work(&self) -> usize {
        self.program.blocks.iter().map(|block| block.map.entries() + 20 * block.offset.len() + 200).sum()
    }

    /// The program's columns at an iterate. Those of inner variables are zero.
    pub fn columns(&self, entries: &[f64]) -> Vec<f64> {
        let mut x = vec![0.0; self.program.cost.len()];
        self.columns.iter().zip(entries).for_each(|(&column, entry)| x[column] = *entry);
        x
    }

    /// The iterate at the program's columns.
    pub fn entries(&self, x: &[f64]) -> Vec<f64> {
        self.columns.iter().map(|&column| x[column]).collect()
    }

    /// A gradient in the program's columns, as one in the entries of an iterate.
    pub fn spread(&self, gradient: &[f64]) -> Vec<f64> {
        let mut sharers = vec![0.0; gradient.len()];
        self.columns.iter().for_each(|&column| sharers[column] += 1.0);
        self.columns.iter().map(|&column| gradient[column] / sharers[column]).collect()
    }

    /// The point at an iterate, with a dual of zero.
    pub fn point(&self, entries: &[f64]) -> Point {
        let y = self.program.blocks.iter().map(|block| vec![0.0; block.offset.len()]).collect();
        Point { x: self.columns(entries), y }
    }

    /// `cost + sum of A'*y`, which is zero at an optimum.
    pub fn imbalance(&self, y: &[Vec<f64>]) -> Vec<f64> {
        let mut sum = self.program.cost.clone();
        self.program.blocks.iter().zip(y).for_each(|(block, y)| block.map.add_transposed_product(y, &mut sum));
        sum
    }

    /// Refuses a variable that has no entries to take a step in.
    pub fn require_entries(&self) -> Result<(), Obstacle> {
        self.problem.variables.iter().find(|variable| variable.shape().len().is_none()).map_or(Ok(()), |variable| {
            Err(Obstacle(format!("`{variable}` is known only through a kernel, so no step can be taken in it")))
        })
    }

    /// The term `||x - centre||^2/(2*step)`.
    pub fn tether(&self, centre: &[f64], step: f64) -> Block {
        let size = centre.len();
        let operator = if self.columns.iter().copied().eq(0..size) {
            Operator::Identity(size)
        } else {
            let picks = self.columns.iter().zip(0..).map(|(&column, row)| (row, column as u32, 1.0));
            Operator::of(Sparse::from_triplets(size, self.program.cost.len(), picks.collect()))
        };
        let (base, weights) = (Base::Curve(Curve::square(0.5)), Weights::Same(1.0 / step));
        Block {
            function: Function { base, form: Form::Plain, groups: size, width: 1, weights },
            map: Map { rows: size, parts: vec![Part { row: 0, column: 0, operator, scale: Weights::ONE }] },
            offset: centre.iter().map(|entry| -entry).collect(),
        }
    }

    /// Solves a problem inside an iteration, by whichever engine suits it.
    pub fn minimise(&self, program: &Program) -> Result<Point, Trouble> {
        let limits = Limits { tolerance: INNER_AIM, max_iterations: None, ..self.limits.clone() };
        let mut judge = Conditions::new(program, INNER_AIM);
        search(program, None, &limits, &mut judge);
        let failure = if limits.reached(0) { Trouble::Stalled } else { Trouble::NoInnerSolution };
        judge.best.filter(|_| judge.error <= INNER_LIMIT).map(|(point, _)| point).ok_or(failure)
    }

    /// Minimises some terms, a `cost` on the problem's own variables, and one more block if there is one.
    /// The duals of the terms' blocks go into `y`.
    pub fn minimise_terms(
        &self,
        terms: &[&Term],
        mut cost: Vec<f64>,
        extra: Option<Block>,
        y: &mut [Vec<f64>],
    ) -> Result<Vec<f64>, Trouble> {
        for range in terms.iter().flat_map(|term| &term.inner) {
            cost[range.clone()].copy_from_slice(&self.program.cost[range.clone()]);
        }
        let places = || terms.iter().flat_map(|term| term.blocks.iter().copied());
        let blocks = places().map(|place| self.program.blocks[place].clone()).chain(extra).collect();
        let found = self.minimise(&Program { cost, constant: 0.0, blocks })?;
        places().zip(found.y).for_each(|(place, dual)| y[place] = dual);
        Ok(self.entries(&found.x))
    }
}
