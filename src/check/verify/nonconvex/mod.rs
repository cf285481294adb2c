//! Strong duality for a problem that is not convex. Its dual is, and its own optimum needs a global search.

mod polytope;
mod quadratic;
mod search;

pub(super) use quadratic::Quadratics;

use super::study::Study;
use super::{Attainment, Findings, Optimum, Theorem, Values, agreement, evaluator_at, sign_of};
use crate::calculus::scalar;
use crate::check::exact::{Affine, Exact};
use crate::check::geometry::{Model, rational};
use crate::duality::Split;
use crate::expr::Over;
use crate::model::Problem;
use crate::solve::{Lowered, Options, Solver, evaluator};
use crate::syntax::Diagnostic;
use search::{Bent, Search};

/// The most by which a point that counts as feasible may miss a constraint, beside the sizes of its terms.
const FEASIBLE: f64 = 1e-9;
/// The most entries with a function that is not convex for which a search is tried.
const MOST_BENT: usize = 60;

fn cost_at(problem: &Problem, point: &Values) -> Option<f64> {
    let at = evaluator_at(point);
    let cost = at.scalar(&problem.cost()).ok()?;
    let violations: Result<Vec<_>, _> = problem.constraints.iter().map(|one| at.violation(&one.constraint)).collect();
    let is_feasible = violations.ok()?.iter().chain([&at.worst()]).all(|one| one.relative <= FEASIBLE);
    Some(cost).filter(|cost| is_feasible && cost.is_finite())
}

/// The optimum of a dual problem, with further feasible points.
fn dual_optimum(dual: &Problem, options: &Options) -> (Optimum, Vec<Values>) {
    let split = Split::of(dual).ok().filter(Split::is_convex);
    let Some(mut study) = split.as_ref().and_then(|split| Study::new(dual, split, options).ok()) else {
        return (Optimum { value: f64::NAN, ..Optimum::default() }, Vec::new());
    };
    let optimum = study.settled_optimum();
    (optimum.clone(), study.samples(&optimum))
}

/// Runs the search, if there is one, and compares its optimum with the dual's.
fn conclude(
    problem: &Problem,
    values: &dyn Fn(&[f64]) -> Values,
    mut search: Search<'_>,
    unknowns: Option<usize>,
    (dual, samples): (Optimum, Vec<Values>),
    options: &Options,
) -> Findings {
    let sign = sign_of(problem);
    let floor = if dual.is_settled { sign * dual.value } else { f64::NEG_INFINITY };
    let lower = unknowns.map_or(floor, |unknowns| search.run(unknowns, floor, options));
    let compare = |a: f64, b: f64| agreement(a, b, None);
    let upper = search.ceiling();
    let point = search.best.as_ref().filter(|_| upper.is_finite()).map(|(x, _)| values(x));
    let is_settled = compare(lower, upper) == Some(true);
    let attainment = match () {
        _ if is_settled && upper.is_infinite() => Attainment::Infinite,
        _ if is_settled && unknowns.is_some_and(|unknowns| search.is_attained(unknowns, options)) => {
            Attainment::Exhibited
        }
        _ => Attainment::Unknown,
    };
    let value = if is_settled || upper.is_finite() { sign * upper + 0.0 } else { f64::NAN };
    let theorem = match () {
        _ if !dual.is_settled => Theorem::Unsettled,
        _ if upper < floor && compare(upper, floor) == Some(false) => Theorem::Disagreement,
        _ if compare(upper, floor) == Some(true) && upper.is_infinite() => Theorem::Unbounded,
        _ if compare(upper, floor) == Some(true)
            && [&attainment, &dual.attainment].iter().all(|side| side.is_attained() == Some(true)) =>
        {
            Theorem::MatchingPair
        }
        _ if compare(upper, floor) == Some(true) => Theorem::EqualBySearch,
        _ if lower > floor && compare(lower, floor) == Some(false) => Theorem::GapBySearch,
        _ => Theorem::SearchUnfinished,
    };
    let primal = Optimum { value, is_settled, attainment, point, ..Optimum::default() };
    Findings { theorem, witness: Vec::new(), primal, dual, samples: (Vec::new(), samples) }
}

/// The model of the convex terms, with a height in its cost for each entry of the others.
fn bent_model(split: &Split, lowered: &Lowered) -> Option<(Model, Vec<Bent>)> {
    let (mut model, mut bents) = (Model::of(split, lowered)?, Vec::new());
    let exact = Exact::with(&split.variables, Affine::unknown).unwrap_or_default();
    for (block, place) in split.blocks.iter().zip(&lowered.places).filter(|(block, _)| !block.is_convex) {
        let part = &lowered.program.blocks[place.start];
        (block.function.over == Over::Entries && bents.len() + part.offset.len() <= MOST_BENT).then_some(())?;
        let rounded = || model.arguments(part, lowered.columns.count()).into_iter().collect();
        for (entry, z) in exact.value(&block.arg).and_then(|arg| arg.forms()).or_else(rounded)?.into_iter().enumerate()
        {
            let (height, arcs) = (model.fresh(), scalar::arcs(&block.function, entry, &evaluator()).ok()?);
            model.cost.add_scaled(&rational(part.function.weights.at(entry)), &height);
            bents.push(Bent { z, height, arcs });
        }
    }
    Some((model, bents))
}

/// For a problem whose only terms that are not convex act entry by entry.
pub(super) fn examine(solver: &Solver<'_>, options: &Options) -> Result<Findings, Diagnostic> {
    let (problem, split) = (solver.problem, &solver.dual.split);
    let lowered = Lowered::new(split, &evaluator()).map_err(|error| solver.explain(error))?;
    // A solver leaves noise where an entry should be zero, which a count of nonzeros would see.
    let cleaned = |x: &[f64]| x.iter().map(|entry| if entry.abs() < 1e-10 { 0.0 } else { *entry }).collect::<Vec<_>>();
    let values = |x: &[f64]| lowered.values(&problem.variables, &cleaned(x)).unwrap_or_default();
    let cost = |x: &[f64]| cost_at(problem, &values(x));
    let modelled = bent_model(split, &lowered);
    let unknowns = modelled.as_ref().map(|_| lowered.columns.count());
    let (model, bents) = modelled.unwrap_or_default();
    let mut search = Search { model, bents, cost: &cost, best: None, is_exhaustive: false };
    let start = solver.solve(&[], None, options, &mut |_| {}).map(|found| found.variables).unwrap_or_default();
    if let Some(x) = lowered.columns.stack(&start).ok().filter(|_| !start.is_empty()) {
        search.offer(x, None);
    }
    Ok(conclude(problem, &values, search, unknowns, dual_optimum(&solver.dual.problem, options), options))
}
