//! The one place that can say "optimal": it evaluates the user's problem and its printed dual, and compares them.

mod reason;
mod side;

pub(super) use side::Side;

use super::{Ending, Judge, Lowered, Point, Progress, Reason, Run, Solution, Status, general};
use crate::duality::Dual;
use crate::expr::{EvalError, Evaluator, Expr, Sense, Value, Violation};
use crate::model::Problem;
use std::cell::OnceCell;
use std::sync::Arc;

/// Where the objective's terms cancel, this share of their size is the scale of the gap.
const CANCELLATION: f64 = 1e-6;
/// That scale is at most this many times the objective's natural unit.
const MOST_EXCUSED: f64 = 10.0;
/// Where the objective fades to its least value, as `exp(x)` does, this share of its natural unit is the scale.
const FADING: f64 = 1e-3;
/// The share of its natural size that a variable counts for at the least, when a violation is set beside its terms.
const LEAST_SHARE: f64 = 1e-4;
/// The most entries of data for which natural sizes are found.
const MOST_COPIED: usize = 5_000_000;
/// A relative violation up to this is only rounding.
const ROUNDING: f64 = 1e-13;

/// Judges the points that engines offer, and keeps the best of each side.
pub(super) struct Certificate<'a> {
    problem: &'a Problem,
    dual: &'a Arc<Dual>,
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
}

impl<'a> Certificate<'a> {
    pub fn new(
        (problem, dual): (&'a Problem, &'a Arc<Dual>),
        lowered: &'a Lowered,
        parameters: &'a Evaluator<'a>,
        tolerance: f64,
        progress: &'a mut dyn FnMut(Progress),
    ) -> Self {
        let (natural, primal_side, dual_side, point, error) = Default::default();
        Self { problem, dual, lowered, parameters, tolerance, progress, natural, primal_side, dual_side, point, error }
    }

    /// 1 for a minimisation, and -1 for a maximisation.
    fn sign(&self) -> f64 {
        if self.problem.sense == Sense::Minimize { 1.0 } else { -1.0 }
    }

    /// The sizes that the program's numbers suggest. Finding them takes a copy of the data.
    fn natural(&self) -> Option<&general::Sizes> {
        let program = &self.lowered.program;
        let entries: usize = program.blocks.iter().map(|block| block.map.entries()).sum();
        self.natural.get_or_init(|| (entries <= MOST_COPIED).then(|| general::Sizes::of(program))).as_ref()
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

    /// Both sides again, with no variable counted as smaller than a small share of its natural size.
    ///
    /// A row whose terms are all zero at the optimum has nothing else to set its rounding beside.
    fn beside_natural_sizes(&self, primal: Side, dual: Side, point: &Point) -> Result<(Side, Side), EvalError> {
        let Some(least) = self.natural().map(|natural| natural.shares(LEAST_SHARE, point)) else {
            return Ok((primal, dual));
        };
        let (primal_sizes, dual_sizes) = (
            self.lowered.values(&self.dual.split.variables, &least.x)?,
            self.dual_values(&least, Evaluator::magnitude)?,
        );
        Ok((
            Side::new(self.problem, primal.values, &primal_sizes, self.parameters)?,
            Side::new(&self.dual.problem, dual.values, &dual_sizes, self.parameters)?,
        ))
    }

    /// The gap beside the problem's own scale. The costlier measures of that scale are taken only if they matter.
    fn relative_gap(&self, primal: &Side, dual: &Side) -> f64 {
        let (upper, lower, constant) = (primal.cost, -dual.cost, self.lowered.program.constant);
        let gap = (upper - lower).abs();
        if gap == 0.0 || !gap.is_finite() {
            return if gap == 0.0 { 0.0 } else { f64::INFINITY };
        }
        // A large constant in the objective excuses nothing.
        let mut scale = upper.abs().max(lower.abs()).min((upper - constant).abs().max((lower - constant).abs()));
        if gap > self.tolerance * scale {
            let terms = primal
                .magnitude(self.problem, self.parameters)
                .max(dual.magnitude(&self.dual.problem, self.parameters));
            let excused = CANCELLATION * terms;
            // Terms that are huge only because the point has run away excuse nothing either.
            let natural = (gap <= self.tolerance * excused).then(|| self.natural()).flatten();
            scale =
                scale.max(natural.map_or(excused, |natural| excused.min(MOST_EXCUSED * natural.objective.max(scale))));
        }
        if gap > self.tolerance * scale && (lower - constant).abs().min((upper - constant).abs()) <= 0.5 * gap {
            scale = scale.max(FADING * self.natural().map_or(0.0, |natural| natural.objective));
        }
        gap / scale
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
            dual = if zero.improves_on(&dual, self.tolerance) { zero } else { dual };
        }
        let proved = self.proves(&primal, &dual);
        if std::env::var_os("TRACE").is_some() {
            eprintln!(
                "judge {proved} P {:e} D {:e} gap {:.1e} {:?} {:?}",
                primal.cost,
                -dual.cost,
                self.relative_gap(&primal, &dual),
                primal.residual,
                dual.residual
            );
        }
        self.keep_primal(primal, point, proved);
        if proved || self.dual_side.as_ref().is_none_or(|best| dual.improves_on(best, self.tolerance)) {
            self.dual_side = Some(dual);
        }
        Ok(proved)
    }

