//! Branch and bound for the global optimum of a convex model with some functions of one number that are not convex.
//!
//! A case picks an arc of each such function, and an interval. A convex arc is taken as it is, and a concave one
//! is bounded from below by its chord.

use super::super::study::least;
use crate::calculus::scalar::Arc;
use crate::check::exact::{Affine, Row, float, near};
use crate::check::geometry::{Model, Numeric, Recession, rational};
use crate::prox::Curve;
use crate::solve::Options;
use std::time::{Duration, Instant};

/// The relative accuracy of the optimum.
const ACCURACY: f64 = 1e-7;
const MOST_CASES: usize = 5000;
const PATIENCE: Duration = Duration::from_secs(8);
/// The most points that are tried one by one, where every unknown has only a few values.
const MOST_POINTS: usize = 70_000;
/// A point that nears an unattained infimum of quadratics to the accuracy above has larger entries than this.
const MODEST: f64 = 300.0;

/// The least of the `arcs` at `z` is at most `height`.
pub struct Bent {
    pub z: Affine,
    pub height: Affine,
    pub arcs: Vec<Arc>,
}

pub struct Search<'a> {
    pub model: Model,
    pub bents: Vec<Bent>,
    /// The problem's cost at a point, if it is feasible.
    pub cost: &'a dyn Fn(&[f64]) -> Option<f64>,
    /// The best point so far, with its cost.
    pub best: Option<(Vec<f64>, f64)>,
    /// Whether finitely many points have been tried, of which one must be the best of all.
    pub is_exhaustive: bool,
}

/// For one function, the arc if one has been picked, and an interval.
#[derive(Clone, Copy)]
struct Choice {
    arc: Option<usize>,
    lower: f64,
    upper: f64,
}

/// A point that splits an interval, near `hint` unless that is near an end.
fn cut(lower: f64, upper: f64, hint: f64) -> f64 {
    let (at, room) = match (lower.is_finite(), upper.is_finite()) {
        (true, true) => (hint.clamp(0.8 * lower + 0.2 * upper, 0.2 * lower + 0.8 * upper), upper - lower),
        (true, false) => (hint.max(lower + lower.abs().max(1.0)), 1.0),
        (false, true) => (hint.min(upper - upper.abs().max(1.0)), 1.0),
        (false, false) => (hint, 1.0),
    };
    near(at, 0.01 * room).map_or(at, |at| float(&at))
}

impl Bent {
    fn whole(&self) -> Choice {
        let ends = || self.arcs.iter().map(|arc| arc.curve.domain());
        let lower = ends().fold(f64::INFINITY, |least, ends| ends.0.min(least));
        let upper = ends().fold(f64::NEG_INFINITY, |most, ends| ends.1.max(most));
        Choice { arc: (self.arcs.len() == 1).then_some(0), lower, upper }
    }

    /// A bound from below on every arc.
    fn floor(&self) -> f64 {
        let of = |Arc { curve, is_concave }: &Arc| {
            let ((lower, upper), (first, last)) =
                (curve.domain(), (curve.jet(0, curve.domain().0), curve.jet(0, curve.domain().1)));
            let end = |at: f64, value: f64, rise: f64| match () {
                _ if at.is_finite() => value,
                _ if rise >= 0.0 => f64::INFINITY,
                _ => f64::NEG_INFINITY,
            };
            if *is_concave {
                end(lower, first.value, -first.slope).min(end(upper, last.value, last.slope))
            } else {
                -curve.conjugate(0.0)
            }
        };
        self.arcs.iter().map(of).fold(f64::INFINITY, f64::min)
    }

    fn relax(&self, Choice { arc, lower, upper }: Choice, model: &mut Model) -> Option<()> {
        model.bound(&Curve::interval(lower, upper), &self.z, &Affine::default())?;
        let (at, value, slope) = match arc.map(|arc| &self.arcs[arc]) {
            None => (0.0, self.floor(), 0.0),
            Some(Arc { curve, is_concave: false }) => return model.bound(curve, &self.z, &self.height),
            Some(Arc { curve, .. }) => match (curve.value(lower), curve.value(upper)) {
                (first, _) if lower == upper => (lower, first, 0.0),
                (first, _) if upper.is_infinite() => (lower, first, curve.jet(0, upper).slope),
                (_, last) if lower.is_infinite() => (upper, last, curve.jet(0, lower).slope),
                (first, last) => (lower, first, (last - first) / (upper - lower)),
            },
        };
        if (at + value + slope).is_finite() {
            let line =
                &(self.z.clone() - &Affine::number(rational(at))) * &rational(slope) + &Affine::number(rational(value));
            model.rows.push(Row::order(&line, &self.height));
        }
        Some(())
    }

