//! For a smooth loss with a separable penalty: proximal Newton steps on a working set of variables.
//!
//! Each iteration passes once over all the data, to measure the gap and to choose the set. For a quadratic loss the
//! model is exact, and this is coordinate descent with working sets.

mod amendment;
mod curvature;
mod forecast;
mod iterate;
mod memo;
mod working_set;

pub use forecast::forecast;
pub use memo::Memo;

use super::model::{Model, Unit, is_smooth};
use super::referee::Referee;
use crate::linalg::Digits;
use crate::solve::{Ending, Point};
use iterate::Iterate;
use std::mem::take;
use working_set::{Contents, WorkingSet};

pub fn suits(model: &Model<'_>) -> bool {
    model.bowl.is_none() && model.design.height > 0 && model.loss.all_curves(is_smooth)
}

/// `None` if the starting point is outside the loss's domain.
pub fn run(model: &Model<'_>, start: Option<&Point>, memo: &mut Memo, referee: &mut Referee<'_>) -> Option<Ending> {
    memo.fit_to(model);
    let x = model.start(start);
    let t = if memo.last.0 == x { take(&mut memo.last).1 } else { model.design.times(&x) };
    let free_variables = model.free_variables();
    let mut at = Iterate::new(model, x, t, start.is_none(), free_variables.len())?;
    let (all, may_shrink) = (model.design.columns(), model.may_shrink());
    let [mut set, mut free] = [take(&mut memo.set), Contents::default()].map(|held| WorkingSet::new(model, held, &all));
    free.extend(Some(free_variables).filter(|free| free.len() <= 20).into_iter().flatten().map(Unit::Single), &all);
    let (mut norms, mut moved, mut is_hard) = (vec![0.0; all.len()], true, false);
    let mut settled = 0;
    loop {
        // The dual needs the free variables' gradient to vanish, and it is cheap to see to that alone.
        for _ in 0..if free.lanes.is_empty() || set.is_explicit() { 0 } else { 2 } {
            let gradient = at.gradient_on(&free);
            free.weigh(at.weights(), Digits::All, true);
            at.step(&free, gradient, &mut referee.effort(0));
        }
        let pull = model.design.pull(&model.program.cost, &at.loss.slopes);
        let mut survey = model.penalty.survey(&at.x, &pull, may_shrink);
        let estimate = at.estimate(&survey, &all, &mut norms);
        let mut point = || model.point(&at.x, &at.loss.slopes, &pull, survey.shrink);
        if let Some(ending) = referee.review(estimate, if moved { 15 } else { 0 }, &mut point) {
            (memo.set, memo.last) = (set.held, (at.x, at.t));
            return Some(ending);
        }
        set.choose(&mut survey, &all);
        // A rough Hessian only slows the steps, and that only where the columns are nearly dependent.
        settled += usize::from(survey.violators.is_empty());
        at.needs_digits |= is_hard || referee.idle() >= 3 || settled > if model.loss.is_quadratic() { 3 } else { 10 };
        // Nor is it quicker where one more factorisation would cost as much as the exact matrix.
        at.needs_digits |= !set.is_explicit() && model.loss.is_quadratic() && 6 * survey.moving.len() > all.length();
        let digits = if at.needs_digits { Digits::All } else { Digits::Few };
        let work = set.weigh(at.weights(), digits, is_hard) / 8 + model.design.tasks * all.work();
        let gradient = set.variables().map(|variable| -pull[variable]).collect();
        let converged;
        (moved, converged) = at.step(&set, gradient, &mut referee.effort(work).passing(set.is_growing));
        is_hard |= !converged;
    }
}
