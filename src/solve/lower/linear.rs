//! The linear part of an affine expression as a map, with the user's matrices uncopied where that can be.

use super::columns::Columns;
use crate::expr::{EvalError, Evaluator, Expr, Linear, Node, Value};
use crate::linalg::{Dense, MAX_ENTRIES, Map, Matrix, Operator, Part, Sparse, Weights, product, view};

type Triplets = Vec<(u32, u32, f64)>;

fn sparse(rows: usize, cols: usize, entries: impl Iterator<Item = (usize, usize, f64)>) -> Matrix {
    let entries: Triplets = entries.map(|(i, j, value)| (i as u32, j as u32, value)).collect();
    Sparse::from_triplets(rows, cols, entries).into()
}

fn check_entries(rows: usize, cols: usize) -> Result<(), EvalError> {
    if rows.saturating_mul(cols) > MAX_ENTRIES / 4 { Err(EvalError::TooLarge { rows, cols }) } else { Ok(()) }
}

fn window(weights: &Weights, first: usize, count: usize) -> Weights {
    match weights {
        Weights::Each(each) if count < each.len() => Weights::Each(each[first..first + count].into()),
        whole => whole.clone(),
    }
}

/// The matrix of a part alone, with all the `rows` of its map.
fn written_out(part: &Part, rows: usize) -> Matrix {
    Map { rows, parts: vec![Part { column: 0, ..part.clone() }] }.to_matrix(part.operator.shape().1, false)
}

/// `left*X`, for the `X` of `repeats` columns that `map` gives.
fn multiplied(left: &Matrix, transposed: bool, repeats: usize, map: Map) -> Result<Map, EvalError> {
    let outer = Operator::Matrix { matrix: left.clone(), transposed, repeats };
    let rows = outer.shape().0;
    let compose = |part: &Part| {
        let width = part.operator.shape().1;
        let (operator, scale) = match (&part.operator, &part.scale) {
            (Operator::Identity(size), Weights::Same(_)) if *size == map.rows => (outer.clone(), part.scale.clone()),
            _ if rows == 1 => {
                let (mut weights, mut row) = (vec![0.0; map.rows], vec![0.0; width]);
                outer.add_product(true, &[1.0], &mut weights);
                Map { rows: map.rows, parts: vec![Part { column: 0, ..part.clone() }] }
                    .add_transposed_product(&weights, &mut row);
                (Operator::of(Dense::from_vec(1, width, row)), Weights::ONE)
            }
            _ => {
                check_entries(left.entries(), repeats)?;
                let outer = Part { row: 0, column: 0, operator: outer.clone(), scale: Weights::ONE };
                (Operator::of(matrix_product(&written_out(&outer, rows), &written_out(part, map.rows))?), Weights::ONE)
            }
        };
        Ok(Part { row: 0, column: part.column, operator, scale })
    };
    Ok(Map { rows, parts: map.parts.iter().map(compose).collect::<Result<_, EvalError>>()? })
}

fn matrix_product(left: &Matrix, right: &Matrix) -> Result<Matrix, EvalError> {
    if let (Matrix::Dense(left), Matrix::Dense(right)) = (left, right) {
        check_entries(left.nrows(), right.ncols())?;
        return Ok(product(view(left), view(right)).into());
    }
    let whole = left.to_sparse().times(&right.to_sparse());
    Ok(if 2 * whole.nonzeros() > whole.nrows() * whole.ncols() { whole.to_dense().into() } else { whole.into() })
}

/// The `rows` sums that `entries` describe, as `(new row, old row, weight)`.
fn rearranged(map: Map, rows: usize, entries: impl Iterator<Item = (usize, usize, f64)>) -> Result<Map, EvalError> {
    multiplied(&sparse(rows, map.rows, entries), false, 1, map)
}

