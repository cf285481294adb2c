//! Conjugate gradients on the rows that are off their kinks.
//!
//! Once those rows are known, what is left is one linear system. The sweeps that it needs grow with its condition
//! number, and these steps only with the square root of that.

use super::ascent::{Ascent, Row};
use super::rows::Rows;
use crate::linalg::{Lanes, vector};
use crate::solve::structured::model::Span;

/// The fewest steps in one go.
const FEWEST_STEPS: usize = 30;

/// When to leave the sweeps for conjugate gradients, and for how long.
pub struct Schedule {
    period: usize,
    steps: usize,
    /// The sweeps of this period so far, and the gain of one a few before its end.
    sweeps: usize,
    earlier_gain: f64,
}

impl Default for Schedule {
    fn default() -> Self {
        Self { period: 12, steps: FEWEST_STEPS, sweeps: 0, earlier_gain: 0.0 }
    }
}

impl Schedule {
    /// Counts a sweep, and says whether it ends a period in which the gains fell slowly.
    fn is_due(&mut self, gain: f64) -> bool {
        self.sweeps = (self.sweeps + 1) % self.period;
        if self.sweeps == self.period - 6 {
            self.earlier_gain = gain;
        }
        self.sweeps == 0 && gain > 0.4 * self.earlier_gain
    }
}

struct Face<'a> {
    rows: Vec<usize>,
    spans: Vec<&'a Span>,
    lanes: Lanes<'a>,
}

