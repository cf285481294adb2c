//! Where each variable's entries are among a program's columns.

use crate::expr::{Dim, EvalError, Evaluator, Expr, Shape, Value};
use crate::linalg::{Dense, Kernel, MAX_ENTRIES, Operator, Part, Sparse, Weights};
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

/// A symmetric matrix has a column for each entry of its upper triangle. A vector of kernel features has one for
/// each of its coefficients.
#[derive(Clone, Debug, Default)]
pub struct Columns {
    ranges: HashMap<Expr, Range<usize>>,
    /// The width of each matrix of features, with its kernel.
    kernels: Vec<(Dim, Arc<Kernel>)>,
    count: usize,
}

/// The order of a variable that is a symmetric matrix.
fn symmetric_order(variable: &Expr) -> Option<usize> {
    variable.shape().rows.value().filter(|_| variable.shape().is_matrix() && variable.is_symmetric())
}

/// For each entry of a symmetric matrix, by columns, its place in the upper triangle.
fn places(order: usize) -> impl Iterator<Item = usize> {
    (0..order).flat_map(move |j| (0..order).map(move |i| i.max(j) * (i.max(j) + 1) / 2 + i.min(j)))
}

impl Columns {
    /// The columns of `variables`, which appear in `uses`.
    pub(super) fn new(variables: &[Expr], uses: &[&Expr], parameters: &Evaluator<'_>) -> Result<Self, EvalError> {
        let (mut columns, mut features) = (Columns::default(), Vec::new());
        for expr in uses {
            expr.any(&mut |part| {
                features.extend(part.is_features().then(|| part.clone()));
                false
            });
        }
        for matrix in features {
            if let Value::Features(kernel) = parameters.value(&matrix)? {
                columns.kernels.push((matrix.shape().cols.clone(), kernel));
            }
        }
        for variable in variables {
            let (rows, cols) = columns.sizes(variable.shape())?;
            let first = columns.count;
            columns.count += symmetric_order(variable).map_or(rows * cols, |order| order * (order + 1) / 2);
            columns.ranges.insert(variable.clone(), first..columns.count);
        }
        if columns.count > MAX_ENTRIES {
            Err(EvalError::TooLarge { rows: columns.count, cols: 1 })
        } else {
            Ok(columns)
        }
    }

    /// The number of columns.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The kernel, if `size` is the width of its features.
    pub(super) fn kernel(&self, size: &Dim) -> Option<&Arc<Kernel>> {
        self.kernels.iter().find(|(width, _)| width == size).map(|(_, kernel)| kernel)
    }

    /// The rows and columns of numbers that stand for something of this shape.
    pub(super) fn sizes(&self, shape: &Shape) -> Result<(usize, usize), EvalError> {
        let size = |dim: &Dim| {
            let coefficients = || self.kernel(dim).map(|kernel| kernel.size());
            dim.value().or_else(coefficients).ok_or_else(|| EvalError::NoValue(dim.to_string()))
        };
        let (rows, cols) = (size(&shape.rows)?, size(&shape.cols)?);
        if rows.saturating_mul(cols) > MAX_ENTRIES { Err(EvalError::TooLarge { rows, cols }) } else { Ok((rows, cols)) }
    }

    /// The columns of a variable.
    ///
    /// # Errors
    /// If it is not one of the program's.
    pub fn range(&self, variable: &Expr) -> Result<Range<usize>, EvalError> {
        self.ranges.get(variable).cloned().ok_or_else(|| EvalError::NoValue(variable.to_string()))
    }

    /// The map from the columns to a variable's entries.
    pub(super) fn part(&self, variable: &Expr) -> Result<Part, EvalError> {
        let range = self.range(variable)?;
        let operator = symmetric_order(variable).map_or(Operator::Identity(range.len()), |order| {
            let entries = places(order).enumerate().map(|(entry, place)| (entry as u32, place as u32, 1.0));
            Operator::of(Sparse::from_triplets(order * order, range.len(), entries.collect()))
        });
        Ok(Part { row: 0, column: range.start, operator, scale: Weights::ONE })
    }

    /// Numbers, by columns, as a value of this shape.
    pub(super) fn shaped(&self, shape: &Shape, entries: Vec<f64>) -> Result<Value, EvalError> {
        let (rows, cols) = self.sizes(shape)?;
        Ok(match self.kernel(&shape.rows) {
            Some(kernel) => Value::Span(kernel.clone(), Arc::new(Dense::from_vec(rows, cols, entries))),
            None => Value::from_entries(rows, cols, entries),
        })
    }

    /// A variable's value at `x`.
    ///
    /// # Errors
    /// As for [`Self::range`].
    pub fn value(&self, variable: &Expr, x: &[f64]) -> Result<Value, EvalError> {
        let own = &x[self.range(variable)?];
        let entries = symmetric_order(variable).map(|order| places(order).map(|place| own[place]).collect());
        self.shaped(variable.shape(), entries.unwrap_or_else(|| own.to_vec()))
    }

    /// The `x` at which some variables have these values, and the rest are zero.
    ///
    /// # Errors
    /// If a value does not have its variable's size.
    pub fn stack(&self, values: &[(Expr, Value)]) -> Result<Vec<f64>, EvalError> {
        let mut x = vec![0.0; self.count];
        for (variable, value) in values {
            let (own, (rows, cols)) = (&mut x[self.range(variable)?], self.sizes(variable.shape())?);
            let entries = entries_of(value, rows * cols)?;
            match symmetric_order(variable) {
                _ if entries.len() != rows * cols => {
                    return Err(EvalError::Invalid(format!("the value for `{variable}` is not {}", variable.shape())));
                }
                Some(order) => places(order).zip(entries).for_each(|(place, entry)| own[place] = entry),
                None => own.copy_from_slice(&entries),
            }
        }
        Ok(x)
    }
}

/// A value's entries by columns, or its coefficients if it is made of kernel features.
pub(super) fn entries_of(value: &Value, count: usize) -> Result<Vec<f64>, EvalError> {
    match value {
        Value::Span(_, coefficients) => Ok(coefficients.as_slice().to_vec()),
        value => value.entries(count),
    }
}