fn transposed(map: Map, (rows, cols): (usize, usize)) -> Result<Map, EvalError> {
    if rows == 1 || cols == 1 {
        return Ok(map);
    }
    rearranged(map, rows * cols, (0..rows * cols).map(|old| (old / rows + old % rows * cols, old, 1.0)))
}

/// A map of one row repeated in `rows` rows. Any other map stays as it is.
pub(super) fn broadcast(map: Map, rows: usize) -> Result<Map, EvalError> {
    if map.rows != 1 || rows == 1 {
        Ok(map)
    } else {
        multiplied(&Dense::from_element(rows, 1, 1.0).into(), false, 1, map)
    }
}

/// `count` consecutive rows, from `first` on.
fn consecutive(map: Map, first: usize, count: usize) -> Result<Map, EvalError> {
    if !map.parts.iter().all(|part| matches!(part.operator, Operator::Identity(_))) {
        return rearranged(map, count, (0..count).map(|row| (row, first + row, 1.0)));
    }
    let cut = |part: &Part| {
        let (from, to) = (first.max(part.row), (first + count).min(part.row + part.operator.shape().0));
        let (skipped, size) = (from - part.row, to.checked_sub(from).filter(|size| *size > 0)?);
        let (operator, scale) = (Operator::Identity(size), window(&part.scale, skipped, size));
        Some(Part { row: from - first, column: part.column + skipped, operator, scale })
    };
    Ok(Map { rows: count, parts: map.parts.iter().filter_map(cut).collect() })
}

/// Puts `map` under the rows that `stack` has so far.
pub(super) fn append(stack: &mut Map, map: Map) {
    stack.parts.extend(map.parts.into_iter().map(|part| Part { row: part.row + stack.rows, ..part }));
    stack.rows += map.rows;
}

/// Makes maps from the columns to expressions' entries, taken by columns.
pub(super) struct Mapper<'a> {
    pub columns: &'a Columns,
    pub parameters: &'a Evaluator<'a>,
}

