//! A function beside its conjugate, and a prox map. A function of a vector is drawn along one entry.

use super::{Axis, Figure, GAP, Mark, Panel, Series, extent, spaced};
use crate::analysis::{self, Derived, Prox};
use crate::expr::{Expr, Value};
use crate::model::Formula;
use crate::render::numbers::rounded;
use crate::solve::evaluator;
use crate::syntax::Diagnostic;

/// How many pieces a curve is drawn in: for a formula, and for one that is solved numerically at each point.
const PIECES: [usize; 2] = [480, 60];
/// How far from zero a picture reaches, unless the function's features call for more or less.
const REACH: f64 = 3.0;

/// The line through a point along the variable's first entry.
struct Section {
    through: Vec<f64>,
    sizes: (usize, usize),
}

impl Section {
    fn new(variable: &Expr, at: Option<&Value>) -> Self {
        let sizes = at.map(Value::shape).or(variable.shape().sizes()).unwrap_or((1, 1));
        Section { through: at.and_then(|at| at.entries(1).ok()).unwrap_or_else(|| vec![0.0; sizes.0 * sizes.1]), sizes }
    }

    fn at(&self, first: f64) -> Value {
        let entries = [first].into_iter().chain(self.through.iter().skip(1).copied());
        Value::from_entries(self.sizes.0, self.sizes.1, entries.collect())
    }

    fn axis(&self, variable: &Expr, is_given: bool) -> Axis {
        let rest = if is_given { "as given" } else { "at 0" };
        Axis::named(match self.through.len() {
            1 => variable.to_string(),
            _ => format!("the first entry of {variable}, with the rest {rest}"),
        })
    }
}

type Curve<'a> = dyn Fn(f64) -> f64 + 'a;

fn first_entry(value: Result<Value, Diagnostic>) -> f64 {
    value.ok().and_then(|value| value.entries(1).ok()?.first().copied()).unwrap_or(f64::NAN)
}

/// Narrows an interval, keeping the half that `is_in_first` picks.
fn bisect(mut ends: (f64, f64), is_in_first: impl Fn(f64, f64, f64) -> bool) -> (f64, f64) {
    for _ in 0..24 {
        let middle = ends.0.midpoint(ends.1);
        ends = if is_in_first(ends.0, middle, ends.1) { (ends.0, middle) } else { (middle, ends.1) };
    }
    ends
}

/// A curve's points, right up to the ends of its domain, with a break at each jump.
fn traced(curve: &Curve<'_>, range: (f64, f64), pieces: usize) -> Vec<(f64, f64)> {
    // A domain of one point, or a lone value, is most often at a round number.
    let round = (-20..=20).map(|halves| f64::from(halves) / 2.0).filter(|x| range.0 < *x && *x < range.1);
    let mut places: Vec<f64> = spaced(range, pieces).chain(round).collect();
    places.sort_by(f64::total_cmp);
    places.dedup();
    let samples: Vec<(f64, f64)> = places.into_iter().map(|x| (x, curve(x))).collect();
    let mut rises: Vec<f64> = samples.windows(2).map(|pair| (pair[1].1 - pair[0].1).abs()).collect();
    rises.iter_mut().filter(|rise| !rise.is_finite()).for_each(|rise| *rise = 0.0);
    let tall = extent(samples.iter().map(|point| point.1)).map_or(0.0, |(low, high)| high - low);
    let mut points = vec![samples[0]];
    for (index, pair) in samples.windows(2).enumerate() {
        let ((a, left), (b, right)) = (pair[0], pair[1]);
        let nearby = [index.wrapping_sub(2), index + 2].map(|other| rises.get(other).copied().unwrap_or(0.0));
        if left.is_finite() != right.is_finite() {
            let (a, b) = bisect((a, b), |_, middle, _| curve(middle).is_finite() != left.is_finite());
            points.extend([(a, curve(a)), (b, curve(b))]);
        } else if rises[index] > 3.0 * nearby[0].max(nearby[1]) + 1e-3 * tall {
            let (a, b) =
                bisect((a, b), |a, middle, b| (curve(middle) - curve(a)).abs() > (curve(b) - curve(middle)).abs());
            let is_jump = (curve(b) - curve(a)).abs() > 0.3 * rises[index];
            points.extend([(a, curve(a))].into_iter().chain(is_jump.then_some(GAP)).chain([(b, curve(b))]));
        }
        points.push(pair[1]);
    }
    points
}

