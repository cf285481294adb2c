//! Matrices of polynomials.

use super::{Affine, Hull, Quadratic, Rational, float};
use crate::expr::Value;

/// The most entries of one array, and the most products in one product of arrays.
const MOST_ENTRIES: usize = 40_000;
const MOST_PRODUCTS: usize = 2_000_000;

#[derive(Clone, Debug)]
pub struct Array {
    pub rows: usize,
    pub cols: usize,
    /// By columns.
    pub entries: Vec<Quadratic>,
}

impl Array {
    /// `None` if it is too large, or if an entry is.
    pub fn from_fn(rows: usize, cols: usize, mut at: impl FnMut(usize, usize) -> Option<Quadratic>) -> Option<Self> {
        (rows.checked_mul(cols)? <= MOST_ENTRIES).then_some(())?;
        let entries = (0..rows * cols).map(|place| at(place % rows, place / rows)).collect::<Option<_>>()?;
        Some(Array { rows, cols, entries })
    }

    pub fn scalar(entry: impl Into<Quadratic>) -> Self {
        Array { rows: 1, cols: 1, entries: vec![entry.into()] }
    }

    /// An entry. A scalar has the same one everywhere.
    pub fn at(&self, row: usize, col: usize) -> &Quadratic {
        &self.entries[if self.entries.len() == 1 { 0 } else { row + col * self.rows }]
    }

    pub fn numbers(&self) -> Option<Vec<Rational>> {
        self.entries.iter().map(|entry| entry.as_number().cloned()).collect()
    }

    pub fn forms(&self) -> Option<Vec<Affine>> {
        self.entries.iter().map(|entry| entry.as_affine().cloned()).collect()
    }

    /// The constant parts, rounded.
    pub fn value(&self) -> Value {
        Value::from_entries(
            self.rows,
            self.cols,
            self.entries.iter().map(|entry| float(&entry.line.constant)).collect(),
        )
    }

    pub fn transposed(&self) -> Option<Array> {
        Array::from_fn(self.cols, self.rows, |i, j| Some(self.at(j, i).clone()))
    }

    pub fn matmul(&self, right: &Array) -> Option<Array> {
        (self.entries.len() * right.cols <= MOST_PRODUCTS).then_some(())?;
        Array::from_fn(self.rows, right.cols, |i, j| {
            let mut sum = Quadratic::default();
            (0..self.cols).try_for_each(|k| sum.add_product(self.at(i, k), right.at(k, j)))?;
            Some(sum)
        })
    }

    /// The pseudo-inverse of a constant matrix, and its rank.
    pub fn pseudo_inverse(&self) -> Option<(Array, usize)> {
        (self.rows.max(self.cols).pow(4) <= MOST_PRODUCTS).then_some(())?;
        // The answer to `A*x = b` is `x = A'*u` with `A'*A*A'*u = A'*b`. The unknowns are `b` and then `u`.
        let unknowns = |first: usize| Array::from_fn(self.rows, 1, |i, _| Some(Affine::unknown(first + i).into()));
        let transposed = self.transposed()?;
        let x = transposed.matmul(&unknowns(self.rows)?)?;
        let (left, right) = (transposed.matmul(&self.matmul(&x)?)?, transposed.matmul(&unknowns(0)?)?);
        let mut hull = Hull::default();
        for (left, right) in left.forms()?.into_iter().zip(right.forms()?) {
            hull.require(&(left - &right));
        }
        let x: Vec<Affine> = x.forms()?.iter().map(|form| hull.reduced(form)).collect();
        let entry = |i: usize, j: usize| Some(x[i].terms.get(&j).cloned().unwrap_or_default().into());
        Some((Array::from_fn(self.cols, self.rows, entry)?, hull.solved.len()))
    }

    /// As the language writes it.
    pub fn text(&self) -> String {
        let row = |i| (0..self.cols).map(|j| self.at(i, j).line.constant.to_string()).collect::<Vec<_>>().join(", ");
        let rows = (0..self.rows).map(row).collect::<Vec<_>>().join(if self.cols == 1 { ", " } else { "; " });
        match (self.rows, self.cols) {
            (1, 1) => rows,
            (1, _) => format!("[{rows}]'"),
            _ => format!("[{rows}]"),
        }
    }
}
