//! A numerical check of each result against its definition, where the parameters have values.

use crate::calculus::scalar::Minimum;
use crate::calculus::scalar::numeric::Source;
use crate::calculus::scalar::symbolic::Reasoner;
use crate::expr::{Evaluator, Expr, Lambda, Over, Value};
use crate::prox::Piece;

const TOLERANCE: f64 = 1e-6;

/// A point between each two knots, and one beyond each outer knot.
fn samples(knots: &[f64]) -> Vec<f64> {
    let size = knots.iter().fold(0.0f64, |size, knot| size.max(knot.abs()));
    let (Some(first), Some(last)) = (knots.first(), knots.last()) else { return vec![-1.7, 0.6] };
    let between = knots.windows(2).filter(|pair| pair[1] - pair[0] > TOLERANCE * size);
    let beyond = 0.7 * if size > 0.0 { size } else { 1.0 };
    between.map(|pair| 0.57 * pair[0] + 0.43 * pair[1]).chain([first - beyond, last + beyond]).collect()
}

/// What a result is tested with, at one entry.
struct Trial<'a> {
    parameters: Evaluator<'a>,
    /// The finite knots of the result.
    knots: Vec<f64>,
    least: Box<dyn Fn(Piece) -> Minimum>,
}

impl Trial<'_> {
    fn value(&mut self, result: &Expr, variable: &Expr, point: f64) -> f64 {
        self.parameters.bind(variable, Value::Scalar(point));
        self.parameters.scalar(result).unwrap_or(f64::NAN)
    }
}

impl Reasoner<'_> {
    /// The first, middle and last entries. There are none if a parameter has no value.
    fn trials(&self, body: &Expr, knots: &[Expr]) -> Option<Vec<Trial<'static>>> {
        let with_value =
            |(scalar, array): (Expr, Expr)| Some((scalar, Evaluator::new().value(&array).ok()?.entries(1).ok()?));
        let arrays: Vec<(Expr, Vec<f64>)> = self.arrays().into_iter().map(with_value).collect::<Option<_>>()?;
        let count = arrays.iter().map(|(_, entries)| entries.len()).min().unwrap_or(1);
        let mut entries = vec![0, count / 2, count.checked_sub(1)?];
        entries.dedup();
        let trial = |entry: usize| {
            let mut parameters = Evaluator::new();
            arrays.iter().for_each(|(scalar, entries)| parameters.bind(scalar, Value::Scalar(entries[entry])));
            let source = Source::of(&Lambda::new(&self.z, body.clone(), Over::Entries), &parameters).ok()?;
            let segments = source.segments(0).ok()?;
            let mut knots: Vec<f64> = knots.iter().map(|knot| parameters.scalar(knot).ok()).collect::<Option<_>>()?;
            knots.retain(|knot| !knot.is_infinite());
            Some(Trial { parameters, knots, least: Box::new(move |added| segments.minimum(added)) })
        };
        entries.into_iter().map(trial).collect()
    }

    pub(super) fn confirms_conjugate(&self, body: &Expr, result: &Expr, knots: &[Expr], is_even: bool) -> bool {
        self.trials(body, knots).into_iter().flatten().all(|mut trial| {
            let knots = trial.knots.clone();
            let mut points = samples(&knots);
            points.extend(is_even.then(|| -points[0]));
            let is_right = |y: f64| {
                let (found, least) =
                    (trial.value(result, &self.z, y), (trial.least)(Piece { linear: -y, ..Piece::default() }));
                let size = least.points.first().map_or(1e-3, |x| (x * y).abs()) + found.abs().min(least.value.abs());
                found == -least.value || (found + least.value).abs() <= TOLERANCE * size + f64::MIN_POSITIVE
            };
            points.into_iter().all(is_right)
                && knots.iter().all(|knot| trial.value(result, &self.z, *knot) > f64::NEG_INFINITY)
        })
    }

    pub(super) fn confirms_prox(&self, body: &Expr, step: &Expr, result: &Expr, knots: &[Expr]) -> bool {
        self.trials(body, knots).into_iter().flatten().all(|mut trial| {
            let Ok(step) = trial.parameters.scalar(step) else { return true };
            samples(&trial.knots).into_iter().all(|x| {
                let found = trial.value(result, &self.z, x);
                let points = (trial.least)(Piece { square: 0.5 / step, linear: -x / step, constant: 0.0 }).points;
                points.is_empty()
                    || points.iter().any(|point| (found - point).abs() <= TOLERANCE * (x.abs() + point.abs()))
            })
        })
    }
}