/// The line, and a dot wherever a finite stretch of it is too short to see.
fn drawn(name: &str, colour: usize, points: Vec<(f64, f64)>, (low, high): (f64, f64)) -> [Series; 2] {
    let stretches = points.split(|point| !point.1.is_finite()).filter(|stretch| !stretch.is_empty());
    let dots = stretches.filter(|stretch| stretch[stretch.len() - 1].0 - stretch[0].0 < 1e-6 * (high - low));
    let dots = Series::new("", Mark::Dots, Some(colour), dots.map(|stretch| stretch[0]));
    [Series::new(name, Mark::Line, Some(colour), points), dots]
}

/// A range that holds `wanted`, the ends of the domain, and the least value, as far as they can be found.
fn range_of(curve: &Curve<'_>, wanted: f64) -> (f64, f64) {
    let sizes = (-6..=12).map(|power| 2f64.powi(power));
    let probes: Vec<f64> = sizes.clone().rev().map(|size| -size).chain([0.0]).chain(sizes).collect();
    let values: Vec<f64> = probes.iter().map(|x| curve(*x)).collect();
    let mut features = Vec::new();
    for (x, value) in probes.windows(3).zip(values.windows(3)) {
        // A function that overflows has not left its domain.
        let is_edge = value[1].abs() < 1e30 && !(value[0].is_finite() && value[2].is_finite());
        let is_least = value[1] < value[0] && value[1] < value[2];
        features.extend((is_edge || is_least).then_some([x[0], x[1], x[2]]).into_iter().flatten());
    }
    let (low, high) = extent(features.into_iter().chain([0.0])).unwrap_or_default();
    // A feature at zero says nothing of the scale.
    let reach = if low.abs().max(high) > 0.04 { low.abs().max(high).min(REACH) } else { REACH };
    let (low, high) = (low.min(1.5 * wanted), high.max(1.5 * wanted));
    (low.min(-reach.max(0.25 * high)), high.max(reach.max(-0.25 * low)))
}

/// A range of heights in which a steep end does not flatten the rest.
fn heights(points: &[(f64, f64)], wanted: &[f64]) -> Axis {
    let mut values: Vec<f64> = points.iter().map(|point| point.1).filter(|value| value.is_finite()).collect();
    values.sort_by(f64::total_cmp);
    let Some(&greatest) = values.last() else { return Axis::default() };
    let (low, high) = (values[values.len() / 10], values[values.len() * 7 / 10]);
    let room = if high > low { 3.0 * (high - low) } else { f64::INFINITY };
    let ends = [values[0].max(low - room), greatest.min(high + room)];
    let (low, high) = extent(ends.into_iter().chain(wanted.iter().copied())).unwrap_or_default();
    let margin = if high - low > 1e-9 * high.abs() { 0.1 * (high - low) } else { high.abs().max(1.0) };
    Axis::default().between((low - margin, high + margin))
}

/// The biconjugate at `x` from samples of the conjugate, unless the best slope may lie beyond them.
fn highest_line(conjugate: &[(f64, f64)], x: f64) -> f64 {
    let heights = conjugate.iter().map(|(slope, depth)| slope * x - depth).enumerate().filter(|one| one.1.is_finite());
    let best = heights.max_by(|a, b| a.1.total_cmp(&b.1));
    best.filter(|(place, _)| (1..conjugate.len() - 1).contains(place)).map_or(f64::NAN, |best| best.1)
}