    /// How far the height is under the function at `x`.
    fn shortfall(&self, choice: Choice, x: &[f64]) -> f64 {
        let (z, height) = (self.z.near(x).max(choice.lower).min(choice.upper), self.height.near(x));
        let arcs = choice.arc.map_or(&self.arcs[..], |arc| &self.arcs[arc..=arc]);
        let value = arcs.iter().map(|arc| arc.curve.value(z)).fold(f64::INFINITY, f64::min);
        if self.is_final(choice) { 0.0 } else { (value - height) / height.abs().max(1.0) }
    }

    fn is_final(&self, choice: Choice) -> bool {
        choice.arc.is_some_and(|arc| !self.arcs[arc].is_concave)
    }

    fn branches(&self, choice: Choice, hint: f64) -> Vec<Choice> {
        let Choice { arc, lower, upper } = choice;
        if arc.is_some() {
            let at = cut(lower, upper, hint);
            return vec![Choice { upper: at, ..choice }, Choice { lower: at, ..choice }];
        }
        let pick = |(place, arc): (usize, &Arc)| Choice {
            arc: Some(place),
            lower: arc.curve.domain().0.max(lower),
            upper: arc.curve.domain().1.min(upper),
        };
        self.arcs.iter().enumerate().map(pick).filter(|choice| choice.lower <= choice.upper).collect()
    }
}

