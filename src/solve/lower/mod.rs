//! From a split problem and its parameters' values to the numbers that engines work on, and back.

mod base;
mod columns;
mod linear;

pub(super) use base::separable;
pub use columns::Columns;

use super::{Block, Point, Program};
use crate::duality::{self, Split, Usage};
use crate::expr::{EvalError, Evaluator, Expr, Over, Value, affine};
use crate::linalg::{Compressed, Map, Matrix, Operator, Part, Sparse, Weights};
use crate::prox::{Base, Curve, Form, Function};
use columns::entries_of;
use linear::Mapper;
use std::ops::Range;

/// A program, with the way back to the split that it came from.
#[derive(Clone, Debug)]
pub struct Lowered {
    pub program: Program,
    pub columns: Columns,
    /// For each block of the split, its blocks in the program: one, or one for each entry.
    pub places: Vec<Range<usize>>,
}

/// Whether a function over entries has a parameter that differs from entry to entry.
fn differs_by_entry(body: &Expr) -> bool {
    match body.node() {
        _ if !body.is_scalar() => true,
        _ if body.is_constant() => false,
        node => {
            let mut found = false;
            node.for_each_child(&mut |child| found = found || differs_by_entry(child));
            found
        }
    }
}

/// The block with its own curve at each entry, as one block for each.
pub(super) fn by_entry(block: &Block, curves: Vec<Curve>, columns: usize) -> Vec<Block> {
    let matrix = block.map.to_sparse(columns);
    let one = |(entry, curve): (usize, Curve)| {
        let mut parts = Vec::new();
        for (row, place) in block.function.places(entry).enumerate() {
            let (indices, values) = matrix.by_row().lane(place);
            parts.push(if let ([column], [scale]) = (indices, values) {
                Part { row, column: *column as usize, operator: Operator::Identity(1), scale: Weights::Same(*scale) }
            } else {
                let lane = Compressed { starts: vec![0, values.len()], indices: indices.into(), values: values.into() };
                Part { row, column: 0, operator: Operator::of(Sparse::from_rows(columns, lane)), scale: Weights::ONE }
            });
        }
        let (form, weights) = (block.function.form, Weights::Same(block.function.weights.at(entry)));
        Block {
            function: Function { base: Base::Curve(curve), form, groups: 1, width: 1, weights },
            map: Map { rows: parts.len(), parts },
            offset: block.function.places(entry).map(|place| block.offset[place]).collect(),
        }
    };
    curves.into_iter().enumerate().map(one).collect()
}

impl Mapper<'_> {
    /// Adds the rows of an affine expression, which fills `count` of them, to a block.
    fn append(&self, block: &mut Block, expr: &Expr, count: usize) -> Result<(), EvalError> {
        linear::append(&mut block.map, linear::broadcast(self.map(expr)?, count)?);
        block.offset.extend(entries_of(&self.parameters.narrow(&affine::constant_part(expr))?, count)?);
        Ok(())
    }

    /// A block that is not convex keeps its rows and weights, under the function 0.
    fn blocks(&self, block: &duality::Block) -> Result<Vec<Block>, EvalError> {
        let (lambda, (rows, cols)) = (&block.function, self.columns.sizes(block.arg.shape())?);
        let (mut groups, mut width, sizes) = match lambda.over {
            Over::Entries => (rows * cols, 1, (1, 1)),
            Over::Rows if block.arg.shape().is_matrix() => (rows, cols, (cols, 1)),
            _ => (1, rows * cols, (rows, cols)),
        };
        let is_varied = block.is_convex && lambda.over == Over::Entries && differs_by_entry(&lambda.body);
        let (mut base, factor) = match lambda.over {
            _ if !block.is_convex || is_varied => (Base::Curve(Curve::interval(f64::NEG_INFINITY, f64::INFINITY)), 1.0),
            Over::Entries => (Base::Curve(base::curve(lambda, 0, self.parameters)?), 1.0),
            _ if block.arg.shape().len().is_none()
                && lambda.body == crate::expr::build::total(&lambda.formal.pow(2)) =>
            {
                (Base::Curve(Curve::square(1.0)), 1.0)
            }
            _ => base::whole(&lambda.body, &lambda.formal, sizes, self.parameters)?,
        };
        let (height, weights) = match &block.usage {
            Usage::Weighted(weight) => (None, self.parameters.narrow(weight)?.weights()?),
            Usage::Epigraph(height) => (Some(height), Weights::ONE),
        };
        if let Some(kernel) = self.columns.kernel(&block.arg.shape().rows) {
            let is_square = matches!((&base, Curve::square(1.0)), (Base::Curve(Curve::Quadratic(a)), Curve::Quadratic(b)) if *a == b);
            if !is_square || cols > 1 || block.scale.is_some() {
                return Err(EvalError::Features);
            }
            (base, groups, width) = (Base::Quadratic(Matrix::Kernel(kernel.clone())), 1, rows);
        }
        let form = match (&block.scale, height) {
            (None, None) => Form::Plain,
            (None, Some(_)) => Form::Epigraph,
            (Some(_), None) => Form::Perspective,
            (Some(_), Some(_)) => Form::PerspectiveEpigraph,
        };
        let weights = if factor == 1.0 { weights } else { weights.times(&Weights::Same(factor)) };
        let function = Function { base, form, groups, width, weights };
        let mut lowered = Block { function, map: Map::default(), offset: Vec::new() };
        self.append(&mut lowered, &block.arg, groups * width)?;
        for extra in block.scale.iter().chain(height) {
            self.append(&mut lowered, extra, groups)?;
        }
        if !is_varied {
            return Ok(vec![lowered]);
        }
        let curves = crate::calculus::scalar::Curves::new(lambda, self.parameters)?;
        let curves = (0..groups).map(|entry| curves.at(entry)).collect::<Result<_, _>>()?;
        Ok(by_entry(&lowered, curves, self.columns.count()))
    }

    /// The cost of each column, and the constant.
    fn cost(&self, cost: &Expr) -> Result<(Vec<f64>, f64), EvalError> {
        let (mut found, mut total) = (Vec::new(), vec![0.0; self.columns.count()]);
        let constant = affine::adjoint(cost, &1.into(), &mut |variable, weight| found.push((variable.clone(), weight)));
        for (variable, weight) in found {
            let map = self.map(&variable)?;
            let weights = match self.parameters.narrow(&weight)? {
                Value::Span(kernel, of) => {
                    Value::from(Matrix::Kernel(kernel)).matmul(false, &Matrix::Dense(of).into())?
                }
                weights => weights,
            };
            map.add_transposed_product(&weights.entries(map.rows)?, &mut total);
        }
        Ok((total, self.parameters.scalar(&constant)?))
    }
}

