//! For any separable loss with a strongly convex penalty: coordinate ascent on the dual, one row at a time.
//!
//! Rows that rest on a kink are set aside. Once sweeps have cost half as much as an interior-point solve over the rows
//! that are left, that solve is made. A free variable is held by a proximal term whose centre follows it.

mod ascent;
mod balance;
mod face;
pub mod kernel;
mod rows;
mod samples;
mod tangent;

use super::interior;
use super::model::Model;
use super::referee::Referee;
use crate::prox::Curve;
use crate::solve::{Ending, Point};
use ascent::Ascent;
use samples::Samples;

/// The most free variables, such as intercepts.
const MOST_FREE: usize = 20;

pub fn suits(model: &Model<'_>) -> bool {
    let flat =
        model.penalty.curves.map(|curve| curve.least_curvature() == 0.0).into_iter().filter(|&flat| flat).count();
    let finite = |curve: &Curve| curve.domain() == (f64::NEG_INFINITY, f64::INFINITY);
    model.bowl.is_none()
        && model.penalty.groups.is_empty()
        && model.design.tasks == 1
        && model.design.height > 0
        && flat <= MOST_FREE.min(model.design.width - 1)
        && flat == model.free_variables().len()
        && (model.loss.all_curves(|curve| matches!(curve, Curve::Quadratic(_))) || model.loss.all_curves(finite))
}

pub fn run(model: &Model<'_>, start: Option<&Point>, referee: &mut Referee<'_>) -> Ending {
    // Newton steps on the primal are the better way on with a smooth loss on ill-conditioned data.
    let is_smooth = super::primal::suits(model);
    let patience = if is_smooth { 2 } else { 12 };
    let samples = Samples::new(&model.design, &model.free_variables());
    let mut at = Ascent::new(model, &samples, start);
    let mut active: Vec<usize> = (0..at.rows.len()).collect();
    let (pass, mut credit) = (at.lanes.work() + 10 * (at.rows.len() + at.x.len()), 0);
    loop {
        let mut effort = referee.effort(3 * pass).smooth(is_smooth);
        at.ascend(&mut active, &mut effort);
        let (estimate, margins) = at.estimate();
        if let Some(ending) = referee.review(estimate, patience, &mut || at.point()) {
            return ending;
        }
        let reach = -margins.iter().copied().fold(0.0, f64::min);
        active = (0..margins.len()).filter(|&row| margins[row] <= reach).collect();
        // Keeping the pull makes a step about three times as slow.
        credit += effort.work * if at.pull.is_some() { 3 } else { 1 } + pass;
        let chosen = at.lanes.select(&active);
        if interior::dense_plan(&chosen).is_some_and(|(_, work)| work <= 2 * credit)
            && at.finish(&active, &chosen, 0.1 * referee.target() * estimate.primal.abs(), referee)
        {
            credit = 0;
            if let Some(ending) = referee.review(at.estimate().0, patience, &mut || at.point()) {
                return ending;
            }
        }
    }
}
