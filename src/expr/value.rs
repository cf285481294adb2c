//! The numbers that expressions take, and arithmetic that keeps sparse data sparse.

use super::EvalError;
use crate::linalg::{self, Dense, Kernel, MAX_ENTRIES, Matrix, Sparse, Weights};
use std::sync::Arc;

#[derive(Clone, Debug)]
pub enum Value {
    Scalar(f64),
    Matrix(Matrix),
    /// A matrix `Phi`, or its transpose, known only through `Phi*Phi'`.
    Features(Arc<Kernel>),
    /// The vector `Phi'*coefficients`.
    Span(Arc<Kernel>, Arc<Dense>),
}

impl From<Dense> for Value {
    fn from(dense: Dense) -> Self {
        Matrix::from(dense).into()
    }
}

impl From<Sparse> for Value {
    fn from(sparse: Sparse) -> Self {
        Matrix::from(sparse).into()
    }
}

impl From<Matrix> for Value {
    fn from(matrix: Matrix) -> Self {
        match matrix.shape() {
            (1, 1) => Value::Scalar(matrix.to_dense()[0]),
            (1, _) | (_, 1) => Value::Matrix(Matrix::Dense(matrix.to_dense())),
            _ => Value::Matrix(matrix),
        }
    }
}

/// Refuses a dense array that is past the limit.
pub(super) fn check_size(rows: usize, cols: usize) -> Result<(), EvalError> {
    if rows.saturating_mul(cols) > MAX_ENTRIES { Err(EvalError::TooLarge { rows, cols }) } else { Ok(()) }
}

impl Value {
    /// `entries` by columns.
    pub fn from_entries(rows: usize, cols: usize, entries: Vec<f64>) -> Self {
        if let [only] = entries[..] { Value::Scalar(only) } else { Dense::from_vec(rows, cols, entries).into() }
    }

    pub fn vector(entries: Vec<f64>) -> Self {
        Self::from_entries(entries.len(), 1, entries)
    }

    /// For kernel features, that of their coefficients.
    pub fn shape(&self) -> (usize, usize) {
        match self {
            Value::Scalar(_) => (1, 1),
            Value::Matrix(matrix) => matrix.shape(),
            Value::Features(kernel) => (kernel.size(), kernel.size()),
            Value::Span(_, coefficients) => coefficients.shape(),
        }
    }

    pub fn as_scalar(&self) -> Option<f64> {
        if let Value::Scalar(value) = self { Some(*value) } else { None }
    }

    /// # Errors
    /// For kernel features, whose entries are not known.
    pub fn matrix(&self) -> Result<Matrix, EvalError> {
        match self {
            Value::Scalar(value) => Ok(Dense::from_element(1, 1, *value).into()),
            Value::Matrix(matrix) => Ok(matrix.clone()),
            Value::Features(_) | Value::Span(..) => Err(EvalError::Features),
        }
    }

    /// # Errors
    /// For kernel features, and for a sparse matrix too large to hold densely.
    pub fn dense(&self) -> Result<Arc<Dense>, EvalError> {
        let matrix = self.matrix()?;
        check_size(matrix.nrows(), matrix.ncols())?;
        Ok(matrix.to_dense())
    }

    /// The numbers that stand for it in an answer: its entries, or its coefficients on kernel features.
    ///
    /// # Errors
    /// As for [`Value::dense`].
    pub fn shown(&self) -> Result<Arc<Dense>, EvalError> {
        if let Value::Span(_, coefficients) = self { Ok(coefficients.clone()) } else { self.dense() }
    }

    /// The entries by columns; a scalar is repeated `count` times.
    ///
    /// # Errors
    /// As for [`Value::dense`].
    pub fn entries(&self, count: usize) -> Result<Vec<f64>, EvalError> {
        self.as_scalar().map_or_else(|| Ok(self.dense()?.as_slice().to_vec()), |value| Ok(vec![value; count]))
    }

    /// # Errors
    /// As for [`Value::dense`].
    pub fn weights(&self) -> Result<Weights, EvalError> {
        self.as_scalar()
            .map_or_else(|| Ok(Weights::Each(self.dense()?.as_slice().into())), |value| Ok(Weights::Same(value)))
    }

    /// Folds over the entries. The zeros of a sparse matrix count once.
    ///
    /// # Errors
    /// As for [`Value::dense`].
    pub fn fold<T>(&self, start: T, mut step: impl FnMut(T, f64) -> T) -> Result<T, EvalError> {
        Ok(match self {
            Value::Scalar(value) => step(start, *value),
            Value::Matrix(Matrix::Sparse(sparse)) => {
                let has_zeros = sparse.nonzeros() < sparse.nrows() * sparse.ncols();
                sparse.stored().0.values.iter().copied().chain(has_zeros.then_some(0.0)).fold(start, step)
            }
            _ => self.dense()?.as_slice().iter().copied().fold(start, step),
        })
    }

