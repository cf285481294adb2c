//! For any separable loss with a strongly convex penalty: coordinate ascent on the dual, one row at a time.
//!
//! Rows that rest on a kink are set aside. Once sweeps have cost as much as an interior-point solve over the rows
//! that are left, that solve is made. A free variable is held by a proximal term whose centre follows it.

mod balance;
pub mod kernel;
mod rows;

use super::interior;
use super::model::{Model, clamp};
use super::referee::{Effort, Estimate, Referee};
use super::revisit::{Yield, revisit};
use crate::linalg::{Lane, Lanes, Weights, vector};
use crate::prox::Curve;
use crate::solve::{Ending, Point};
use rows::Rows;

/// The most free variables, such as intercepts.
const MOST_FREE: usize = 20;

pub fn suits(model: &Model<'_>) -> bool {
    let curves = || model.penalty.curves.iter();
    let flat = curves().filter(|curve| curve.least_curvature() == 0.0).count();
    let finite = |curve: &Curve| curve.domain() == (f64::NEG_INFINITY, f64::INFINITY);
    model.bowl.is_none()
        && model.penalty.groups.is_empty()
        && model.design.tasks == 1
        && model.design.height > 0
        && flat <= MOST_FREE.min(model.design.width - 1)
        && flat == model.free_variables().len()
        && (model.loss.all_curves(|curve| matches!(curve, Curve::Quadratic(_))) || model.loss.all_curves(finite))
}

/// A row in play.
#[derive(Clone, Copy)]
struct Active<'a> {
    row: usize,
    lane: Lane<'a>,
    /// How far the row's `t` falls when its dual rises by 1.
    give: f64,
    /// About twice what its last step added to the dual.
    gain: f64,
}

impl Active<'_> {
    fn work(&self) -> usize {
        2 * self.lane.work() + 30
    }
}

struct Ascent<'a> {
    model: &'a Model<'a>,
    lanes: Lanes<'a>,
    rows: Rows<'a>,
    gives: Vec<f64>,
    duals: Vec<f64>,
    x: Vec<f64>,
    /// How far each variable moves under a unit of pull, at most.
    compliance: Weights,
    /// The pull, which is kept only if some penalty has a kink, so that `x` is not linear in it.
    pull: Option<Vec<f64>>,
    /// Each free variable with the centre of its proximal term.
    centres: Vec<(usize, f64)>,
    random: fastrand::Rng,
}

pub fn run(model: &Model<'_>, start: Option<&Point>, referee: &mut Referee<'_>) -> Ending {
    // Newton steps on the primal are the better way on with a smooth loss on ill-conditioned data.
    let patience = if super::primal::suits(model) { 2 } else { 12 };
    let transposed = model.design.transposed();
    let mut at = Ascent::new(model, Lanes::of(&transposed), start);
    let mut active = at.activate(0..at.lanes.len());
    let (pass, mut credit) = (at.lanes.work() + 10 * (at.lanes.len() + at.x.len()), 0);
    loop {
        let mut effort = referee.effort(3 * pass);
        at.ascend(&mut active, &mut effort);
        let (estimate, margins) = at.estimate();
        if let Some(ending) = referee.review(estimate, patience, &mut || at.point()) {
            return ending;
        }
        let reach = -margins.iter().copied().fold(0.0, f64::min);
        let unsettled: Vec<usize> = (0..margins.len()).filter(|&row| margins[row] <= reach).collect();
        credit += effort.work + pass;
        let chosen = at.lanes.select(&unsettled);
        if interior::dense_plan(&chosen).is_some_and(|(_, work)| work <= credit)
            && at.finish(&unsettled, &chosen, 0.1 * referee.target() * estimate.primal.abs(), referee)
        {
            credit = 0;
            if let Some(ending) = referee.review(at.estimate().0, patience, &mut || at.point()) {
                return ending;
            }
        }
        active = at.activate(unsettled.into_iter());
    }
}

