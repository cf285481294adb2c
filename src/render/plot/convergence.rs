//! The primal and dual values closing on each other, and the gap between them.

use super::{Axis, Figure, Mark, Panel, Series, extent};
use crate::solve::methods::Record;

/// A relative residual above this is more than rounding, so that the value beside it is no bound.
const ROUNDING: f64 = 1e-9;

fn curve(records: &[Record], value: impl Fn(&Record) -> f64) -> Vec<(f64, f64)> {
    records.iter().map(|record| (record.iteration as f64, value(record))).collect()
}

/// A gap that has closed exactly is drawn at the rounding of the values.
fn gap(record: &Record) -> f64 {
    Some(record.gap()).filter(|gap| *gap != 0.0).unwrap_or(f64::EPSILON * record.primal.abs())
}

fn residual(record: &Record) -> f64 {
    record.residuals.map_or(0.0, |(primal, dual)| primal.max(dual))
}

/// A range for the values in which a few wild early ones do not flatten the rest.
fn window(records: &[&Record]) -> Option<(f64, f64)> {
    let (last, longest) = (records.last()?.primal, records.iter().map(|record| record.iteration).max()?);
    let all = extent(records.iter().flat_map(|record| [record.primal, record.dual]))?;
    let later = || records.iter().filter(|record| record.iteration >= (longest / 50).min(5));
    let sides = [extent(later().map(|record| record.primal)), extent(later().map(|record| record.dual))];
    let reach = sides.map(|side| side.map_or(f64::INFINITY, |(low, high)| (high - last).max(last - low)));
    let reach = 4.0 * reach[0].min(reach[1]).max(0.1 * last.abs());
    let (low, high) = (all.0.max(last - reach), all.1.min(last + reach));
    (reach > 0.0 && low < high && (low, high) != all).then_some((low - 0.03 * (high - low), high + 0.03 * (high - low)))
}

/// The records of one or more runs, each after its method's name.
pub fn convergence(runs: &[(&str, &[Record])]) -> Figure {
    let lengths = extent(runs.iter().filter_map(|run| Some(run.1.last()?.iteration as f64))).unwrap_or_default();
    // Runs of very different lengths fit on one page only on a log scale.
    let is_log = lengths.1 > 2000.0 || lengths.1 > 30.0 * lengths.0.max(1.0);
    let across = Axis { is_log, counts: true, ..Axis::named("iteration") };
    let range = window(&runs.iter().flat_map(|run| run.1).collect::<Vec<_>>());
    let mut values = Panel {
        title: "Primal and dual values".into(),
        across: across.clone(),
        up: Axis { range, ..Axis::default() },
        series: Vec::new(),
        apology: "No iteration had a finite value.",
    };
    let up = Axis { is_log: true, ..Axis::default() };
    let mut gaps = Panel {
        title: "Duality gap".into(),
        across,
        up,
        series: Vec::new(),
        apology: "No iteration had a gap to draw.",
    };
    for (index, (name, records)) in runs.iter().enumerate() {
        let is_alone = runs.len() == 1;
        let mark = if records.len() == 1 { Mark::Dots } else { Mark::Line };
        let (primal, dual) = (curve(records, |record| record.primal), curve(records, |record| record.dual));
        if is_alone {
            values.title = format!("Primal and dual values: {name}");
            values.series.push(Series::new("primal P", mark, Some(0), primal));
            let has_dual = dual.iter().any(|point| point.1.is_finite());
            values.series.extend(has_dual.then(|| Series::new("dual D", mark, Some(1), dual)));
        } else {
            values.title = "Primal (solid) and dual (dashed) values".into();
            values.series.push(Series::new(name, mark, Some(index), primal));
            values.series.push(Series::new("", Mark::Dashes, Some(index), dual));
        }
        let colour = Some(if is_alone { 2 } else { index });
        gaps.series.push(Series::new(if is_alone { "|P - D|" } else { name }, mark, colour, curve(records, gap)));
        if records.iter().skip(1).any(|record| residual(record) > ROUNDING) {
            gaps.title = "Duality gap, and infeasibility (dashed)".into();
            let shown =
                curve(records, |record| Some(residual(record)).filter(|size| *size > 1e-14).unwrap_or(f64::NAN));
            gaps.series.push(Series::new(if is_alone { "relative residual" } else { "" }, Mark::Dashes, colour, shown));
        }
    }
    let has_gap = runs.iter().flat_map(|run| run.1).any(|record| record.gap().is_finite());
    Figure { panels: [values].into_iter().chain(has_gap.then_some(gaps)).collect() }
}
