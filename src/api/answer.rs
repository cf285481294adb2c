//! A solution as plain data.

use crate::expr::Value;
use crate::model::Problem;
use crate::render::solution::{self, Seconds};
use crate::solve::{Solution, Status};
use nalgebra::{DMatrix, DVector};
use std::collections::BTreeMap;
use std::fmt;

/// What a solve found. It displays as `fenchel solve` prints it.
///
/// A scalar is held as a 1 by 1 matrix, and a vector as one column.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Answer {
    /// What was proved. Check it before using the rest.
    pub status: Status,
    /// The objective at `variables`, with the sign that it was written with.
    pub primal_value: f64,
    /// The dual's objective at `dual_variables`.
    pub dual_value: f64,
    /// How much worse the primal value is than the dual's.
    pub gap: f64,
    /// Whether both points are feasible, so that the gap bounds the error with no allowance for residuals.
    pub gap_is_bound: bool,
    /// By name. Weights on kernel features are given by their coefficients.
    pub variables: BTreeMap<String, DMatrix<f64>>,
    /// By their names in the dual.
    pub dual_variables: BTreeMap<String, DMatrix<f64>>,
    /// By the constraints' labels.
    pub multipliers: BTreeMap<String, DMatrix<f64>>,
    text: String,
}

impl Answer {
    pub(super) fn of(problem: &Problem, found: &Solution, seconds: Seconds) -> Self {
        Answer {
            status: found.status,
            primal_value: found.primal_value,
            dual_value: found.dual_value,
            gap: found.gap,
            gap_is_bound: found.is_true_bound,
            variables: by_name(&found.variables),
            dual_variables: by_name(&found.dual_variables),
            multipliers: by_name(&found.multipliers),
            text: solution::document(problem, found, seconds).text(),
        }
    }

    /// The variable `name`, if it is a scalar.
    pub fn scalar(&self, name: &str) -> Option<f64> {
        self.variables.get(name).filter(|value| value.len() == 1).map(|value| value[0])
    }

    /// The variable `name`, if it is a vector.
    pub fn vector(&self, name: &str) -> Option<DVector<f64>> {
        self.variables.get(name).filter(|value| value.ncols() == 1).map(|value| value.column(0).into())
    }
}

fn by_name(values: &[(impl ToString, Value)]) -> BTreeMap<String, DMatrix<f64>> {
    values.iter().filter_map(|(name, value)| Some((name.to_string(), (*value.shown().ok()?).clone()))).collect()
}

impl fmt::Display for Answer {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.text)
    }
}
