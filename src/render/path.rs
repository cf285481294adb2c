//! The solutions along a range of values of one parameter.

use super::numbers::{ENTRY_DIGITS, VALUE_DIGITS, abridged, counted, on_one_line, rounded};
use super::solution::{Seconds, data_read, gap, outcome_json};
use super::{Document, json};
use crate::expr::{Expr, Value};
use crate::model::Problem;
use crate::solve::path::Step;
use serde_json::{Value as Json, json};

/// A row for each value, with the problem's largest variable.
pub fn document(problem: &Problem, parameter: &Expr, steps: &[Step], seconds: Seconds) -> Document {
    let shown = problem.variables.iter().rev().max_by_key(|variable| variable.shape().len());
    let row = |Step { parameter, solution }: &Step| {
        let value = solution.variables.iter().find(|(variable, _)| Some(variable) == shown).map(|(_, value)| value);
        let nonzero =
            |value: &Value| Some(value.shown().ok()?.iter().filter(|entry| **entry != 0.0).count().to_string());
        vec![
            rounded(*parameter, ENTRY_DIGITS),
            solution.status.name().into(),
            rounded(solution.primal_value, VALUE_DIGITS),
            gap(solution),
            value.and_then(nonzero).unwrap_or_default(),
            value.map(|value| on_one_line(&abridged("", value).formula)).unwrap_or_default(),
        ]
    };
    let symbol = |symbol: &Expr| format!("`{symbol}`");
    let header =
        [&symbol(parameter), "status", "primal value", "gap", "nonzero", &shown.map(symbol).unwrap_or_default()];
    let mut document = data_read(problem);
    document.paragraph(format!(
        "{} of `{parameter}`, in {} s:",
        counted(steps.len(), "value"),
        rounded(seconds.solve, 2)
    ));
    document.table([header.map(String::from).to_vec()].into_iter().chain(steps.iter().map(row)));
    document
}

pub fn json(parameter: &Expr, steps: &[Step], seconds: Seconds) -> Json {
    let point = |step: &Step| {
        let mut object = outcome_json(&step.solution);
        object["parameter"] = json::number(step.parameter);
        object
    };
    let mut object = json!({"parameter": parameter.name(), "seconds": seconds});
    object["points"] = steps.iter().map(point).collect();
    object
}
