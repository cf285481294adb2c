//! The ways in which the variables of the user's dual could stand for quantities of the derived one.

use super::slips::weights;
use crate::duality::Dual;
use crate::expr::{Evaluator, Expr, Number, Shape, Value, build};
use crate::linalg::vector::norm_inf;
use crate::solve::evaluator;

const MOST_READINGS: usize = 40;
/// The longest vector whose entries may have names of their own.
const MOST_ENTRIES: usize = 8;

/// For each of the user's variables, what it is in the variables of the derived dual.
pub type Reading = Vec<Expr>;

/// The dual's variables, multipliers and subgradients, then their entries, and then stacks of them.
fn quantities(dual: &Dual) -> Vec<Expr> {
    let subgradients = dual.terms.iter().map(|term| &term.dual);
    let wholes = dual.multipliers.iter().chain(&dual.problem.variables).chain(subgradients);
    let mut all: Vec<Expr> = wholes.filter(|one| one.is_affine() && !one.is_constant()).cloned().collect();
    let short =
        |one: &Expr| one.shape().len().filter(|count| one.shape().is_column() && (2..=MOST_ENTRIES).contains(count));
    let entries: Vec<Expr> =
        all.iter().flat_map(|one| (0..short(one).unwrap_or(0)).map(|place| build::entry(one, place))).collect();
    all.extend(entries);
    for list in [&dual.multipliers, &dual.problem.variables] {
        let runs = (2..=list.len().min(MOST_ENTRIES)).flat_map(|length| list.windows(length));
        all.extend(
            runs.filter(|run| run.iter().all(|one| one.shape().is_column()))
                .map(|run| build::column(run.iter().cloned())),
        );
    }
    let mut seen = std::collections::HashSet::new();
    all.retain(|one| !seen.contains(&-one) && seen.insert(one.clone()));
    all
}

/// The readings, likeliest first: those that take the derived solution to the user's own.
pub fn readings(dual: &Dual, ours: &[(Expr, Value)], variables: &[Expr], theirs: &[(Expr, Value)]) -> Vec<Reading> {
    let mut at: Evaluator<'_> = evaluator();
    ours.iter().chain(theirs).for_each(|(variable, value)| at.bind(variable, value.clone()));
    let entries = |expr: &Expr| at.value(expr).and_then(|value| value.entries(1)).ok();
    let sizes = [Expr::from(1), 2.into(), Expr::filled(Number::fraction(1, 2), &Shape::SCALAR)];
    let parameters =
        weights(&dual.split.blocks.iter().fold(dual.problem.objective.clone(), |sum, block| match &block.usage {
            crate::duality::Usage::Weighted(weight) => sum + build::total(weight).pow(2),
            crate::duality::Usage::Epigraph(_) => sum,
        }));
    let all = quantities(dual);
    // Each has its cost: how unusual it is, and how ill it fits.
    let options = |variable: &Expr| {
        let count = variable.shape().count();
        let units = parameters.iter().chain([&count]).flat_map(|unit| [unit.clone(), unit.pow(-1)]);
        let scales: Vec<Expr> = sizes.iter().cloned().chain(units).flat_map(|scale| [scale.clone(), -scale]).collect();
        let mut found = Vec::new();
        for (place, quantity) in
            all.iter().enumerate().filter(|(_, one)| one.shape().sizes() == variable.shape().sizes())
        {
            for (rank, scale) in scales.iter().enumerate() {
                let pair = entries(&(quantity * scale)).zip(entries(variable));
                let error =
                    |(a, b): &(Vec<f64>, Vec<f64>)| a.iter().zip(b).fold(0.0, |most, (a, b)| (a - b).abs().max(most));
                let fits = pair.is_some_and(|pair| error(&pair) <= 1e-3 * norm_inf(&pair.1).max(1e-2));
                if fits || rank < 2 {
                    found.push((usize::from(!fits) * 100 + rank.min(2) * 2 + place.min(20), place, quantity * scale));
                }
            }
        }
        found
    };
    let mut partial: Vec<(usize, Vec<usize>, Reading)> = vec![Default::default()];
    for variable in variables {
        let choices = options(variable);
        let mut longer = Vec::new();
        for (cost, used, reading) in &partial {
            for (extra, place, quantity) in choices.iter().filter(|(_, place, _)| !used.contains(place)) {
                longer.push((
                    cost + extra,
                    [&used[..], &[*place]].concat(),
                    [&reading[..], std::slice::from_ref(quantity)].concat(),
                ));
            }
        }
        longer.sort_by_key(|(cost, ..)| *cost);
        longer.truncate(MOST_READINGS);
        partial = longer;
    }
    partial.into_iter().map(|(.., reading)| reading).collect()
}
