//! An iterate: the entries of the problem's variables, one after another and by columns.

use crate::expr::{EvalError, Expr, Value};

pub struct Space {
    /// Each variable with its rows and columns.
    variables: Vec<(Expr, usize, usize)>,
}

impl Space {
    /// The space that these values are a point of.
    pub fn of(values: &[(Expr, Value)]) -> Result<Self, EvalError> {
        let sized = |(variable, value): &(Expr, Value)| {
            value.shown().map(|shown| (variable.clone(), shown.nrows(), shown.ncols()))
        };
        Ok(Space { variables: values.iter().map(sized).collect::<Result<_, _>>()? })
    }

    /// The iterate at which some variables have these values, and the rest are zero. One number fills a variable.
    pub fn entries(&self, values: &[(Expr, Value)]) -> Result<Vec<f64>, EvalError> {
        let mut entries = Vec::new();
        for (variable, rows, cols) in &self.variables {
            let value =
                values.iter().rfind(|(given, _)| given == variable).map_or(&Value::Scalar(0.0), |given| &given.1);
            if let Some(number) = value.as_scalar() {
                entries.resize(entries.len() + rows * cols, number);
                continue;
            }
            let shown = value.shown()?;
            if shown.shape() != (*rows, *cols) {
                return Err(EvalError::Invalid(format!("the start for `{variable}` must be {}", variable.shape())));
            }
            entries.extend(shown.iter());
        }
        Ok(entries)
    }

    /// Each variable with its value at an iterate.
    pub fn values(&self, mut entries: &[f64]) -> Vec<(Expr, Value)> {
        let next = |(variable, rows, cols): &(Expr, usize, usize)| {
            let own;
            (own, entries) = entries.split_at(rows * cols);
            (variable.clone(), Value::from_entries(*rows, *cols, own.to_vec()))
        };
        self.variables.iter().map(next).collect()
    }
}
