//! The one place that can say "optimal": it evaluates the user's problem and its printed dual, and compares them.

mod conclusion;
mod reason;
mod scale;
mod side;

pub(super) use side::Side;

use super::{Judge, Lowered, Point, Progress, Reading, general};
use crate::duality::Dual;
use crate::expr::{EvalError, Evaluator, Expr, Sense, Value};
use crate::model::Problem;
use std::cell::OnceCell;
use std::rc::Rc;

/// Judges the points that engines offer, and keeps the best of each side.
pub(super) struct Certificate<'a> {
    problem: &'a Problem,
    dual: &'a Rc<Dual>,
    lowered: &'a Lowered,
    parameters: &'a Evaluator<'a>,
    tolerance: f64,
    progress: &'a mut dyn FnMut(Progress),
    natural: OnceCell<Option<general::Sizes>>,
    pub primal_side: Option<Side>,
    pub dual_side: Option<Side>,
    pub point: Option<Point>,
    /// The last failure to evaluate a point.
    error: Option<EvalError>,
    latest: Option<Reading>,
}

impl<'a> Certificate<'a> {
    pub fn new(
        (problem, dual): (&'a Problem, &'a Rc<Dual>),
        lowered: &'a Lowered,
        parameters: &'a Evaluator<'a>,
        tolerance: f64,
        progress: &'a mut dyn FnMut(Progress),
    ) -> Self {
        let (natural, primal_side, dual_side, point, error, latest) = Default::default();
        Self {
            problem,
            dual,
            lowered,
            parameters,
            tolerance,
            progress,
            natural,
            primal_side,
            dual_side,
            point,
            error,
            latest,
        }
    }

    /// 1 for a minimisation, and -1 for a maximisation.
    fn sign(&self) -> f64 {
        if self.problem.sense == Sense::Minimize { 1.0 } else { -1.0 }
    }

    pub fn primal_at(&self, x: &[f64]) -> Result<Side, EvalError> {
        Side::new(self.problem, self.lowered.values(&self.dual.split.variables, x)?, &[], self.parameters)
    }

    /// The variables of the printed dual, each with `measure` of its formula at `point`.
    fn dual_values(
        &self,
        point: &Point,
        measure: fn(&Evaluator<'a>, &Expr) -> Result<Value, EvalError>,
    ) -> Result<Vec<(Expr, Value)>, EvalError> {
        let split = &self.dual.split;
        let mut known = self.lowered.values(&split.variables, &point.x)?;
        for index in 0..split.blocks.len() {
            known.extend(self.lowered.duals(split, index, point)?);
        }
        let evaluator = side::evaluator_at(self.parameters, &known);
        let pairs = self.dual.problem.variables.iter().zip(&self.dual.values);
        pairs
            .map(|(variable, value)| Ok((variable.clone(), measure(&evaluator, &value.broadcast(variable.shape()))?)))
            .collect()
    }

    fn dual_at(&self, point: &Point) -> Result<Side, EvalError> {
        Side::new(&self.dual.problem, self.dual_values(point, Evaluator::value)?, &[], self.parameters)
    }

    fn proves(&self, primal: &Side, dual: &Side) -> bool {
        primal.residual.max(dual.residual).relative <= self.tolerance
            && self.relative_gap(primal, dual) <= self.tolerance
    }

    /// Whether the best points so far prove each other optimal.
    pub fn is_proved(&self) -> bool {
        self.primal_side.as_ref().zip(self.dual_side.as_ref()).is_some_and(|(primal, dual)| self.proves(primal, dual))
    }

    /// Keeps a primal point if it is the best so far, or if it must be `forced` on the solution.
    pub fn keep_primal(&mut self, primal: Side, point: &Point, forced: bool) {
        if forced || self.primal_side.as_ref().is_none_or(|best| primal.improves_on(best, self.tolerance)) {
            (self.primal_side, self.point) = (Some(primal), Some(point.clone()));
        }
    }

    fn weigh(&mut self, point: &Point) -> Result<bool, EvalError> {
        let (mut primal, mut dual) = (self.primal_at(&point.x)?, self.dual_at(point)?);
        if primal.residual.max(dual.residual).relative > self.tolerance
            && self.relative_gap(&primal, &dual) <= self.tolerance
        {
            (primal, dual) = self.beside_natural_sizes(primal, dual, point)?;
        }
        if dual.residual.relative > 1e-3 {
            // At an exact fit the dual point is all rounding, and its true value is zero.
            let zero = self.dual_at(&Point { x: point.x.clone(), y: self.lowered.point(&[])?.y })?;
            dual = if zero.residual.relative == 0.0 && zero.cost.is_finite() { zero } else { dual };
        }
        self.add_doubts(&mut primal, &mut dual, point);
        let proved = self.proves(&primal, &dual);
        primal.doubt += if proved { 0.0 } else { self.rounding_doubt(point) };
        let residuals = (primal.residual.relative, dual.residual.relative);
        self.latest = Some(Reading { primal: primal.cost, dual: -dual.cost, residuals });
        self.keep_primal(primal, point, proved);
        if proved || self.dual_side.as_ref().is_none_or(|best| dual.improves_on(best, self.tolerance)) {
            self.dual_side = Some(dual);
        }
        Ok(proved)
    }
}

impl Judge for Certificate<'_> {
    fn accepts(&mut self, point: &Point) -> bool {
        self.latest = None;
        let is_finite = point.x.iter().chain(point.y.iter().flatten()).all(|entry| entry.is_finite());
        is_finite
            && self.weigh(point).unwrap_or_else(|error| {
                self.error = Some(error);
                false
            })
    }

    fn latest(&self) -> Option<Reading> {
        self.latest
    }

    fn progress(&mut self, iteration: usize, primal: f64, dual: f64) {
        let sign = self.sign();
        (self.progress)(Progress { iteration, primal: sign * primal, dual: sign * dual });
    }
}
