//! For piecewise quadratic terms and narrow norms: an interior-point method that eliminates every term's own
//! variables by hand, so that one positive definite system is left, as small as the design's shorter side.

mod ball;
mod barrier;
mod ramp;
mod sifting;
mod system;

use super::model::{Model, Spans};
use super::referee::Referee;
use crate::linalg::{Lanes, Matrix};
use crate::solve::Ending;
use ball::Ball;
use barrier::Barrier;
use system::{Shape, System};

/// The most equations in a dense system.
const LARGEST_SYSTEM: usize = 5000;
/// Below this relative gap, every step is expected to gain.
const SMALL_GAP: f64 = 1e-5;

/// The shape of the smaller dense system over these rows, and about how long a whole solve takes with it.
pub fn dense_plan(rows: &Lanes<'_>) -> Option<(Shape, usize)> {
    // The shape by rows is the less accurate, so it must be clearly the smaller.
    let (shape, size, other) = match 3 * rows.len() < 2 * rows.length() {
        true => (Shape::Rows, rows.len(), rows.length()),
        false => (Shape::Columns, rows.length(), rows.len()),
    };
    let gram = Lanes::gram_work_for(other, size, rows.entries());
    let work = 15 * (gram + size * size * size / 80 + 5 * rows.work() + 100 * other);
    (size <= LARGEST_SYSTEM).then_some((shape, work))
}

/// `None` if the model does not suit, or the general engine would do as well.
pub fn run(model: &Model<'_>, referee: &mut Referee<'_>) -> Option<Ending> {
    (model.penalty.groups.is_empty() && model.design.tasks == 1).then_some(())?;
    let (table, balls) = (model.loss.table()?, balls(model)?);
    if balls.is_empty()
        && let Some(ending) = sifting::run(model, &table, referee)
    {
        return Some(ending);
    }
    referee.restart();
    let transposed = model.design.transposed();
    let rows = Lanes::of(&transposed);
    let curves: Vec<Spans<'_>> = table.iter().chain(model.penalty.curves.iter()).collect();
    let products: usize = rows.iter().map(|row| row.values().len().pow(2)).sum();
    let size = rows.len().min(rows.length());
    let shape = if let Some(bowl) = &model.bowl {
        let is_dense = 20 * (bowl.matrix.entries() + rows.entries()) >= rows.length().pow(2);
        (is_dense && balls.is_empty() && rows.length() <= LARGEST_SYSTEM).then_some(Shape::Columns)?
    } else if balls.is_empty() && size * size <= 20 * rows.entries() {
        dense_plan(&rows)?.0
    } else {
        // Equalities cost the normal equations their accuracy, and long rows their sparsity.
        let has_equality = curves.iter().any(|curve| curve.domain().0 == curve.domain().1);
        (!has_equality && products <= 12 * rows.entries()).then_some(Shape::Sparse)?
    };
    let couplings = balls.iter().flat_map(|ball| {
        ball.rows().enumerate().flat_map(|(index, row)| ball.rows().take(index).map(move |other| (row, other)))
    });
    let columns = model.design.whole().cloned().unwrap_or_else(|| transposed.transpose());
    let system = System::new(shape, &columns, &transposed, &Vec::from_iter(couplings))?;
    let bowl = model.bowl.as_ref().map(|bowl| (bowl.first, &*bowl.matrix.to_dense() * (2.0 * bowl.weight)));
    let mut barrier = Barrier::new(system, &model.program.cost, curves, balls, bowl);
    let mut stuck = false;
    loop {
        let mut estimate = barrier.estimate();
        estimate.primal += model.program.constant;
        // From a start that is far from feasible the gap grows for a while, and far rows can keep the steps short.
        let patience = if stuck {
            0
        } else if estimate.gap > SMALL_GAP * estimate.primal.abs() {
            20
        } else {
            6
        };
        let mut point = || {
            let (mut x, slopes) = (barrier.x().to_vec(), barrier.row_slopes());
            model.penalty.project(&mut x);
            let pull = model.design.pull(&model.program.cost, &slopes);
            let shrink = if model.may_shrink() { model.penalty.survey(&x, &pull, true).shrink } else { 1.0 };
            model.point(&x, &slopes, &pull, shrink)
        };
        if let Some(ending) = referee.review(estimate, patience, &mut point) {
            return Some(ending);
        }
        stuck = !barrier.step();
    }
}

fn balls(model: &Model<'_>) -> Option<Vec<Ball>> {
    let mut balls = Vec::new();
    for stretch in model.loss.stretches.iter().filter(|stretch| stretch.curve().is_none()) {
        let (function, first) = (stretch.function, stretch.rows.start);
        (function.width <= ball::WIDEST).then_some(())?;
        for group in (0..function.groups).filter(|&group| function.weights.at(group) > 0.0) {
            let scale = model.loss.scale.at(first + group);
            function.places(group).all(|place| model.loss.scale.at(first + place) == scale).then_some(())?;
            let (weight, at_zero) =
                (function.weights.at(group) * scale.abs(), |row: usize| stretch.offset[row - first] / scale);
            balls.push(Ball::new(first + group, function.groups, function.width, weight, at_zero));
        }
    }
    Some(balls)
}

/// The best point of a solve over part of a model.
pub struct Partial {
    pub x: Vec<f64>,
    /// The rows' duals.
    pub slopes: Vec<f64>,
    /// About the gap.
    error: f64,
}

/// Minimizes `cost'*x + sum of curves([A*x; x])`, given the transpose of `A`, to within `gap` if it can.
pub fn solve_part(
    transposed: &Matrix,
    cost: &[f64],
    curves: Vec<Spans<'_>>,
    gap: f64,
    referee: &Referee<'_>,
) -> Option<Partial> {
    let (columns, shape) = (transposed.transpose(), dense_plan(&Lanes::of(transposed))?.0);
    let mut barrier = Barrier::new(System::new(shape, &columns, transposed, &[])?, cost, curves, Vec::new(), None);
    let (mut best, mut since) = (None::<Partial>, 0);
    for _ in 0..150 {
        let estimate = barrier.estimate();
        let error = estimate.gap.max(estimate.residual * estimate.primal.abs());
        // As above, only a small gap is expected to fall at every step.
        since += usize::from(error < SMALL_GAP * estimate.primal.abs());
        if error < best.as_ref().map_or(f64::INFINITY, |best| best.error) {
            (best, since) = (Some(Partial { x: barrier.x().to_vec(), slopes: barrier.row_slopes(), error }), 0);
        }
        if error <= gap || !error.is_finite() || since > 5 || referee.interrupted() || !barrier.step() {
            break;
        }
    }
    best
}
