//! The dual of `loss(K*a + B*c) + weight*a'*K*a`, solved over working sets of rows.
//!
//! Only the kernel within a working set is stored. At the optimum `a = -duals/(2*weight)`. The equalities
//! `B'*duals = targets` enter as an augmented Lagrangian, whose multipliers are `c`.

use super::rows::Rows;
use super::{MOST_FREE, balance};
use crate::linalg::{Dense, Kernel, Lane, Lanes, MAX_ENTRIES, Matrix, vector};
use crate::solve::structured::model::{Bowl, Model};
use crate::solve::structured::quadratic::{Hessian, Subproblem};
use crate::solve::structured::referee::{Estimate, Referee};
use crate::solve::{Ending, Point};
use std::sync::Arc;

/// The most rows in a working set. Three matrices of this order take 860 MB.
const LARGEST_SET: usize = 6000;

struct Ascent<'a> {
    model: &'a Model<'a>,
    kernel: &'a Kernel,
    bowl: &'a Bowl<'a>,
    rows: Rows<'a>,
    free: Vec<usize>,
    /// The columns of `B`.
    sides: Vec<Vec<f64>>,
    targets: Vec<f64>,
    duals: Vec<f64>,
    x: Vec<f64>,
}

/// `None` unless the model has this form, with a piecewise quadratic loss.
pub fn run(model: &Model<'_>, start: Option<&Point>, referee: &mut Referee<'_>) -> Option<Ending> {
    let mut at = Ascent::new(model, start)?;
    let size = at.duals.len();
    loop {
        let (estimate, t, gradient) = at.estimate();
        // The gap stays level until most of the support vectors have been found.
        let patience = if estimate.gap > 0.01 * estimate.primal.abs() { 20 + size / 100 } else { 20 };
        match referee.review(estimate, patience, &mut || at.point(&gradient)) {
            // No other engine could store this kernel.
            Some(Ending::Stalled) if size * size > MAX_ENTRIES => return Some(Ending::Stopped),
            Some(ending) => return Some(ending),
            None => {}
        }
        let chosen = at.choose(&t);
        at.improve(&chosen, &t, referee, chosen.len() * size * at.kernel.entry_work() / 4);
        balance::balance(&mut at.duals, &as_lanes(&at.sides, size), &at.targets, |row, dual| at.rows.room(row, dual));
    }
}

pub fn suits(model: &Model<'_>) -> bool {
    Ascent::new(model, None).is_some()
}

fn as_lanes(columns: &[Vec<f64>], length: usize) -> Lanes<'_> {
    Lanes::new(length, columns.iter().map(|column| Lane::Dense(column)).collect())
}

impl<'a> Ascent<'a> {
    fn new(model: &'a Model<'a>, start: Option<&Point>) -> Option<Self> {
        let bowl = model.bowl.as_ref().filter(|bowl| bowl.weight > 0.0)?;
        let Matrix::Kernel(kernel) = bowl.matrix else { return None };
        let own = bowl.first..bowl.first + kernel.size();
        let is_own = |(first, matrix): &(usize, Matrix)| {
            *first == own.start && matches!(matrix, Matrix::Kernel(other) if Arc::ptr_eq(kernel, other))
        };
        let (panels, rows) = (&model.design.panels, Rows::new(&model.loss));
        let free: Vec<usize> = (0..model.design.width).filter(|variable| !own.contains(variable)).collect();
        let fits = panels.iter().any(is_own)
            && free.len() <= MOST_FREE
            && model.design.tasks == 1
            && model.free_variables().len() == model.design.width
            && balance::targets(model, &Vec::from_iter(own)).iter().all(|target| *target == 0.0)
            && model.loss.all_curves(|_| true)
            && matches!(rows, Rows::Piecewise { .. });
        fits.then_some(())?;
        let duals = start.and_then(|start| model.loss.slopes_of(start)).unwrap_or_else(|| vec![0.0; kernel.size()]);
        let duals = duals.into_iter().enumerate().map(|(row, dual)| rows.admit(row, dual)).collect();
        let (sides, targets) =
            (free.iter().map(|&variable| model.design.column(variable)).collect(), balance::targets(model, &free));
        Some(Self { model, kernel, bowl, rows, free, sides, targets, duals, x: model.start(start) })
    }

    /// Sets `a` from the duals. Returns the estimate, `K*a + B*c`, and the gradient of the quadratic term.
    fn estimate(&mut self) -> (Estimate, Vec<f64>, Vec<f64>) {
        let (bowl, mut gap) = (self.bowl, 0.0);
        self.x[bowl.first..].iter_mut().zip(&self.duals).for_each(|(a, dual)| *a = -dual / (2.0 * bowl.weight) + 0.0);
        let gradient = bowl.gradient(&self.x);
        let mut t: Vec<f64> = gradient.iter().map(|entry| entry / (2.0 * bowl.weight)).collect();
        let (mut primal, mut residual) =
            (self.model.affine(&self.x) + 0.5 * vector::dot(&gradient, &self.x[bowl.first..]), 0.0);
        for ((side, &variable), target) in self.sides.iter().zip(&self.free).zip(&self.targets) {
            vector::add_scaled(&mut t, self.x[variable], side);
            let excess = (vector::dot(side, &self.duals) - target).abs();
            gap += excess * self.x[variable].abs();
            residual = f64::max(residual, excess / (vector::norm2(side) * vector::norm2(&self.duals) + target.abs()));
        }
        let size = vector::norm_inf(&t);
        for (row, (&t, &dual)) in t.iter().zip(&self.duals).enumerate() {
            let account = self.rows.account(row, t, dual);
            (primal, gap) = (primal + account.value, gap + account.gap);
            residual = residual.max(account.outside / (size + account.outside));
        }
        (Estimate { primal, gap, residual }, t, gradient)
    }