impl Search<'_> {
    fn relaxed(&self, case: &[Choice]) -> Option<Model> {
        let mut model = self.model.clone();
        self.bents.iter().zip(case).try_for_each(|(bent, choice)| bent.relax(*choice, &mut model))?;
        Some(model)
    }

    pub fn offer(&mut self, x: Vec<f64>, cost: Option<f64>) {
        if let Some(cost) = cost.or_else(|| (self.cost)(&x)).filter(|cost| *cost < self.ceiling()) {
            self.best = Some((x, cost));
        }
    }

    /// The cost of the best point.
    pub fn ceiling(&self) -> f64 {
        self.best.as_ref().map_or(f64::INFINITY, |(_, cost)| *cost)
    }

    /// Whether no point of cost `bound` or more could be much better than the best.
    fn is_beaten(&self, bound: f64) -> bool {
        bound >= self.ceiling() || (bound.is_finite() && self.ceiling() - bound <= ACCURACY * bound.abs().max(1e-2))
    }

    /// Tries every point, if each of the first `unknowns` has only a few values.
    fn enumerate(&mut self, unknowns: usize) -> Option<()> {
        let values = |index: usize| {
            let points = |bent: &Bent| -> Option<Vec<f64>> {
                bent.arcs
                    .iter()
                    .map(|arc| Some(arc.curve.domain()).filter(|ends| ends.0 == ends.1).map(|ends| ends.0))
                    .collect()
            };
            self.bents.iter().filter(|bent| bent.z == Affine::unknown(index)).find_map(points)
        };
        let values: Vec<Vec<f64>> = (0..unknowns).map(values).collect::<Option<_>>()?;
        let count = values
            .iter()
            .try_fold(1, |count: usize, own| count.checked_mul(own.len()).filter(|n| *n <= MOST_POINTS))?;
        for mut number in 0..count {
            let digit = |own: &Vec<f64>| {
                let value = own[number % own.len()];
                number /= own.len();
                value
            };
            self.offer(values.iter().map(digit).collect(), None);
        }
        Some(())
    }

    /// The widest case, with the intervals of concave arcs drawn in to what the convex part allows.
    fn root(&self, options: &Options) -> Option<Vec<Choice>> {
        let mut case: Vec<Choice> = self.bents.iter().map(Bent::whole).collect();
        let mut model = self.relaxed(&case)?;
        for (bent, choice) in
            self.bents.iter().zip(&mut case).filter(|(bent, _)| bent.arcs.iter().any(|arc| arc.is_concave))
        {
            let mut reach = |side: f64| {
                model.cost = &bent.z * &rational(-side);
                model.sets.retain(|set| !set.is_term);
                match least(&model, options) {
                    (Numeric::Point { value, .. }, Some(_)) => -value,
                    (Numeric::Point { value, is_accurate: true, .. }, None) => (-value * 1024.0 + 1.0).ceil() / 1024.0,
                    _ => f64::INFINITY,
                }
            };
            (choice.lower, choice.upper) = (choice.lower.max(-reach(-1.0)), choice.upper.min(reach(1.0)));
        }
        Some(case)
    }

    /// Whether no sequence of better and better points can run off to infinity.
    pub fn is_attained(&self, unknowns: usize, options: &Options) -> bool {
        let Some(case) = self.root(options).filter(|_| !self.is_exhaustive) else { return self.is_exhaustive };
        let is_modest = self.best.as_ref().is_some_and(|(x, _)| x.iter().all(|entry| entry.abs() < MODEST));
        // An arc that reaches infinity must rise there, or be a line or a parabola.
        let is_tame = |arc: &Arc, end: f64| match &arc.curve {
            _ if end.is_finite() || arc.curve.piece_at(end).is_none() => true,
            Curve::Quadratic(_) => !arc.is_concave || is_modest,
            curve => curve.value(end) == f64::INFINITY,
        };
        let is_closed = |(bent, choice): (&Bent, &Choice)| {
            bent.arcs.iter().all(|arc| is_tame(arc, choice.lower) && is_tame(arc, choice.upper))
        };
        let is_compact =
            || self.relaxed(&case).is_some_and(|model| matches!(model.recession(options), Recession::Harmless));
        let is_bounded = |model: Model| {
            let reach = |cost: Affine| least(&Model { cost, ..model.clone() }, options).0;
            let mut sides = (0..unknowns).flat_map(|index| [Affine::unknown(index), -&Affine::unknown(index)]);
            sides
                .all(|side| matches!(reach(side), Numeric::Point { value, is_accurate: true, .. } if value.abs() < 1e6))
        };
        (self.bents.iter().zip(&case).all(is_closed) && (self.model.is_quadratic_program() || is_compact()))
            || self.relaxed(&case).is_some_and(|model| is_bounded(model.below(&rational(self.ceiling().ceil() + 1.0))))
    }

    /// Improves the best point, and gives a bound from below on every point's cost, which is at least `floor`.
    pub fn run(&mut self, unknowns: usize, floor: f64, options: &Options) -> f64 {
        self.is_exhaustive |= self.bents.iter().any(|bent| bent.arcs.is_empty()) || self.enumerate(unknowns).is_some();
        if self.is_exhaustive {
            return self.ceiling();
        }
        let Some(root) = self.root(options).filter(|_| !self.is_beaten(floor)) else { return floor };
        let (mut open, started) = (vec![(floor, root)], Instant::now());
        for _ in 0..MOST_CASES {
            // Of equal bounds the oldest goes first, so that no branch is followed for ever.
            let Some(place) = (0..open.len()).min_by(|a, b| open[*a].0.total_cmp(&open[*b].0)) else { break };
            if self.is_beaten(open[place].0) || started.elapsed() > PATIENCE {
                break;
            }
            let (bound, case) = open.remove(place);
            match self.split(bound, &case, options) {
                Some(children) => open.extend(children),
                None => return bound,
            }
        }
        open.iter().fold(self.ceiling(), |least, (bound, _)| bound.min(least))
    }

    /// The cases that a case falls into, each with a bound. `None` if its relaxation could not be solved.
    fn split(&mut self, bound: f64, case: &[Choice], options: &Options) -> Option<Vec<(f64, Vec<Choice>)>> {
        let (bound, place, hint) = match least(&self.relaxed(case)?, options).0 {
            Numeric::Infeasible => return Some(Vec::new()),
            Numeric::Point { x, value, is_accurate: true } => {
                let shortfalls = self.bents.iter().zip(case).map(|(bent, choice)| bent.shortfall(*choice, &x));
                let worst =
                    shortfalls.enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).filter(|worst| worst.1 > 0.01 * ACCURACY);
                let hint = worst.map(|(place, _)| (place, self.bents[place].z.near(&x)));
                self.offer(x, hint.is_none().then_some(value));
                let Some((place, hint)) = hint else { return Some(Vec::new()) };
                (value.max(bound), place, hint)
            }
            failure => {
                let width = |place: &usize| {
                    if case[*place].arc.is_none() { f64::NAN } else { case[*place].upper - case[*place].lower }
                };
                let places = (0..case.len()).filter(|place| !self.bents[*place].is_final(case[*place]));
                let Some(place) = places.max_by(|a, b| width(a).total_cmp(&width(b))) else {
                    matches!(failure, Numeric::Unbounded).then_some(())?;
                    self.offer(Vec::new(), Some(f64::NEG_INFINITY));
                    return Some(Vec::new());
                };
                let Choice { arc, lower, upper } = case[place];
                (arc.is_none() || lower.abs().min(upper.abs()) < 1e9 || (lower + upper).is_nan()).then_some(())?;
                (bound, place, Some(lower.midpoint(upper)).filter(|middle| middle.is_finite()).unwrap_or(0.0))
            }
        };
        let with = |choice: Choice| (bound, [&case[..place], &[choice], &case[place + 1..]].concat());
        Some(self.bents[place].branches(case[place], hint).into_iter().map(with).collect())
    }
}
