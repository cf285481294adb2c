//! Interior-point solves over a growing set of variables, where a penalty keeps most of them on a kink.

use super::solve_part;
use crate::solve::Ending;
use crate::solve::structured::model::{Model, Table, Unit};
use crate::solve::structured::referee::{Estimate, Referee};

/// `None` if the model does not suit, or the set outgrows a dense system or half of the variables.
pub fn run(model: &Model<'_>, table: &Table, referee: &mut Referee<'_>) -> Option<Ending> {
    let (curves, width) = (&model.penalty.curves, model.design.width);
    let rests =
        |variable: usize| matches!(curves.at(variable).slopes(0.0), (lower, upper) if lower < 0.0 && 0.0 < upper);
    let mut chosen: Vec<usize> = (0..width).filter(|&variable| !rests(variable)).collect();
    // With a loss that is finite everywhere, every set has a feasible point.
    let is_finite = table.iter().all(|curve| curve.domain() == (f64::NEG_INFINITY, f64::INFINITY));
    (is_finite && model.may_shrink() && width >= 400 + 10 * chosen.len()).then_some(())?;
    let (columns, mut x) = (model.design.columns(), model.start(None));
    let mut slopes: Vec<f64> = table.iter().map(|curve| curve.slopes(0.0).0).collect();
    let mut inner_gap = None;
    loop {
        let pull = model.design.pull(&model.program.cost, &slopes);
        let mut survey = model.penalty.survey(&x, &pull, true);
        let loss: f64 = table.iter().zip(model.design.times(&x)).map(|(curve, t)| curve.value(t)).sum();
        let primal = loss + survey.value + model.affine(&x);
        let gap = inner_gap.unwrap_or(loss.abs()) + (1.0 - survey.shrink) * (loss.abs() + survey.value);
        let mut point = || model.point(&x, &slopes, &pull, survey.shrink);
        if let Some(ending) = referee.review(Estimate { primal, gap, residual: 0.0 }, 6, &mut point) {
            return Some(ending).filter(|ending| !matches!(ending, Ending::Stalled));
        }
        survey.violators.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        let (known, room) = (chosen.len(), chosen.len().max(100));
        let fresh =
            survey.violators.iter().filter_map(|&(_, unit)| if let Unit::Single(at) = unit { Some(at) } else { None });
        chosen.extend(fresh.take(room));
        let is_settling = chosen.len() < known + room / 10;
        chosen.sort_unstable();
        chosen.dedup();
        (2 * chosen.len() <= width && !chosen.is_empty()).then_some(())?;
        let wanted = if is_settling { 0.1 * referee.target() } else { 1e-3 };
        let own = table.iter().chain(chosen.iter().map(|&variable| curves.at(variable))).collect();
        let part = solve_part(
            &columns.select(&chosen).transposed(),
            &vec![0.0; chosen.len()],
            own,
            wanted * primal.abs(),
            referee,
        )?;
        chosen.iter().zip(&part.x).for_each(|(&variable, &value)| x[variable] = value);
        model.penalty.project(&mut x);
        (slopes, inner_gap) = (part.slopes, Some(part.error));
    }
}