    /// Whether it is its own transpose, to within rounding.
    pub fn is_symmetric(&self) -> bool {
        let are_near = |a: f64, b: f64| (a - b).abs() <= 1e-14 * a.abs().max(b.abs());
        match self {
            _ if self.shape().0 != self.shape().1 => false,
            Value::Matrix(Matrix::Dense(dense)) => {
                (0..dense.nrows()).all(|i| (0..i).all(|j| are_near(dense[(i, j)], dense[(j, i)])))
            }
            Value::Matrix(Matrix::Sparse(sparse)) => {
                let (rows, cols) = (sparse.by_row(), sparse.by_column());
                rows.starts == cols.starts
                    && rows.indices == cols.indices
                    && rows.values.iter().zip(&cols.values).all(|(a, b)| are_near(*a, *b))
            }
            Value::Scalar(_) | Value::Matrix(_) => true,
            Value::Features(_) | Value::Span(..) => false,
        }
    }

    /// The largest absolute entry.
    ///
    /// # Errors
    /// As for [`Value::dense`].
    pub fn largest(&self) -> Result<f64, EvalError> {
        self.fold(0.0, |most, entry| entry.abs().max(most))
    }

    /// # Errors
    /// As for [`Value::dense`].
    pub fn map(&self, change: impl Fn(f64) -> f64) -> Result<Value, EvalError> {
        Ok(match self {
            Value::Scalar(value) => Value::Scalar(change(*value)),
            Value::Matrix(Matrix::Sparse(sparse)) if change(0.0) == 0.0 => {
                sparse.map(|_, _, value| change(value)).into()
            }
            _ => self.dense()?.map(change).into(),
        })
    }

    /// Entry by entry; a scalar broadcasts.
    ///
    /// # Errors
    /// As for [`Value::dense`].
    pub fn zip(&self, other: &Value, combine: impl Fn(f64, f64) -> f64) -> Result<Value, EvalError> {
        match (self, other) {
            (_, Value::Scalar(b)) => self.map(|a| combine(a, *b)),
            (Value::Scalar(a), _) => other.map(|b| combine(*a, b)),
            _ if self.shape() != other.shape() => Err(EvalError::Invalid("the sizes of two operands differ".into())),
            _ => Ok(self.dense()?.zip_map(&*other.dense()?, combine).into()),
        }
    }

    /// # Errors
    /// As for [`Value::dense`].
    pub fn plus(&self, other: &Value) -> Result<Value, EvalError> {
        match (self, other) {
            (Value::Span(kernel, a), Value::Span(_, b)) => Ok(Value::Span(kernel.clone(), Arc::new(&**a + &**b))),
            (Value::Matrix(Matrix::Sparse(a)), Value::Matrix(Matrix::Sparse(b))) => {
                Ok(Sparse::from_triplets(a.nrows(), a.ncols(), a.triplets().chain(b.triplets()).collect()).into())
            }
            _ => self.zip(other, |a, b| a + b),
        }
    }

    /// Entry by entry. Zero times infinity is zero, as `0*log(0)` is on paper.
    ///
    /// # Errors
    /// As for [`Value::dense`].
    pub fn times(&self, other: &Value) -> Result<Value, EvalError> {
        match (self, other) {
            (Value::Scalar(1.0), other) | (other, Value::Scalar(1.0)) => Ok(other.clone()),
            (Value::Scalar(by), Value::Span(kernel, of)) | (Value::Span(kernel, of), Value::Scalar(by)) => {
                Ok(Value::Span(kernel.clone(), Arc::new(&**of * *by)))
            }
            _ => self.zip(other, |a, b| if a == 0.0 || b == 0.0 { 0.0 } else { a * b }),
        }
    }

    /// # Errors
    /// As for [`Value::dense`].
    pub fn transpose(&self) -> Result<Value, EvalError> {
        if matches!(self, Value::Features(_)) { Ok(self.clone()) } else { Ok(self.matrix()?.transpose().into()) }
    }

    /// The matrix product of this value, or of its transpose, and `right`.
    ///
    /// # Errors
    /// If the product is too large, or needs the entries of kernel features.
    pub fn matmul(&self, transposed: bool, right: &Value) -> Result<Value, EvalError> {
        let left = match (self, transposed, right) {
            (Value::Features(kernel), false, Value::Features(_)) => return Ok(Matrix::Kernel(kernel.clone()).into()),
            (Value::Features(kernel), false, Value::Span(_, coefficients)) => {
                return Value::from(Matrix::Kernel(kernel.clone()))
                    .matmul(false, &Matrix::Dense(coefficients.clone()).into());
            }
            (Value::Features(kernel), true, _) => return Ok(Value::Span(kernel.clone(), right.dense()?)),
            _ => self.matrix()?,
        };
        let right = right.matrix()?;
        let rows = if transposed { left.ncols() } else { left.nrows() };
        if let (Matrix::Sparse(left), Matrix::Sparse(right)) = (&left, &right) {
            return Ok(if transposed { left.transpose().times(right) } else { left.times(right) }.into());
        }
        check_size(rows.max(right.nrows()), right.ncols())?;
        let right = right.to_dense();
        if let (Matrix::Dense(left), 2..) = (&left, right.ncols()) {
            let left = if transposed { linalg::view(left).transpose() } else { linalg::view(left) };
            return Ok(linalg::product(left, linalg::view(&right)).into());
        }
        let mut out = vec![0.0; rows * right.ncols()];
        for (column, out) in right.as_slice().chunks(right.nrows().max(1)).zip(out.chunks_mut(rows.max(1))) {
            if transposed { left.add_transposed_product(column, out) } else { left.add_product(column, out) }
        }
        Ok(Value::from_entries(rows, right.ncols(), out))
    }
}
