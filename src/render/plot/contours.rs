//! A problem in two numbers: the objective's contours, the feasible set and the solution.

use super::{Axis, Figure, GAP, Mark, Panel, Series, extent, spaced};
use crate::calculus::Conjugate;
use crate::expr::{Constraint, Evaluator, Relation, Value};
use crate::linalg::factor;
use crate::model::Problem;
use crate::render::method::entry_names;
use crate::solve::{Solution, evaluator};
use std::collections::HashMap;

/// The most cells along each side of the grid, and the most entries of data that all its points may read.
const MOST_CELLS: usize = 120;
const MOST_WORK: f64 = 2e8;
/// The most rows of constraints whose boundaries are drawn one by one.
const MOST_BOUNDARIES: usize = 40;
/// The shares of the picture that lie inside each contour.
const SHARES: [f64; 9] = [0.01, 0.04, 0.1, 0.18, 0.28, 0.41, 0.55, 0.7, 0.86];

type Point = (f64, f64);

struct Grid {
    /// By rows, from the bottom.
    points: Vec<Point>,
    side: usize,
}

impl Grid {
    /// Where `values` pass through `level` between two neighbouring points.
    fn crossing(&self, values: &[f64], level: f64, (a, b): (usize, usize)) -> Point {
        let share =
            Some((level - values[a]) / (values[b] - values[a])).filter(|share| share.is_finite()).unwrap_or(0.5);
        let (from, to) = (self.points[a], self.points[b]);
        (from.0 + share * (to.0 - from.0), from.1 + share * (to.1 - from.1))
    }

    /// The lines along which `values` equal `level`, by marching triangles.
    fn contour(&self, values: &[f64], level: f64) -> Vec<Point> {
        let (side, mut links) = (self.side, HashMap::<(usize, usize), Vec<(usize, usize)>>::new());
        for corner in (0..side * (side - 1)).filter(|corner| corner % side + 1 < side) {
            for [a, b, c] in [1, side].map(|step| [corner, corner + step, corner + side + 1]) {
                let mut cut =
                    [(a, b), (b, c), (a, c)].into_iter().filter(|&(a, b)| (values[a] <= level) != (values[b] <= level));
                if let (Some(first), Some(second)) = (cut.next(), cut.next())
                    && [a, b, c].iter().all(|&corner| values[corner].is_finite())
                {
                    links.entry(first).or_default().push(second);
                    links.entry(second).or_default().push(first);
                }
            }
        }
        // Lines with loose ends are followed first, and what is left is loops.
        let mut starts: Vec<_> = links.iter().map(|(edge, others)| (others.len(), *edge)).collect();
        starts.sort_unstable();
        let mut points = Vec::new();
        for (_, mut edge) in starts {
            let before = points.len();
            while let Some(next) = links.get_mut(&edge).and_then(Vec::pop) {
                links.entry(next).or_default().retain(|back| *back != edge);
                points.push(self.crossing(values, level, std::mem::replace(&mut edge, next)));
            }
            points.extend(
                (points.len() > before).then(|| [self.crossing(values, level, edge), GAP]).into_iter().flatten(),
            );
        }
        points
    }

    /// Boxes that cover the points at which `values` are at most zero.
    fn region(&self, values: &[f64]) -> Vec<Point> {
        let (side, mut corners) = (self.side, Vec::new());
        let (bottom, top) = (self.points[0].1, self.points[self.points.len() - 1].1);
        let half = 0.6 * (top - bottom) / (side - 1) as f64;
        let places: Vec<usize> = (0..values.len()).collect();
        let runs = places.chunks(side).flat_map(|row| row.chunk_by(|a, b| (values[*a] <= 0.0) == (values[*b] <= 0.0)));
        for run in runs.filter(|run| values[run[0]] <= 0.0) {
            let (first, last) = (run[0], run[run.len() - 1]);
            let left =
                if first % side == 0 { self.points[first] } else { self.crossing(values, 0.0, (first, first - 1)) };
            let right =
                if last % side + 1 == side { self.points[last] } else { self.crossing(values, 0.0, (last, last + 1)) };
            corners.extend([(left.0, (left.1 + half).min(top)), (right.0, (right.1 - half).max(bottom))]);
        }
        corners
    }
}

fn at(problem: &Problem, (x, y): Point) -> Evaluator<'static> {
    let mut evaluator = evaluator();
    match &problem.variables[..] {
        [only] => {
            let (rows, cols) = only.shape().sizes().unwrap_or((2, 1));
            evaluator.bind(only, Value::from_entries(rows, cols, vec![x, y]));
        }
        both => both.iter().zip([x, y]).for_each(|(variable, entry)| evaluator.bind(variable, Value::Scalar(entry))),
    }
    evaluator
}

/// For each row of a constraint, a number that is at most zero where it holds.
fn excesses(evaluator: &Evaluator<'_>, constraint: &Constraint) -> Option<Vec<f64>> {
    let excess = evaluator.excess(constraint).ok()?.dense().ok()?;
    if constraint.is_semidefinite() {
        Some(vec![*factor::eigen(&excess)?.0.last()?])
    } else {
        Some(excess.as_slice().to_vec())
    }
}

