//! Makes a dual point meet the equalities that free variables put on it.

use crate::linalg::factor::Cholesky;
use crate::linalg::{Lanes, Weights, vector};
use crate::solve::structured::model::Model;

/// Changes `duals` a little, so that `columns'*duals = targets` as nearly as their domains allow.
///
/// Each dual moves in proportion to its `room`, the distance that it can go either way without meeting a kink.
pub fn balance(duals: &mut [f64], columns: &Lanes<'_>, targets: &[f64], room: impl Fn(usize, f64) -> f64) {
    for _ in 0..if columns.is_empty() { 0 } else { 4 } {
        let mut excess: Vec<f64> = targets.iter().map(|target| -target).collect();
        columns.add_transposed_product(duals, &mut excess);
        let ample = vector::norm_inf(duals);
        let rooms = Weights::Each(duals.iter().enumerate().map(|(row, &dual)| room(row, dual).min(ample)).collect());
        let Some(factor) = Cholesky::nearly(&columns.gram(&rooms)) else { return };
        factor.solve(&mut excess);
        let mut fractions = vec![0.0; duals.len()];
        columns.add_product(&excess, &mut fractions);
        for (row, (dual, fraction)) in duals.iter_mut().zip(&fractions).enumerate() {
            *dual -= rooms.at(row) * fraction.clamp(-1.0, 1.0);
        }
        if vector::norm_inf(&fractions) < 1e-3 {
            return;
        }
    }
}

/// What `A'*duals` must be for each of the `free` variables.
pub fn targets(model: &Model<'_>, free: &[usize]) -> Vec<f64> {
    free.iter().map(|&variable| -model.program.cost[variable] - model.penalty.curves.at(variable).0[0].slope).collect()
}
