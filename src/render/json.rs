//! The JSON forms of numbers, arrays and derivations. `docs/json.md` describes every object.

use crate::calculus::Step;
use crate::expr::{Value, decimal};
use serde_json::{Value as Json, json};

/// JSON has no infinity, so that is a string. What is not a number is `null`.
pub fn number(value: f64) -> Json {
    if value.is_infinite() { decimal(value).into() } else { (value + 0.0).into() }
}

/// A number, a list, or a list of rows. Weights on kernel features are given by their coefficients.
pub fn value(value: &Value) -> Json {
    match value.shown() {
        Ok(dense) if dense.len() == 1 => number(dense[0]),
        Ok(dense) if dense.ncols() == 1 => dense.iter().copied().map(number).collect(),
        Ok(dense) => dense.row_iter().map(|row| row.iter().copied().map(number).collect::<Json>()).collect(),
        Err(_) => Json::Null,
    }
}

/// An object with a key for each name.
pub fn named(values: &[(impl ToString, Value)]) -> Json {
    values.iter().map(|(name, each)| (name.to_string(), value(each))).collect()
}

/// A list of strings.
pub fn texts(items: impl IntoIterator<Item = impl ToString>) -> Json {
    items.into_iter().map(|item| item.to_string()).collect()
}

pub fn steps(steps: &[Step]) -> Json {
    let step = |step: &Step| {
        let formulas =
            step.formulas.iter().map(|(name, formula)| json!({"name": name, "formula": formula.to_string()}));
        json!({"rule": step.rule, "reason": step.reason, "formulas": formulas.collect::<Json>()})
    };
    steps.iter().map(step).collect()
}