    fn point(&self, gradient: &[f64]) -> Point {
        let mut y = vec![Vec::new(); self.model.program.blocks.len()];
        self.model.loss.share(&self.duals, 1.0, &mut y);
        self.model.penalty.share(vec![0.0; self.x.len()], &mut y);
        y[self.bowl.block] = self.bowl.dual(gradient);
        Point { x: self.x.clone(), y }
    }

    /// The rows off their kinks, and those nearest to leaving one: as many upwards as downwards, since an
    /// equality lets some rise only if others fall.
    fn choose(&self, t: &[f64]) -> Vec<usize> {
        let Rows::Piecewise { conjugates, .. } = &self.rows else { return Vec::new() };
        let (mut moving, mut rising, mut falling) = (Vec::new(), Vec::new(), Vec::new());
        for (row, (&t, &dual)) in t.iter().zip(&self.duals).enumerate() {
            match conjugates.at(row).slopes(dual) {
                (lower, upper) if lower >= upper => moving.push((-(t - lower).abs(), row)),
                (lower, upper) if upper - t < t - lower => rising.push((upper - t, row)),
                (lower, _) => falling.push((t - lower, row)),
            }
        }
        let support = self.duals.iter().filter(|dual| **dual != 0.0).count();
        let room = (moving.len() / 2).max(t.len().isqrt()).max(support / 16).clamp(140, LARGEST_SET / 6);
        let mut chosen = Vec::new();
        for (mut rows, room) in [(rising, room), (falling, room), (moving, LARGEST_SET)] {
            let room = room.min(LARGEST_SET - chosen.len());
            if rows.len() > room {
                rows.select_nth_unstable_by(room, |a, b| a.0.total_cmp(&b.0));
            }
            chosen.extend(rows.iter().take(room).map(|entry| entry.1));
        }
        // Rows often come sorted by their labels, which is the slowest order to sweep them in.
        fastrand::Rng::with_seed(0).shuffle(&mut chosen);
        chosen
    }

    /// Maximizes over the `chosen` duals. `work` is about what the next product with the kernel will cost.
    fn improve(&mut self, chosen: &[usize], t: &[f64], referee: &Referee<'_>, work: usize) {
        let Rows::Piecewise { conjugates, .. } = &self.rows else { return };
        let pick = |whole: &[f64]| chosen.iter().map(|&row| whole[row]).collect::<Vec<f64>>();
        let mut matrix: Dense = self.kernel.among(chosen);
        matrix /= 2.0 * self.bowl.weight;
        let (trace, start) = (matrix.trace(), pick(&self.duals));
        let mut equalities = Vec::new();
        for ((side, target), &variable) in self.sides.iter().zip(&self.targets).zip(&self.free) {
            let (excess, side) = (vector::dot(side, &self.duals) - target, pick(side));
            let stiffness = Some(0.2 * trace / vector::dot(&side, &side)).filter(|own| own.is_normal()).unwrap_or(0.0);
            for (column, entry) in matrix.as_mut_slice().chunks_mut(chosen.len()).zip(&side) {
                vector::add_scaled(column, stiffness * entry, &side);
            }
            equalities.push((variable, side, stiffness, excess));
        }
        let (matrix, curves) = ([matrix], chosen.iter().map(|&row| conjugates.at(row)).collect());
        let gradient = chosen.iter().map(|&row| -t[row]).collect();
        let mut problem =
            Subproblem::new(Hessian::Explicit(&matrix), start, gradient, curves, 0..chosen.len(), Vec::new());
        equalities.iter().for_each(|(_, side, stiffness, excess)| {
            vector::add_scaled(&mut problem.gradient, stiffness * excess, side)
        });
        let effort = referee.effort(work / 30).passing(true);
        let mut first = None;
        for _ in 0..if equalities.is_empty() { 1 } else { 3 } {
            let mut effort = effort.after(first);
            problem.solve(&mut effort);
            first = effort.first;
            let step = problem.step_to(&problem.x);
            for (variable, side, stiffness, excess) in &equalities {
                let push = stiffness * (excess + vector::dot(side, &step));
                self.x[*variable] -= push;
                vector::add_scaled(&mut problem.gradient, push, side);
            }
        }
        chosen.iter().zip(&problem.x).for_each(|(&row, &dual)| self.duals[row] = dual);
    }
}