impl Mapper<'_> {
    pub fn map(&self, expr: &Expr) -> Result<Map, EvalError> {
        let (height, width) = self.columns.sizes(expr.shape())?;
        let rows = height * width;
        match expr.node() {
            _ if expr.is_constant() || rows == 0 => Ok(Map { rows, parts: Vec::new() }),
            Node::Symbol(_) => Ok(Map { rows, parts: vec![self.columns.part(expr)?] }),
            Node::Add(terms) => terms.iter().try_fold(Map { rows, parts: Vec::new() }, |mut sum, term| {
                if !term.is_constant() {
                    sum.parts.extend(broadcast(self.map(term)?, rows)?.parts);
                }
                Ok(sum)
            }),
            Node::Product(number, factors) if expr.is_affine() => {
                let (mut weights, mut map) = (Value::Scalar(number.value()), Map::default());
                for (base, power) in factors {
                    if base.is_constant() {
                        weights = weights.times(&self.parameters.narrow(base)?.map(|entry| entry.powi(*power))?)?;
                    } else {
                        map = broadcast(self.map(base)?, rows)?;
                    }
                }
                let weights = weights.weights()?;
                for part in &mut map.parts {
                    part.scale = part.scale.times(&window(&weights, part.row, part.operator.shape().0));
                }
                Ok(map)
            }
            Node::MatMul(chain) if expr.is_affine() => self.chain(chain),
            Node::Linear(linear, operand) => self.linear(linear, operand, (height, width)),
            Node::Stack(blocks) => self.stack(blocks, (height, width)),
            _ => Err(EvalError::Invalid(format!("`{expr}` is not affine"))),
        }
    }

    /// `factor*X`, or `factor'*X` if `flipped`, for an `X` of `repeats` columns.
    fn times(&self, factor: &Expr, flipped: bool, repeats: usize, map: Map) -> Result<Map, EvalError> {
        let (factor, flipped) =
            factor.operand_of(&Linear::Transpose).map_or((factor, flipped), |inner| (inner, !flipped));
        match self.parameters.value(factor)? {
            // A sum of features is kept as its coefficients.
            Value::Features(_) if flipped => Ok(map),
            Value::Features(kernel) => multiplied(&Matrix::Kernel(kernel), false, repeats, map),
            value => multiplied(&value.matrix()?, flipped, repeats, map),
        }
    }

    fn chain(&self, chain: &[Expr]) -> Result<Map, EvalError> {
        let place = chain.iter().position(|factor| !factor.is_constant()).unwrap_or(0);
        let (mut map, (mut height, mut width)) = (self.map(&chain[place])?, self.columns.sizes(chain[place].shape())?);
        for factor in chain[..place].iter().rev() {
            map = self.times(factor, false, width, map)?;
            height = self.columns.sizes(&crate::expr::Shape::vector(factor.shape().rows.clone()))?.0;
        }
        if place + 1 < chain.len() {
            map = transposed(map, (height, width))?;
            for factor in &chain[place + 1..] {
                map = self.times(factor, true, height, map)?;
            }
            width = map.rows / height.max(1);
            map = transposed(map, (width, height))?;
        }
        Ok(map)
    }

    fn linear(&self, linear: &Linear, operand: &Expr, (height, width): (usize, usize)) -> Result<Map, EvalError> {
        let (map, (old_height, old_width)) = (self.map(operand)?, self.columns.sizes(operand.shape())?);
        let (rows, old) = (height * width, |new: usize| new % height + new / height * old_height);
        if self.columns.kernel(&operand.shape().rows).is_some() && *linear != Linear::Transpose {
            return Err(EvalError::Features);
        }
        match linear {
            Linear::Reshape => Ok(map),
            Linear::Transpose => transposed(map, (old_height, old_width)),
            Linear::Total => multiplied(&Dense::from_element(1, map.rows, 1.0).into(), false, 1, map),
            Linear::Slice { row, col } => {
                let (top, left) = (self.parameters.scalar(row)?, self.parameters.scalar(col)?);
                if top < 0.0 || left < 0.0 || top as usize + height > old_height || left as usize + width > old_width {
                    return Err(EvalError::Invalid(format!("an index is outside `{operand}`")));
                }
                let first = top as usize + left as usize * old_height;
                match width == 1 || height == old_height {
                    true => consecutive(map, first, rows),
                    false => rearranged(map, rows, (0..rows).map(|new| (new, first + old(new), 1.0))),
                }
            }
            Linear::DiagonalMatrix => rearranged(map, rows, (0..height).map(|i| (i * (height + 1), i, 1.0))),
            Linear::Diagonal => rearranged(map, rows, (0..rows).map(|i| (i, i * (old_height + 1), 1.0))),
            Linear::Diff => {
                rearranged(map, rows, (0..rows).flat_map(|new| [(new, old(new), -1.0), (new, old(new) + 1, 1.0)]))
            }
            Linear::Cumsum => {
                check_entries(height, height)?;
                multiplied(&Dense::from_fn(height, height, |i, j| f64::from(j <= i)).into(), false, width, map)
            }
        }
    }

    fn stack(&self, blocks: &[Vec<Expr>], (height, width): (usize, usize)) -> Result<Map, EvalError> {
        let (mut whole, mut top) = (Map { rows: height * width, parts: Vec::new() }, 0);
        for row in blocks {
            let (mut first, mut tall) = (top, 0);
            for block in row {
                let (mut map, sizes) = (self.map(block)?, self.columns.sizes(block.shape())?);
                tall = sizes.0;
                if sizes.1 > 1 && tall < height && !map.parts.is_empty() {
                    let spread = (0..map.rows).map(|old| (old % tall + old / tall * height, old, 1.0));
                    map = rearranged(map, (sizes.1 - 1) * height + tall, spread)?;
                }
                whole.parts.extend(map.parts.into_iter().map(|part| Part { row: part.row + first, ..part }));
                first += sizes.1 * height;
            }
            top += tall;
        }
        Ok(whole)
    }
}