    /// The solution that the kept points make, after `run`.
    pub fn conclude(mut self, run: &Run) -> Result<Solution, EvalError> {
        let (status, reason) = match &run.ending {
            Ending::Infeasible { weights } => (Status::Infeasible, Some(self.conflict(weights)?)),
            Ending::Unbounded { from, direction } => (Status::Unbounded, Some(self.descent(from, direction)?)),
            _ if self.is_proved() => (Status::Optimal, None),
            _ => {
                if let Some(error) = self.error.take().filter(|_| self.dual_side.is_none()) {
                    return Err(error);
                }
                (
                    Status::Stopped,
                    Some(if matches!(run.ending, Ending::Stopped) { Reason::Limit } else { Reason::Stalled }),
                )
            }
        };
        let (mut upper, mut lower) = (f64::INFINITY, f64::NEG_INFINITY);
        match &run.ending {
            Ending::Infeasible { .. } => {
                (self.primal_side, self.dual_side, self.point, lower) = (None, None, None, upper)
            }
            Ending::Unbounded { from, .. } => {
                (self.primal_side, self.dual_side, self.point) = (Some(self.primal_at(from)?), None, None);
                upper = lower;
            }
            _ => {
                upper = self.primal_side.as_ref().map_or(upper, |side| side.cost);
                lower = self.dual_side.as_ref().map_or(lower, |side| -side.cost);
            }
        }
        let both = self.primal_side.as_ref().zip(self.dual_side.as_ref());
        let gap = if upper == lower { 0.0 } else { upper - lower };
        let residual = |side: &Option<Side>| side.as_ref().map_or_else(Violation::default, |side| side.residual);
        let own = |side: &Option<Side>, problem: &Problem| {
            side.iter()
                .flat_map(|side| &side.values)
                .filter(|(name, _)| problem.variables.contains(name))
                .cloned()
                .collect()
        };
        let mut multipliers = Vec::new();
        if let Some(side) = &self.dual_side {
            let evaluator = side::evaluator_at(self.parameters, &side.values);
            for (labelled, multiplier) in self.problem.constraints.iter().zip(&self.dual.multipliers) {
                let value = evaluator.value(&multiplier.broadcast(&labelled.constraint.shape()))?;
                multipliers.push((labelled.label.clone(), value.map(|entry| entry + 0.0)?));
            }
        }
        Ok(Solution {
            status,
            reason,
            primal_value: self.sign() * upper + 0.0,
            dual_value: self.sign() * lower + 0.0,
            gap,
            relative_gap: both.map_or(gap, |(primal, dual)| self.relative_gap(primal, dual)),
            primal_residual: residual(&self.primal_side),
            dual_residual: residual(&self.dual_side),
            is_true_bound: both.is_some_and(|(primal, dual)| primal.residual.max(dual.residual).relative <= ROUNDING),
            variables: own(&self.primal_side, self.problem),
            dual_variables: own(&self.dual_side, &self.dual.problem),
            multipliers,
            method: run.method,
            iterations: run.iterations,
            dual: self.dual.clone(),
            point: self.point,
        })
    }
}

impl Judge for Certificate<'_> {
    fn accepts(&mut self, point: &Point) -> bool {
        let is_finite = point.x.iter().chain(point.y.iter().flatten()).all(|entry| entry.is_finite());
        is_finite
            && self.weigh(point).unwrap_or_else(|error| {
                self.error = Some(error);
                false
            })
    }

    fn progress(&mut self, iteration: usize, primal: f64, dual: f64) {
        let sign = self.sign();
        (self.progress)(Progress { iteration, primal: sign * primal, dual: sign * dual });
    }
}