/// `f` with the supporting line whose slope is the point `at`, then `f*`. The biconjugate shows where it differs.
///
/// # Errors
/// If a parameter has no value.
pub fn conjugate(formula: &Formula, at: Option<&Value>) -> Result<Figure, Diagnostic> {
    let (once, twice) = (analysis::conjugate(formula)?, analysis::envelope(formula)?);
    let (dual, primal) = (Section::new(&formula.variable, at), Section::new(&formula.variable, None));
    let primal =
        Section { through: vec![0.0; dual.through.len()], sizes: if at.is_some() { dual.sizes } else { primal.sizes } };
    analysis::value(formula, &primal.at(0.7))?;
    let pieces = |derived: &Derived| PIECES[usize::from(!derived.formula.is_closed_form())];
    let f = |x: f64| first_entry(analysis::value(formula, &primal.at(x)));
    let star = |y: f64| first_entry(once.at(&dual.at(y)));
    let given = at.map(|_| dual.through[0]);
    let slopes = range_of(&star, given.unwrap_or(0.0));
    let of_star = traced(&star, slopes, pieces(&once));
    let finite: Vec<f64> = of_star.iter().filter(|point| point.1.is_finite()).map(|point| point.0).collect();
    let plain =
        [1.0, -1.0, 0.5].into_iter().find(|slope| star(1.1 * slope).is_finite() && star(0.9 * slope).is_finite());
    let slope = given.or(plain).or(finite.get(finite.len() * 2 / 3).copied()).unwrap_or(0.0);
    let (x, y, depth) = (&formula.variable, &once.variable, star(slope));
    // The line touches `f` at the slope of `f*`.
    let touch = Some((star(slope + 1e-4) - star(slope - 1e-4)) / 2e-4).filter(|touch| touch.is_finite());
    let across = range_of(&f, touch.filter(|touch| touch.abs() > 1e-3).unwrap_or(0.0));
    let of_f = traced(&f, across, PIECES[0]);

    let mut left = Vec::from(drawn(&format!("f({x})"), 0, of_f.clone(), across));
    let (of_twice, noise) = match twice.formula.is_closed_form() {
        true => (traced(&|x| first_entry(twice.at(&primal.at(x))), across, PIECES[0]), 1e-6),
        false => (spaced(across, PIECES[0]).map(|x| (x, highest_line(&of_star, x))).collect(), 0.02),
    };
    let tall = extent(of_f.iter().map(|point| point.1).chain([-depth])).map_or(0.0, |(low, high)| high - low);
    let differs = |&&(x, value): &&(f64, f64)| value.is_finite() && f(x) - value > noise * tall.min(1.0 + value.abs());
    let is_apart = twice.formula != formula.body && of_twice.iter().filter(differs).count() > 2;
    let mut right = Vec::from(drawn(&format!("f*({y})"), 0, of_star.clone(), slopes));
    if depth.is_finite() {
        let line = [across.0, across.1].map(|x| (x, slope * x - depth));
        left.push(Series::new(format!("supporting line of slope {}", rounded(slope, 3)), Mark::Line, Some(1), line));
        left.push(Series::new(format!("-f*({})", rounded(slope, 3)), Mark::Dots, Some(1), [(0.0, -depth)]));
        right.push(Series::new(
            format!("f*({}) = {}", rounded(slope, 3), rounded(depth, 4)),
            Mark::Dots,
            Some(1),
            [(slope, depth)],
        ));
    }
    left.extend(is_apart.then(|| Series::new(format!("f**({x})"), Mark::Dashes, Some(2), of_twice)));
    let panel = |title, across, up, series| Panel {
        title,
        across,
        up,
        series,
        apology: "It is infinite at every point that was tried.",
    };
    let panels = vec![
        panel(
            format!("f({x}) = {}", formula.body),
            primal.axis(x, false).between(across),
            heights(&of_f, &[-depth]),
            left,
        ),
        panel(
            format!("f*({y}) = {}", once.formula),
            dual.axis(y, at.is_some()).between(slopes),
            heights(&of_star, &[depth]),
            right,
        ),
    ];
    Ok(Figure { panels })
}

/// The map beside the identity. Its step must have a value.
///
/// # Errors
/// If a parameter has no value.
pub fn prox(formula: &Formula, prox: &Prox, at: Option<&Value>) -> Result<Figure, Diagnostic> {
    let (x, section) = (&formula.variable, Section::new(&formula.variable, at));
    prox.map.at(&section.at(0.7))?;
    let map = |x: f64| first_entry(prox.map.at(&section.at(x)));
    // The picture reaches past the last bend, if the map is straight from there on.
    let is_straight = |x: f64| (map(x) - 2.0 * map(2.0 * x) + map(3.0 * x)).abs() < 1e-13 * x.abs();
    let sizes = (-5..=12).rev().map(|power| 2f64.powi(power));
    let straight = sizes.take_while(|size| is_straight(*size) && is_straight(-size)).last();
    let reach = straight.filter(|size| (0.05..2000.0).contains(size)).map_or(REACH, |size| size * REACH * 0.75);
    let reach = reach.max(1.25 * section.through[0].abs());
    let pieces = PIECES[usize::from(!prox.map.formula.is_closed_form())];
    let step = rounded(evaluator().scalar(&prox.step).unwrap_or(f64::NAN), 4);
    let mut series = vec![Series::new(x, Mark::Dashes, None, [(-reach, -reach), (reach, reach)])];
    series.extend(drawn(
        &format!("prox({x}), with step {step}"),
        0,
        traced(&map, (-reach, reach), pieces),
        (-reach, reach),
    ));
    series.extend(
        at.map(|_| {
            Series::new("the given point", Mark::Dots, Some(1), [(section.through[0], map(section.through[0]))])
        }),
    );
    let (title, across) =
        (format!("The prox of {}", formula.body), section.axis(x, at.is_some()).between((-reach, reach)));
    Ok(Figure {
        panels: vec![Panel { title, across, up: Axis::default(), series, apology: "The map has no value here." }],
    })
}
