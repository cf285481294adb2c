//! The duals with the `x` that they imply, and the sweeps that improve them.

use super::rows::Rows;
use super::samples::Samples;
use super::{balance, face};
use crate::linalg::{Lane, Lanes, Weights, parallel, vector};
use crate::solve::Point;
use crate::solve::structured::interior;
use crate::solve::structured::model::{Kind, Model, Spans, clamp};
use crate::solve::structured::referee::{Effort, Estimate, Referee};
use crate::solve::structured::revisit::{self, Yield};

/// What a step on a row reads, in one line of the cache.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Row<'a> {
    lane: Lane<'a>,
    /// How far the row's `t` falls when its dual rises by 1.
    pub give: f64,
    pub dual: f64,
    /// About twice what its last step added to the dual.
    gain: f64,
    pub kind: Kind,
}

impl Row<'_> {
    fn work(&self) -> usize {
        2 * self.lane.work() + 30
    }
}

pub struct Ascent<'a> {
    model: &'a Model<'a>,
    pub samples: &'a Samples,
    pub lanes: Lanes<'a>,
    pub losses: Rows<'a>,
    pub rows: Vec<Row<'a>>,
    pub x: Vec<f64>,
    /// How far each variable moves under a unit of pull, at most, and the same for those that the lanes hold.
    pub compliance: Vec<f64>,
    lane_compliance: Weights,
    /// The pull, which is kept only if some penalty has a kink, so that `x` is not linear in it.
    pub pull: Option<Vec<f64>>,
    /// Each free variable with the centre of its proximal term.
    centres: Vec<(usize, f64)>,
    pub schedule: face::Schedule,
    random: fastrand::Rng,
}

impl<'a> Ascent<'a> {
    pub fn new(model: &'a Model<'a>, samples: &'a Samples, start: Option<&Point>) -> Self {
        let (losses, curves, free) = (Rows::new(&model.loss), &model.penalty.curves, model.free_variables());
        let (lanes, mut compliance) = (samples.lanes(), curves.map(|curve| 1.0 / curve.least_curvature()));
        free.iter().for_each(|&variable| compliance[variable] = 0.0);
        let (held, mut gives) = (Weights::of(&compliance[samples.variables.clone()]), vec![0.0; lanes.len()]);
        parallel::fill(&mut gives, lanes.work(), &|first, gives| {
            gives.iter_mut().zip(&lanes[first..]).for_each(|(give, lane)| *give = lane.weighted_square(&held));
        });
        // The free variables get a small share of each row's give, whatever their units.
        let share = 0.1 * gives.iter().sum::<f64>() / free.len() as f64;
        for &variable in &free {
            let column = model.design.column(variable);
            let own = Some(share / vector::dot(&column, &column)).filter(|own| own.is_normal()).unwrap_or(1.0);
            gives.iter_mut().zip(column).for_each(|(give, entry)| *give += own * entry * entry);
            compliance[variable] = own;
        }
        let least = (1e-12 * vector::norm_inf(&gives)).max(1e-100);
        let duals = start.and_then(|start| model.loss.slopes_of(start)).unwrap_or_else(|| vec![0.0; lanes.len()]);
        let duals: Vec<f64> = duals.into_iter().enumerate().map(|(row, dual)| losses.admit(row, dual)).collect();
        let row = |(row, &lane): (usize, _)| Row {
            lane,
            give: gives[row].max(least),
            dual: duals[row],
            gain: 0.0,
            kind: losses.kind(row),
        };
        let rows = lanes.iter().enumerate().map(row).collect();
        let (pull, mut x) = (model.design.pull(&model.program.cost, &duals), model.start(start));
        let centres = free.iter().map(|&variable| (variable, x[variable])).collect();
        for (variable, curve) in curves.iter().enumerate() {
            x[variable] = match curve.0[0].curvature > 0.0 {
                true => curve.point_with(pull[variable]),
                false => x[variable] + compliance[variable] * (pull[variable] - curve.0[0].slope),
            };
        }
        let pull = (!curves.kinds().all(Spans::is_parabola)).then_some(pull);
        let lane_compliance = Weights::of(&compliance[samples.variables.clone()]);
        let random = fastrand::Rng::with_seed(0);
        Self {
            model,
            samples,
            lanes,
            losses,
            rows,
            x,
            compliance,
            lane_compliance,
            pull,
            centres,
            schedule: Default::default(),
            random,
        }
    }

    /// Moves `x` as a change of one row's dual requires.
    #[inline(always)]
    fn shift(&mut self, row: usize, lane: Lane<'_>, change: f64) {
        for (variable, column) in &self.samples.sides {
            self.x[*variable] -= change * column[row] * self.compliance[*variable];
        }
        let Some(pull) = &mut self.pull else {
            return lane.add_weighted_to(&mut self.x[self.samples.variables.clone()], -change, &self.lane_compliance);
        };
        lane.for_each(|index, entry| {
            let variable = self.samples.variables.start + index;
            let curve = self.model.penalty.curves.at(variable);
            pull[variable] -= change * entry;
            self.x[variable] = match curve.0[0].curvature > 0.0 {
                true => curve.point_with(pull[variable]),
                false => self.x[variable] - change * entry * self.compliance[variable],
            };
        });
    }