impl Lowered {
    /// # Errors
    /// If a parameter has no value, or an array is too large.
    pub fn new(split: &Split, parameters: &Evaluator<'_>) -> Result<Self, EvalError> {
        let uses: Vec<&Expr> = split.blocks.iter().map(|block| &block.arg).chain([&split.cost]).collect();
        let columns = Columns::new(&split.variables, &uses, parameters)?;
        let mapper = Mapper { columns: &columns, parameters };
        let ((cost, constant), mut blocks, mut places) = (mapper.cost(&split.cost)?, Vec::new(), Vec::new());
        for block in &split.blocks {
            let first = blocks.len();
            blocks.extend(mapper.blocks(block)?);
            places.push(first..blocks.len());
        }
        Ok(Lowered { program: Program { cost, constant, blocks }, columns, places })
    }

    /// The point at which some variables have these values, and all else is zero.
    ///
    /// # Errors
    /// If a value does not have its variable's size.
    pub fn point(&self, values: &[(Expr, Value)]) -> Result<Point, EvalError> {
        let y = self.program.blocks.iter().map(|block| vec![0.0; block.offset.len()]).collect();
        Ok(Point { x: self.columns.stack(values)?, y })
    }

    /// Each of `variables` with its value at `x`.
    ///
    /// # Errors
    /// If one is not the program's.
    pub fn values(&self, variables: &[Expr], x: &[f64]) -> Result<Vec<(Expr, Value)>, EvalError> {
        variables.iter().map(|variable| Ok((variable.clone(), self.columns.value(variable, x)?))).collect()
    }

    /// The dual variables of the split's block at `index`, with their values: first that of its argument.
    ///
    /// # Errors
    /// If a size has no value.
    pub fn duals(&self, split: &Split, index: usize, point: &Point) -> Result<Vec<(Expr, Value)>, EvalError> {
        let (block, place) = (&split.blocks[index], self.places[index].clone());
        let variables = [&block.dual].into_iter().chain(&block.scale_dual).chain(&block.height_dual);
        let pieces = || self.program.blocks[place.clone()].iter().zip(&point.y[place.clone()]);
        let value_of = |(part, variable): (usize, &Expr)| {
            let mut entries = Vec::new();
            for (lowered, y) in pieces() {
                let Function { groups, width, form, weights, .. } = &lowered.function;
                if self.columns.kernel(&variable.shape().rows).is_some() {
                    // The program has the kernel times these coefficients.
                    let weight = weights.at(0) * if form.is_epigraph() { -y[*width] } else { 1.0 };
                    entries.extend(lowered.argument(&point.x)[..*width].iter().map(|z| 2.0 * weight * z));
                } else {
                    entries
                        .extend(&y[if part == 0 { 0 } else { groups * (width + part - 1) }..groups * (width + part)]);
                }
            }
            let mut value = self.columns.shaped(variable.shape(), entries)?;
            if variable.shape().is_matrix() && variable.is_symmetric() {
                value = value.zip(&value.transpose()?, f64::midpoint)?;
            }
            Ok((variable.clone(), value))
        };
        variables.enumerate().map(value_of).collect()
    }
}
