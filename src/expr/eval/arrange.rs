//! Values of stacks and of the linear maps that have no data.

use super::{EvalError, Evaluator, check_size, sizes};
use crate::expr::{Expr, Linear, Shape, Value};
use crate::linalg::{Dense, Matrix, Sparse};

impl Evaluator<'_> {
    pub(super) fn linear(&self, map: &Linear, of: &Value, shape: &Shape) -> Result<Value, EvalError> {
        if *map == Linear::Transpose {
            return of.transpose();
        }
        let (rows, cols) = sizes(shape)?;
        let sparse = if let Value::Matrix(Matrix::Sparse(sparse)) = of { Some(sparse) } else { None };
        Ok(match (map, sparse) {
            (Linear::Slice { row, col }, _) => {
                let (top, left) = (self.scalar(row)?, self.scalar(col)?);
                let (height, width) = of.shape();
                if top < 0.0 || left < 0.0 || top + rows as f64 > height as f64 || left + cols as f64 > width as f64 {
                    return Err(EvalError::Invalid(format!("an index is outside a {height} by {width} array")));
                }
                let (top, left) = (top as usize, left as usize);
                match sparse {
                    Some(sparse) if rows < cols => sparse_rows(sparse, top, left, rows, cols).into(),
                    Some(sparse) => sparse_rows(&sparse.transpose(), left, top, cols, rows).transpose().into(),
                    None => of.dense()?.view((top, left), (rows, cols)).into_owned().into(),
                }
            }
            (Linear::DiagonalMatrix, _) => Sparse::diagonal(&of.entries(1)?).into(),
            (Linear::Diagonal, Some(sparse)) => {
                let mut entries = vec![0.0; rows];
                sparse.triplets().filter(|(i, j, _)| i == j).for_each(|(i, _, value)| entries[i as usize] = value);
                Value::vector(entries)
            }
            (Linear::Diagonal, None) => Value::vector(of.dense()?.diagonal().as_slice().to_vec()),
            (Linear::Diff, Some(sparse)) => {
                let part = |top| Value::from(sparse_rows(sparse, top, 0, rows, cols));
                part(1).plus(&part(0).map(|entry| -entry)?)?
            }
            (Linear::Diff, None) => {
                let dense = of.dense()?;
                Dense::from_fn(rows, cols, |i, j| dense[(i + 1, j)] - dense[(i, j)]).into()
            }
            (Linear::Cumsum, _) => {
                let mut entries = of.entries(1)?;
                for column in entries.chunks_mut(rows.max(1)) {
                    (1..rows).for_each(|i| column[i] += column[i - 1]);
                }
                Value::from_entries(rows, cols, entries)
            }
            (Linear::Reshape | Linear::Transpose, _) => Value::from_entries(rows, cols, of.entries(1)?),
            (Linear::Total, _) => Value::Scalar(of.fold(0.0, |sum, entry| sum + entry)?),
        })
    }
}

fn sparse_rows(of: &Sparse, top: usize, left: usize, rows: usize, cols: usize) -> Sparse {
    let mut entries = Vec::new();
    for row in 0..rows {
        let (indices, values) = of.by_row().lane(top + row);
        let inside = indices.iter().zip(values).filter(|(col, _)| (left..left + cols).contains(&(**col as usize)));
        entries.extend(inside.map(|(col, value)| (col - left as u32, row as u32, *value)));
    }
    Sparse::from_triplets(cols, rows, entries).transpose()
}

/// The stack of the blocks' values, which is sparse if any of them is.
pub(super) fn stack(rows: &[Vec<Expr>], value: &dyn Fn(&Expr) -> Result<Value, EvalError>) -> Result<Value, EvalError> {
    let mut placed = Vec::new();
    let (mut height, mut width) = (0, 0);
    for row in rows {
        width = 0;
        for block in row {
            if !block.is_zero() {
                placed.push((height, width, value(block)?));
            }
            width += sizes(block.shape())?.1;
        }
        height += sizes(row[0].shape())?.0;
    }
    check_size(height.max(width), 1)?;
    if placed.iter().any(|(.., block)| matches!(block, Value::Matrix(Matrix::Sparse(_)))) {
        let mut entries = Vec::new();
        for (top, left, block) in placed {
            entries.extend(
                block.matrix()?.to_sparse().triplets().map(|(i, j, value)| (top as u32 + i, left as u32 + j, value)),
            );
        }
        return Ok(Sparse::from_triplets(height, width, entries).into());
    }
    check_size(height, width)?;
    let mut whole = Dense::zeros(height, width);
    for (top, left, block) in placed {
        match block {
            Value::Scalar(entry) => whole[(top, left)] = entry,
            _ => whole.view_mut((top, left), block.shape()).copy_from(&*block.dense()?),
        }
    }
    Ok(whole.into())
}
