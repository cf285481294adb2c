//! The solution that the best points make.

use super::{Certificate, Side, side};
use crate::expr::{EvalError, Violation};
use crate::model::Problem;
use crate::solve::{Ending, Reason, Run, Solution, Status};

/// A relative violation up to this is only rounding.
const ROUNDING: f64 = 1e-13;

impl Certificate<'_> {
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
