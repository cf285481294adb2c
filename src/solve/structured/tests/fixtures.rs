//! Programs built by hand, and a judge that knows only the definitions.

use crate::linalg::{Dense, Map, Matrix, Operator, Part, Sparse, Weights, vector};
use crate::prox::{Base, Curve, Form, Function, Piece, PiecewiseQuadratic};
use crate::solve::{Block, Ending, Judge, Limits, Point, Program, Run};

pub const INF: f64 = f64::INFINITY;

pub fn random(rows: usize, cols: usize, density: f64) -> Dense {
    let mut rng = fastrand::Rng::with_seed((rows * 10_000 + cols) as u64);
    Dense::from_fn(rows, cols, |_, _| if rng.f64() < density { 2.0 * rng.f64() - 0.8 } else { 0.0 })
}

/// Features, dense or sparse as their density suggests, with noisy targets.
pub fn data(rows: usize, cols: usize, density: f64) -> (Matrix, Vec<f64>) {
    let features = random(rows, cols, density);
    let targets = &features * random(cols, 1, 0.5).map(|x| x * x.abs() - 0.2 * x.abs()) + random(rows, 1, 1.0) * 0.7;
    let targets = targets.add_scalar(-0.8 * targets.mean()).as_slice().to_vec();
    (if density < 0.2 { Sparse::from_dense(&features).into() } else { features.into() }, targets)
}

/// From the knots and `[square, linear, constant]` between each two.
pub fn pieces(knots: &[f64], pieces: &[[f64; 3]]) -> Curve {
    let pieces = pieces.iter().map(|&[square, linear, constant]| Piece { square, linear, constant }).collect();
    Curve::Quadratic(PiecewiseQuadratic { knots: knots.to_vec(), pieces })
}

pub fn abs() -> Curve {
    pieces(&[-INF, 0.0, INF], &[[0.0, -1.0, 0.0], [0.0, 1.0, 0.0]])
}

pub fn hinge() -> Curve {
    pieces(&[-INF, 1.0, INF], &[[0.0, -1.0, 1.0], [0.0; 3]])
}

pub fn squared_hinge() -> Curve {
    pieces(&[-INF, 1.0, INF], &[[1.0, -2.0, 1.0], [0.0; 3]])
}

pub fn huber() -> Curve {
    pieces(&[-INF, -0.1, 0.1, INF], &[[0.0, -0.2, -0.01], [1.0, 0.0, 0.0], [0.0, 0.2, -0.01]])
}

pub fn dead_zone() -> Curve {
    pieces(&[-INF, -0.1, 0.1, INF], &[[0.0, -1.0, -0.1], [0.0; 3], [0.0, 1.0, -0.1]])
}

pub fn block(base: Base, width: usize, weight: f64, parts: Vec<Part>, offset: Vec<f64>) -> Block {
    let function =
        Function { base, form: Form::Plain, groups: offset.len() / width, width, weights: Weights::Same(weight) };
    Block { function, map: Map { rows: offset.len(), parts }, offset }
}

pub fn part(column: usize, operator: Operator) -> Part {
    Part { row: 0, column, operator, scale: Weights::ONE }
}

/// `weight*sum(curve(x))` over the first `count` variables.
pub fn penalty(curve: Curve, weight: f64, count: usize) -> Block {
    block(Base::Curve(curve), 1, weight, vec![part(0, Operator::Identity(count))], vec![0.0; count])
}

/// `sum(curve(A*x + c - targets))`, with `c` only if there is an `intercept`.
pub fn regression(curve: Curve, (features, targets): &(Matrix, Vec<f64>), intercept: bool) -> Block {
    let mut parts = vec![part(0, Operator::of(features.clone()))];
    parts.extend(intercept.then(|| part(features.ncols(), Operator::of(Dense::repeat(targets.len(), 1, 1.0)))));
    block(Base::Curve(curve), 1, 1.0, parts, targets.iter().map(|target| -target).collect())
}