impl Ascent<'_> {
    /// Follows a sweep that made this `gain` and left the `active` rows. Returns the work.
    pub(super) fn accelerate(&mut self, active: &[usize], gain: f64) -> usize {
        if self.pull.is_some() || !self.schedule.is_due(gain) {
            return 0;
        }
        let Some(face) = self.face(active) else { return 0 };
        let t: Vec<f64> =
            face.rows.iter().zip(face.lanes.iter()).map(|(&row, &lane)| self.samples.dot(row, lane, &self.x)).collect();
        let slopes = face.rows.iter().zip(&face.spans).map(|(&row, span)| span.slope_at(self.rows[row].dual));
        let ascent: Vec<f64> = t.iter().zip(slopes).map(|(t, slope)| t - slope).collect();
        let (step, count) = self.conjugate_gradients(&face, ascent.clone());
        let found = [1.0, 0.3]
            .into_iter()
            .find_map(|length| self.try_step(&face, &ascent, &step, length).map(|own| (length, own)));
        let work = (count + 2) * (face.lanes.work() + 10 * face.rows.len() + self.x.len());
        let rows = face.rows;
        match found {
            Some((1.0, _)) => {
                self.schedule = Schedule { steps: (2 * self.schedule.steps).min(300), ..Schedule::default() }
            }
            Some(_) => {}
            None => (self.schedule.period, self.schedule.steps) = (2 * self.schedule.period, FEWEST_STEPS),
        }
        if let Some((_, (duals, fall))) = found {
            rows.iter().zip(duals).for_each(|(&row, dual)| self.rows[row].dual = dual);
            vector::add_scaled(&mut self.x, -1.0, &fall);
        }
        work
    }

    /// `None` unless the face has nearly settled, and its rows can be independent.
    fn face(&self, active: &[usize]) -> Option<Face<'_>> {
        let Rows::Piecewise { conjugates, .. } = &self.losses else { return None };
        let mut sorted = active.to_vec();
        sorted.sort_unstable();
        let span = |row: usize| Some((row, conjugates.of(self.rows[row].kind).around(self.rows[row].dual)?));
        let (rows, spans): (Vec<usize>, Vec<&Span>) = sorted.into_iter().filter_map(span).unzip();
        let flat = spans.iter().filter(|span| span.curvature == 0.0).count();
        (10 * rows.len() > 9 * active.len() && flat < self.x.len()).then(|| Face {
            lanes: self.lanes.select(&rows),
            rows,
            spans,
        })
    }

    /// How far `x` falls when the face's duals rise by `step`, and the energy `step'*A*fall` of that.
    fn fall(&self, face: &Face<'_>, step: &[f64]) -> (Vec<f64>, f64) {
        let mut push = vec![0.0; self.x.len()];
        face.lanes.add_product(step, &mut push[self.samples.variables.clone()]);
        for (variable, column) in &self.samples.sides {
            push[*variable] = face.rows.iter().zip(step).map(|(&row, step)| column[row] * step).sum();
        }
        let fall: Vec<f64> = push.iter().zip(&self.compliance).map(|(push, compliance)| push * compliance).collect();
        let energy = vector::dot(&push, &fall);
        (fall, energy)
    }

    /// The step that would balance the `residual`, and the count of iterations.
    fn conjugate_gradients(&self, face: &Face<'_>, mut residual: Vec<f64>) -> (Vec<f64>, usize) {
        let inverse = |(&row, span): (&usize, &&Span)| 1.0 / (self.rows[row].give + span.curvature);
        let inverses: Vec<f64> = face.rows.iter().zip(&face.spans).map(inverse).collect();
        let (mut step, mut direction) = (vec![0.0; residual.len()], vec![0.0; residual.len()]);
        let (first, mut last) = (vector::weighted_square(&residual, &inverses), f64::INFINITY);
        for count in 0..self.schedule.steps {
            let size = vector::weighted_square(&residual, &inverses);
            if size <= 1e-6 * first || size > 1e8 * first {
                return (step, count);
            }
            direction.iter_mut().for_each(|own| *own *= size / last);
            vector::add_scaled_products(&mut direction, 1.0, &inverses, &residual);
            let fall = self.fall(face, &direction).0;
            let mut image: Vec<f64> =
                face.spans.iter().zip(&direction).map(|(span, own)| span.curvature * own).collect();
            face.lanes.add_transposed_product(&fall[self.samples.variables.clone()], &mut image);
            for (variable, column) in &self.samples.sides {
                image.iter_mut().zip(&face.rows).for_each(|(image, &row)| *image += column[row] * fall[*variable]);
            }
            let length = size / vector::dot(&direction, &image);
            if !length.is_finite() {
                return (step, count);
            }
            vector::add_scaled(&mut step, length, &direction);
            vector::add_scaled(&mut residual, -length, &image);
            last = size;
        }
        (step, self.schedule.steps)
    }

    /// The duals after a step that stops at kinks, with the fall of `x`, if the dual objective rises.
    fn try_step(&self, face: &Face<'_>, ascent: &[f64], step: &[f64], length: f64) -> Option<(Vec<f64>, Vec<f64>)> {
        let old = || face.rows.iter().map(|&row| &self.rows[row]).map(|Row { dual, .. }| *dual);
        let duals: Vec<f64> =
            old().zip(step).zip(&face.spans).map(|((old, step), span)| span.clamp(old + length * step)).collect();
        let taken: Vec<f64> = duals.iter().zip(old()).map(|(new, old)| new - old).collect();
        let (fall, energy) = self.fall(face, &taken);
        let bend: f64 = face.spans.iter().zip(&taken).map(|(span, taken)| span.curvature * taken * taken).sum();
        (2.0 * vector::dot(ascent, &taken) > energy + bend).then_some((duals, fall))
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Ascent, Samples};
    use crate::prox::Curve;
    use crate::solve::structured::model::Model;
    use crate::solve::structured::tests::fixtures::{data, penalty, program, regression};

    #[test]
    fn steps_on_the_face_alone_solve_a_ridge() {
        let (data, rows) = (data(60, 300, 0.1), Vec::from_iter(0..60));
        let program =
            program(vec![regression(Curve::square(1.0), &data, false), penalty(Curve::square(1.0), 0.1, 300)]);
        let model = Model::read(&program, false).unwrap();
        let samples = Samples::new(&model.design, &[]);
        let mut at = Ascent::new(&model, &samples, None);
        let before = at.estimate().0.gap;
        // Gains that never fall make the steps due once in each period.
        (0..36).for_each(|_| _ = at.accelerate(&rows, 1.0));
        assert!(at.estimate().0.gap.abs() < 1e-12 * before);
    }
}
