//! The coefficients along a path, and how many of them are not zero.

use super::{Axis, Figure, Mark, Panel, Series};
use crate::expr::Expr;
use crate::model::Problem;
use crate::render::method::entry_names;
use crate::solve::path::Step;

/// The most coefficients that get a colour and a name, and the most that are drawn at all.
const MOST_NAMED: usize = 12;
const MOST_DRAWN: usize = 300;

/// The names of the columns of the one table that has a column for each entry of `variable`.
fn column_names<'a>(problem: &'a Problem, variable: &Expr) -> Option<&'a [String]> {
    let fits = |names: &&Vec<String>| !variable.shape().is_matrix() && Some(names.len()) == variable.shape().len();
    let tables: Vec<&Vec<String>> = problem.scope.data.iter().map(|file| &file.columns).filter(fits).collect();
    tables.first().filter(|first| tables.iter().all(|other| other == *first)).map(|names| &names[..])
}

/// Draws the problem's largest variable, or all of them if they are scalars.
pub fn path(problem: &Problem, parameter: &Expr, steps: &[Step], is_linear: bool) -> Figure {
    let largest = problem.variables.iter().rev().max_by_key(|variable| variable.shape().len().unwrap_or(usize::MAX));
    let shown = largest.filter(|variable| !variable.is_scalar()).map_or(&problem.variables[..], std::slice::from_ref);
    let entries = |step: &Step| -> Vec<f64> {
        let values = step.solution.variables.iter().filter(|(variable, _)| shown.contains(variable));
        values.filter_map(|(_, value)| value.shown().ok()).flat_map(|dense| dense.as_slice().to_vec()).collect()
    };
    let table: Vec<(f64, Vec<f64>)> = steps.iter().map(|step| (step.parameter, entries(step))).collect();
    let at = |entries: &[f64], entry: usize| entries.get(entry).copied().unwrap_or(f64::NAN);
    let sizes = (0..table.iter().map(|row| row.1.len()).max().unwrap_or(0))
        .map(|entry| (entry, table.iter().map(|row| at(&row.1, entry).abs()).fold(0.0, f64::max)));
    let mut order: Vec<(usize, f64)> = sizes.collect();
    let count = order.len();
    if count > MOST_NAMED {
        order.retain(|(_, size)| *size > 0.0);
        order.sort_by(|a, b| b.1.total_cmp(&a.1));
    }
    let columns = shown.first().and_then(|variable| column_names(problem, variable)).filter(|_| shown.len() == 1);
    let name = |entry: usize| {
        let own = columns.map_or_else(|| entry_names(shown).nth(entry), |names| names.get(entry).cloned());
        own.unwrap_or_else(|| format!("row {}", entry + 1))
    };
    let line = if steps.len() == 1 { Mark::Dots } else { Mark::Line };
    let coefficient = |(rank, &(entry, _)): (usize, &(usize, f64))| {
        let points = table.iter().map(|(parameter, entries)| (*parameter, at(entries, entry)));
        match rank < MOST_NAMED {
            true => Series::new(name(entry), line, Some(rank), points),
            false => Series::new("", Mark::Hair, None, points),
        }
    };
    let mut series: Vec<Series> = order.iter().take(MOST_DRAWN).enumerate().map(coefficient).collect();
    let named = series.len().min(MOST_NAMED);
    series.rotate_left(named);
    let across = Axis { is_log: !is_linear && steps.iter().all(|step| step.parameter > 0.0), ..Axis::named(parameter) };
    let title = match order.len() {
        drawn if drawn <= MOST_NAMED => "Coefficients".into(),
        drawn if drawn <= MOST_DRAWN => format!("Coefficients, with the {MOST_NAMED} largest named"),
        _ => format!("The {MOST_DRAWN} largest coefficients, with {MOST_NAMED} named"),
    };
    let apology = "No value gave a point to draw.";
    let coefficients = Panel { title, across: across.clone(), up: Axis::default(), series, apology };
    let nonzero = table.iter().filter(|row| !row.1.is_empty());
    let nonzero =
        nonzero.map(|(parameter, entries)| (*parameter, entries.iter().filter(|entry| **entry != 0.0).count() as f64));
    let marks = [Mark::Line, Mark::Dots].into_iter().take(if steps.len() <= 40 { 2 } else { 1 });
    let series = marks.map(|mark| Series::new("", mark, Some(0), nonzero.clone())).collect();
    let up = Axis { counts: true, ..Axis::default() };
    Figure { panels: vec![coefficients, Panel { title: format!("Nonzeros, of {count}"), across, up, series, apology }] }
}