impl<'a> Ascent<'a> {
    fn new(model: &'a Model<'a>, lanes: Lanes<'a>, start: Option<&Point>) -> Self {
        let (rows, curves, free) = (Rows::new(&model.loss), &model.penalty.curves, model.free_variables());
        let mut each: Vec<f64> = curves.iter().map(|curve| 1.0 / curve.least_curvature()).collect();
        free.iter().for_each(|&variable| each[variable] = 0.0);
        if !free.is_empty() {
            // The free variables get a small share of each row's give, whatever their units.
            let (mut squares, held) = (vec![0.0; each.len()], each.clone());
            lanes.iter().for_each(|lane| lane.for_each(|variable, entry| squares[variable] += entry * entry));
            let share = 0.1 * vector::dot(&squares, &held) / free.len() as f64;
            free.iter().for_each(|&variable| {
                each[variable] = Some(share / squares[variable]).filter(|own| own.is_normal()).unwrap_or(1.0)
            });
        }
        let compliance =
            if each.iter().all(|own| *own == each[0]) { Weights::Same(each[0]) } else { Weights::Each(each.into()) };
        let mut gives: Vec<f64> = lanes.iter().map(|lane| lane.weighted_square(&compliance)).collect();
        let least = (1e-12 * vector::norm_inf(&gives)).max(1e-100);
        gives.iter_mut().for_each(|give| *give = give.max(least));
        let duals = start.and_then(|start| model.loss.slopes_of(start)).unwrap_or_else(|| vec![0.0; lanes.len()]);
        let duals: Vec<f64> = duals.into_iter().enumerate().map(|(row, dual)| rows.admit(row, dual)).collect();
        let (pull, mut x) = (model.design.pull(&model.program.cost, &duals), model.start(start));
        let centres = free.iter().map(|&variable| (variable, x[variable])).collect();
        for (variable, curve) in curves.iter().enumerate() {
            x[variable] = match curve.is_free() {
                true => x[variable] + compliance.at(variable) * (pull[variable] - curve.0[0].slope),
                false => curve.point_with(pull[variable]),
            };
        }
        let is_linear = curves.iter().all(|curve| {
            curve.0.len() == 1
                && curve.around(0.0).is_some_and(|span| span.to - span.from == f64::INFINITY && span.from == -span.to)
        });
        let (pull, random) = ((!is_linear).then_some(pull), fastrand::Rng::with_seed(0));
        Self { model, lanes, rows, gives, duals, x, compliance, pull, centres, random }
    }

