//! An engine's proof that there is no optimum, in the user's own terms.

use super::Certificate;
use crate::duality::{Block, Origin};
use crate::expr::{EvalError, Value, build};
use crate::linalg::vector::{add_scaled, norm_inf};
use crate::solve::{Conflict, Point, Reason};

/// The largest entry, or the largest coefficient of a sum of kernel features.
fn size(value: &Value) -> f64 {
    if let Value::Span(_, coefficients) = value { coefficients.amax() } else { value.largest().unwrap_or(0.0) }
}

fn divided(value: &Value, by: f64) -> Result<Value, EvalError> {
    value.map(|entry| entry / by + 0.0).or_else(|_| value.times(&Value::Scalar(1.0 / by)))
}

/// A block that is not one of the user's constraints, as a condition on the variables.
fn condition(block: &Block) -> String {
    let term = build::apply(block.function.clone(), block.arg.clone(), block.scale.clone());
    match term.as_set() {
        Some(set) => set.iter().map(|one| one.balanced().to_string()).collect::<Vec<_>>().join(", "),
        None => format!("the domain of {}", term.split_constant().1),
    }
}

impl Certificate<'_> {
    pub(super) fn conflict(&self, weights: &[Vec<f64>]) -> Result<Reason, EvalError> {
        let (split, point) =
            (&self.dual.split, Point { x: vec![0.0; self.lowered.columns.count()], y: weights.to_vec() });
        let mut conflicts = Vec::new();
        for (index, block) in split.blocks.iter().enumerate() {
            let duals = self.lowered.duals(split, index, &point)?;
            // A function inside a constraint is part of that constraint, unless only its domain is in the conflict.
            let is_inside = block.height_dual.is_some() && size(&duals[duals.len() - 1].1) > 0.0;
            let Some((_, weights)) = duals.into_iter().find(|(_, value)| size(value) > 0.0 && !is_inside) else {
                continue;
            };
            conflicts.push(match block.origin {
                Origin::Constraint(place) => {
                    let labelled = &self.problem.constraints[place];
                    Conflict {
                        label: Some(labelled.label.clone()),
                        condition: labelled.constraint.to_string(),
                        weights,
                    }
                }
                _ => Conflict { label: None, condition: condition(block), weights },
            });
        }
        let largest = conflicts.iter().map(|conflict| size(&conflict.weights)).fold(0.0, f64::max);
        for conflict in &mut conflicts {
            conflict.weights = divided(&conflict.weights, largest)?;
        }
        Ok(Reason::Conflict(conflicts))
    }

    pub(super) fn descent(&self, from: &[f64], heading: &[f64]) -> Result<Reason, EvalError> {
        let cost_after = |length: f64| {
            let mut x = from.to_vec();
            add_scaled(&mut x, length * (1.0 + norm_inf(from) / norm_inf(heading)), heading);
            self.primal_at(&x).ok().filter(|side| side.residual.relative <= 1e-6).map(|side| side.cost)
        };
        let is_straight = cost_after(1e4).zip(cost_after(1e7)).is_some_and(|(near, far)| far < near);
        let mut direction = self.lowered.values(&self.problem.variables, heading)?;
        let largest = direction.iter().map(|(_, value)| size(value)).fold(f64::MIN_POSITIVE, f64::max);
        for (_, value) in &mut direction {
            *value = divided(value, largest)?;
        }
        Ok(Reason::Descent { direction, is_straight })
    }
}