/// `sum(curve(sign(targets) .* (A*x + c)))`
pub fn classification(curve: Curve, data: &(Matrix, Vec<f64>), intercept: bool) -> Block {
    let (mut block, labels) =
        (regression(curve, data, intercept), Weights::Each(data.1.iter().map(|y| y.signum()).collect()));
    block.map.parts.iter_mut().for_each(|part| part.scale = labels.clone());
    block.offset.fill(0.0);
    block
}

pub fn program(blocks: Vec<Block>) -> Program {
    let ends = blocks.iter().flat_map(|block| &block.map.parts).map(|part| part.column + part.operator.shape().1);
    Program { cost: vec![0.0; ends.max().unwrap()], constant: 0.0, blocks }
}

/// Accepts a point that balances, and at which every block nearly meets Fenchel and Young's equality.
pub struct Definitions<'a> {
    program: &'a Program,
    pub best: Option<Point>,
}

/// The value and the Fenchel-Young gap of one block. `None` outside either domain.
fn account(function: &Function, z: &[f64], y: &[f64]) -> Option<(f64, f64)> {
    let near =
        |x: f64, (lower, upper): (f64, f64)| Some(x.clamp(lower, upper)).filter(|inside| (inside - x).abs() < 1e-9);
    let (value, conjugate) = match &function.base {
        Base::Curve(curve) => {
            z.iter().zip(y).enumerate().try_fold((0.0, 0.0), |(value, conjugate), (i, (&z, &y))| {
                let weight = function.weights.at(i % function.groups);
                let (z, y) = (near(z, curve.domain())?, near(y / weight, curve.conjugate_domain())?);
                Some((value + weight * curve.value(z), conjugate + weight * curve.conjugate(y)))
            })?
        }
        Base::Vector(_) => {
            let mut outside = y.to_vec();
            function.prox(&mut outside, 1.0);
            (vector::norm_inf(&outside) < 1e-9).then(|| (function.value(z), 0.0))?
        }
        Base::Quadratic(matrix) => {
            let mut error = y.to_vec();
            matrix.add_product(&Vec::from_iter(z.iter().map(|z| -2.0 * function.weights.at(0) * z)), &mut error);
            (vector::norm_inf(&error) < 1e-9).then(|| (0.5 * vector::dot(z, y), 0.5 * vector::dot(z, y)))?
        }
    };
    Some((value, value + conjugate - vector::dot(z, y)))
}

impl Judge for Definitions<'_> {
    fn accepts(&mut self, point: &Point) -> bool {
        let mut imbalance = self.program.cost.clone();
        let (mut value, mut gap) = (vector::dot(&imbalance, &point.x), 0.0);
        self.best = Some(point.clone());
        for (block, y) in self.program.blocks.iter().zip(&point.y) {
            block.map.add_transposed_product(y, &mut imbalance);
            let Some(own) = account(&block.function, &block.argument(&point.x), y) else { return false };
            (value, gap) = (value + own.0, gap + own.1);
        }
        vector::norm_inf(&imbalance) < 1e-8 && gap.abs() <= 1e-8 * value.abs()
    }
}

pub fn limits() -> Limits {
    Limits { tolerance: 1e-8, max_iterations: None, deadline: None, interrupt: Default::default() }
}

pub fn attempt(program: &Program, start: Option<&Point>, limits: &Limits) -> (Option<Run>, Option<Point>) {
    let mut judge = Definitions { program, best: None };
    (crate::solve::structured::run(program, start, &mut Default::default(), limits, &mut judge), judge.best)
}

#[track_caller]
pub fn assert_solved(program: &Program, method: &str, case: impl std::fmt::Debug) -> Point {
    let (run, point) = attempt(program, None, &limits());
    assert!(
        matches!(run, Some(Run { ending: Ending::Accepted, method: used, .. }) if used == method),
        "{case:?}: {run:?}"
    );
    point.unwrap()
}

/// The solution by whichever engine.
#[track_caller]
pub fn solution(program: &Program) -> Point {
    let (run, point) = attempt(program, None, &limits());
    assert!(matches!(run, Some(Run { ending: Ending::Accepted, .. })), "{run:?}");
    point.unwrap()
}