    pub fn ascend(&mut self, active: &mut Vec<usize>, effort: &mut Effort<'_>) {
        let mut reach = f64::INFINITY;
        loop {
            let whole;
            (whole, reach) = self.sweep(active, reach);
            let yields =
                active.iter().map(|&row| (row, Yield { work: self.rows[row].work(), gain: self.rows[row].gain }));
            let hot = revisit::keen(whole, 5.0, yields);
            let work = whole.work
                + revisit::repeat(whole, hot, |hot| self.sweep(hot, 0.0).0)
                + self.accelerate(active, whole.gain);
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
    /// Also returns how far a typical step moved its row's `t`.
    #[inline(never)]
    fn sweep(&mut self, active: &mut Vec<usize>, reach: f64) -> (Yield, f64) {
        self.random.shuffle(active);
        let (mut kept, mut total, mut moved, mut squares) = (0, Yield { work: 100, gain: 0.0 }, 0, 0.0);
        for index in 0..active.len() {
            active.get(index + 12).inspect(|&&later| vector::prefetch_line(&self.rows[later]));
            active.get(index + 5).inspect(|&&next| self.rows[next].lane.prefetch());
            let row = active[index];
            let each @ Row { lane, give, dual, kind, .. } = self.rows[row];
            let t = self.samples.dot(row, lane, &self.x);
            let best = self.losses.best(row, kind, t, dual, give);
            let (change, gain) = (best - dual, give * (best - dual) * (best - dual));
            (self.rows[row].dual, self.rows[row].gain, active[kept]) = (best, gain, row);
            (total.work, total.gain) = (total.work + each.work(), total.gain + gain);
            if change != 0.0 {
                self.shift(row, lane, change);
                (kept, moved, squares) = (kept + 1, moved + 1, squares + gain * give);
            } else {
                kept += usize::from(self.losses.margin(kind, t, dual) <= reach);
            }
        }
        active.truncate(kept);
        (total, (squares / f64::from(moved.max(1))).sqrt())
    }

    /// The estimate, and each row's margin.
    pub fn estimate(&self) -> (Estimate, Vec<f64>) {
        let mut t = self.samples.design.times(&self.x);
        let penalty: f64 = self.model.penalty.curves.iter().zip(&self.x).map(|(curve, &x)| curve.value(x)).sum();
        let (mut primal, mut gap, mut outside) = (penalty + self.model.affine(&self.x), 0.0, 0.0);
        let size = vector::norm_inf(&t).max(f64::MIN_POSITIVE);
        for (row, (t, each)) in t.iter_mut().zip(&self.rows).enumerate() {
            let account = self.losses.account(row, *t, each.dual);
            (primal, gap, outside) = (primal + account.value, gap + account.gap, account.outside.max(outside));
            *t = self.losses.margin(each.kind, *t, each.dual);
        }
        for &(variable, centre) in &self.centres {
            gap += ((self.x[variable] - centre) / self.compliance[variable] * self.x[variable]).abs();
        }
        (Estimate { primal, gap, residual: outside / (size + outside) }, t)
    }

    fn duals(&self) -> Vec<f64> {
        self.rows.iter().map(|row| row.dual).collect()
    }

    pub fn point(&self) -> Point {
        let (model, mut duals) = (self.model, self.duals());
        let free: Vec<usize> = self.centres.iter().map(|centre| centre.0).collect();
        let columns: Vec<Vec<f64>> = free.iter().map(|&variable| model.design.column(variable)).collect();
        let columns = Lanes::new(duals.len(), columns.iter().map(|column| Lane::Dense(column)).collect());
        let room = |row, dual| self.losses.room(row, dual);
        balance::balance(&mut duals, &columns, &balance::targets(model, &free), room);
        model.point(&self.x, &duals, &model.design.pull(&model.program.cost, &duals), 1.0)
    }

    /// Solves over the `chosen` rows, with the other duals fixed. Returns whether it tried.
    pub fn finish(&mut self, chosen: &[usize], lanes: &Lanes<'_>, gap: f64, referee: &Referee<'_>) -> bool {
        let Rows::Piecewise { curves, .. } = &self.losses else { return false };
        let (mut fixed, part) = (self.duals(), self.samples.among(chosen, lanes));
        chosen.iter().for_each(|&row| fixed[row] = 0.0);
        let cost: Vec<f64> =
            self.samples.design.pull(&self.model.program.cost, &fixed).iter().map(|pull| -pull).collect();
        let penalty = &self.model.penalty.curves;
        let curves = chosen.iter().map(|&row| curves.at(row)).chain(penalty.iter()).collect();
        let solved = interior::solve_part(&part.transposed(), &cost, curves, gap, referee);
        let Some(interior::Partial { x, slopes: duals, .. }) = solved else { return true };
        chosen.iter().zip(&duals).for_each(|(&row, &dual)| self.rows[row].dual = dual);
        self.x = x.iter().zip(penalty.iter()).map(|(&x, curve)| clamp(x, curve.domain())).collect();
        self.pull.iter_mut().for_each(|pull| *pull = part.pull(&cost, &duals));
        self.centres.iter_mut().for_each(|(variable, centre)| *centre = x[*variable]);
        true
    }
}