/// `None` unless the variables have two entries in all, and the problem is quick to evaluate.
pub fn landscape(problem: &Problem, solution: &Solution) -> Option<Figure> {
    let [across, up] = <[String; 2]>::try_from(entry_names(&problem.variables).take(3).collect::<Vec<_>>()).ok()?;
    problem.variables.iter().all(|variable| variable.shape().len().is_some()).then_some(())?;
    let Conjugate { finite: objective, domain } = Conjugate::of(&problem.cost());
    let constraints: Vec<Constraint> =
        problem.constraints.iter().map(|one| one.constraint.clone()).chain(domain).collect();
    let mut work = 0;
    for part in constraints.iter().flat_map(|one| [&one.lhs, &one.rhs]).chain([&objective]) {
        part.is_closed_form().then_some(())?;
        part.any(&mut |node| {
            work += 100 + 5 * node.shape().len().unwrap_or(0);
            false
        });
    }
    let cells = Some(((MOST_WORK / work as f64).sqrt() as usize).min(MOST_CELLS)).filter(|cells| *cells >= 12)?;

    let found: Vec<f64> = solution.variables.iter().filter_map(|(_, value)| value.entries(1).ok()).flatten().collect();
    let found = <[f64; 2]>::try_from(found).ok().map(Point::from);
    let (x, y) = found.unwrap_or_default();
    let reach =
        Some(x.abs().max(y.abs())).filter(|reach| *reach > 1e-7).unwrap_or(if found.is_some() { 2.0 } else { 5.0 });
    // Both axes have nearly the same unit on the page, and the origin is in the picture.
    let ranges = [(x, 1.4), (y, 1.0)]
        .map(|(at, stretch)| (0.6 * at - 1.25 * stretch * reach, 0.6 * at + 1.25 * stretch * reach));
    let points = spaced(ranges[1], cells).flat_map(|y| spaced(ranges[0], cells).map(move |x| (x, y))).collect();
    let grid = Grid { points, side: cells + 1 };

    let (mut values, mut worst, mut boundaries) = (Vec::new(), Vec::new(), Vec::<(bool, Vec<f64>)>::new());
    let is_few = constraints.iter().map(|one| one.shape().len().unwrap_or(0)).sum::<usize>() <= MOST_BOUNDARIES;
    for &point in &grid.points {
        let evaluator = at(problem, point);
        let value = evaluator.scalar(&objective).ok()?;
        let (mut most, mut row) = (if value == f64::INFINITY { value } else { f64::MIN }, 0);
        for constraint in &constraints {
            let is_equality = constraint.relation == Relation::Equal;
            for excess in excesses(&evaluator, constraint)? {
                most = if is_equality { most } else { most.max(excess) };
                if (is_few || is_equality) && row < MOST_BOUNDARIES {
                    boundaries.extend((row == boundaries.len()).then(|| (is_equality, Vec::new())));
                    boundaries[row].1.push(excess);
                    row += 1;
                }
            }
        }
        values.push(value);
        worst.push(most);
    }

    let mut series = Vec::new();
    let has_equality = boundaries.iter().any(|boundary| boundary.0);
    if worst.iter().any(|most| *most > 0.0) && worst.iter().any(|most| *most <= 0.0) {
        let name = if has_equality { "the inequalities hold" } else { "feasible set" };
        series.push(Series::new(name, Mark::Shade, Some(2), grid.region(&worst)));
    }
    let mut sorted: Vec<f64> = values.iter().copied().filter(|value| value.is_finite()).collect();
    sorted.sort_by(f64::total_cmp);
    if extent(sorted.iter().copied()).is_some_and(|(low, high)| low < high) {
        let levels = SHARES.map(|share| sorted[(share * sorted.len() as f64) as usize]);
        series.push(Series::new(
            "contours",
            Mark::Hair,
            None,
            levels.into_iter().flat_map(|level| grid.contour(&values, level)),
        ));
    }
    for (is_equality, name, mark, colour) in [(false, "", Mark::Hair, 2), (true, "equality", Mark::Line, 3)] {
        let own = boundaries.iter().filter(|boundary| boundary.0 == is_equality && boundary.1.len() == values.len());
        let points: Vec<Point> = own.flat_map(|boundary| grid.contour(&boundary.1, 0.0)).collect();
        series.extend((!points.is_empty()).then(|| Series::new(name, mark, Some(colour), points)));
    }
    series.push(Series::new("", Mark::Line, Some(2), grid.contour(&worst, 0.0)));
    if let Some(point) = found {
        let level = at(problem, point).scalar(&objective).ok()?;
        series.push(Series::new("", Mark::Line, Some(0), grid.contour(&values, level)));
        let name = if solution.reason.is_none() { "solution, on its contour" } else { "point found" };
        series.push(Series::new(name, Mark::Dots, Some(1), [point]));
    }
    let [across, up] = [(across, ranges[0]), (up, ranges[1])].map(|(name, range)| Axis::named(name).between(range));
    let title = if constraints.is_empty() { "The objective" } else { "The objective and the constraints" }.into();
    Some(Figure { panels: vec![Panel { title, across, up, series, apology: "Nothing here is finite." }] })
}