    fn activate(&self, rows: impl Iterator<Item = usize>) -> Vec<Active<'a>> {
        rows.map(|row| Active { row, lane: self.lanes[row], give: self.gives[row], gain: 0.0 }).collect()
    }

    /// Moves `x` as a change of one row's dual requires.
    #[inline]
    fn shift(&mut self, lane: Lane<'_>, change: f64) {
        let Some(pull) = &mut self.pull else { return lane.add_weighted_to(&mut self.x, -change, &self.compliance) };
        lane.for_each(|variable, entry| {
            let curve = self.model.penalty.curves.at(variable);
            pull[variable] -= change * entry;
            self.x[variable] = match curve.0[0].curvature > 0.0 {
                true => curve.point_with(pull[variable]),
                false => self.x[variable] - change * entry * self.compliance.at(variable),
            };
        });
    }

    fn ascend(&mut self, active: &mut Vec<Active<'a>>, effort: &mut Effort<'_>) {
        let mut reach = f64::INFINITY;
        loop {
            let whole = self.sweep(active, reach);
            let moved = active.iter().filter(|each| each.gain > 0.0);
            let (count, squares) =
                moved.fold((0, 0.0), |(count, squares), each| (count + 1, squares + each.gain * each.give));
            reach = (squares / f64::from(count.max(1))).sqrt();
            let yields = active.iter().map(|each| (*each, Yield { work: each.work(), gain: each.gain }));
            let work = whole.work + revisit(whole, 5.0, yields, |hot| self.sweep(hot, 0.0));
            for (variable, centre) in &mut self.centres {
                let stretch = self.x[*variable] - std::mem::replace(centre, self.x[*variable]);
                self.x[*variable] += stretch;
            }
            if effort.spend(work, whole.gain).is_some() {
                return;
            }
        }
    }

    /// Steps on each row in a random order, and drops those that rest further than `reach` inside a kink.
    #[inline(never)]
    fn sweep(&mut self, active: &mut Vec<Active<'a>>, reach: f64) -> Yield {
        self.random.shuffle(active);
        let (mut kept, mut total) = (0, Yield { work: 100, gain: 0.0 });
        for index in 0..active.len() {
            active.get(index + 4).inspect(|next| next.lane.prefetch());
            let each @ Active { row, lane, give, .. } = active[index];
            let (t, dual) = (lane.dot(&self.x), self.duals[row]);
            self.duals[row] = self.rows.best(row, t, dual, give);
            let change = self.duals[row] - dual;
            let gain = give * change * change;
            (active[kept], total.work, total.gain) =
                (Active { gain, ..each }, total.work + each.work(), total.gain + gain);
            if change != 0.0 {
                self.shift(lane, change);
                kept += 1;
            } else {
                kept += usize::from(self.rows.margin(row, t, dual) <= reach);
            }
        }
        active.truncate(kept);
        total
    }

    /// The estimate, and each row's margin.
    fn estimate(&self) -> (Estimate, Vec<f64>) {
        let mut t = vec![0.0; self.lanes.len()];
        self.lanes.add_transposed_product(&self.x, &mut t);
        let penalty: f64 = self.model.penalty.curves.iter().zip(&self.x).map(|(curve, &x)| curve.value(x)).sum();
        let (mut primal, mut gap, mut outside) = (penalty + self.model.affine(&self.x), 0.0, 0.0);
        let size = vector::norm_inf(&t).max(f64::MIN_POSITIVE);
        for (row, (t, &dual)) in t.iter_mut().zip(&self.duals).enumerate() {
            let account = self.rows.account(row, *t, dual);
            (primal, gap, outside) = (primal + account.value, gap + account.gap, account.outside.max(outside));
            *t = self.rows.margin(row, *t, dual);
        }
        for &(variable, centre) in &self.centres {
            gap += ((self.x[variable] - centre) / self.compliance.at(variable) * self.x[variable]).abs();
        }
        (Estimate { primal, gap, residual: outside / (size + outside) }, t)
    }

    fn point(&self) -> Point {
        let (model, mut duals) = (self.model, self.duals.clone());
        let free: Vec<usize> = self.centres.iter().map(|centre| centre.0).collect();
        let columns: Vec<Vec<f64>> = free.iter().map(|&variable| model.design.column(variable)).collect();
        let columns = Lanes::new(duals.len(), columns.iter().map(|column| Lane::Dense(column)).collect());
        balance::balance(&mut duals, &columns, &balance::targets(model, &free), |row, dual| self.rows.room(row, dual));
        model.point(&self.x, &duals, &model.design.pull(&model.program.cost, &duals), 1.0)
    }

    /// Solves over the `chosen` rows, with the other duals fixed. Returns whether it tried.
    fn finish(&mut self, chosen: &[usize], lanes: &Lanes<'_>, gap: f64, referee: &Referee<'_>) -> bool {
        let Rows::Piecewise { curves, .. } = &self.rows else { return false };
        let (mut fixed, mut cost) = (self.duals.clone(), self.model.program.cost.clone());
        chosen.iter().for_each(|&row| fixed[row] = 0.0);
        self.lanes.add_product(&fixed, &mut cost);
        let penalty = &self.model.penalty.curves;
        let curves = chosen.iter().map(|&row| curves.at(row)).chain(penalty.iter()).collect();
        let part = interior::solve_part(&lanes.transposed().transpose(), &cost, curves, gap, referee);
        let Some(interior::Partial { x, slopes: duals, .. }) = part else { return true };
        chosen.iter().zip(&duals).for_each(|(&row, &dual)| self.duals[row] = dual);
        lanes.add_product(&duals, &mut cost);
        self.x = x.iter().zip(penalty.iter()).map(|(&x, curve)| clamp(x, curve.domain())).collect();
        self.pull.iter_mut().flatten().zip(&cost).for_each(|(pull, cost)| *pull = -cost);
        self.centres.iter_mut().for_each(|(variable, centre)| *centre = x[*variable]);
        true
    }
}
