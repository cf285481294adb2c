//! Newton's equations `(A'*H*A + damping*I)*d = r`: conjugate gradients, with a factorisation to lean on.

use super::envelope::{DenseBlock, Hessian};
use super::factor::{Factor, Parts};
use super::model::{Model, assemble, entries, times, transposed_times};
use crate::linalg::vector::{add_scaled, dot};

/// The most arithmetic to spend on writing out the blocks that are known only by their products.
const MOST_BLOCK_WORK: f64 = 1e7;

/// Solves `product(x) = target`, until the residual has shrunk by the first of `stop`, or after the second many steps.
pub fn conjugate_gradients(
    target: &[f64],
    product: &mut dyn FnMut(&[f64]) -> Vec<f64>,
    precondition: &mut dyn FnMut(&mut [f64]),
    stop: (f64, usize),
) -> Vec<f64> {
    let (mut x, mut residual, mut direction) = (vec![0.0; target.len()], target.to_vec(), target.to_vec());
    precondition(&mut direction);
    let mut size = dot(&residual, &direction);
    let enough = stop.0 * stop.0 * size;
    for _ in 0..stop.1 {
        let image = product(&direction);
        let length = size / dot(&direction, &image);
        if !(length > 0.0 && length.is_finite()) {
            break;
        }
        add_scaled(&mut x, length, &direction);
        add_scaled(&mut residual, -length, &image);
        let mut next = residual.clone();
        precondition(&mut next);
        let last = std::mem::replace(&mut size, dot(&residual, &next));
        if size <= enough {
            break;
        }
        add_scaled(&mut next, size / last, &direction);
        direction = next;
    }
    x
}

/// What one model's Newton systems share.
pub struct Newton<'a> {
    model: &'a Model,
    /// The upper triangle of the model's own Hessian in `x`.
    own: Vec<(usize, usize, f64)>,
    /// Whether sparse factors have been seen to fill in.
    fills_in: bool,
}

/// One factored system.
pub struct System {
    pub hessian: Hessian,
    damping: f64,
    factor: Factor,
    /// Whether the factor is of the system itself, and not only of one like it.
    exact: bool,
}

impl<'a> Newton<'a> {
    pub fn new(model: &'a Model) -> Self {
        let own = model.matrix.transpose().times(&model.curvature.times(&model.matrix));
        Newton { model, own: entries(&own, 0, 0).filter(|(i, j, _)| i <= j).collect(), fills_in: false }
    }

    /// The columns that a block's rows use.
    fn columns_of(&self, block: &DenseBlock) -> Vec<usize> {
        let by_row = self.model.matrix.by_row();
        let used = &by_row.indices[by_row.starts[block.rows.start]..by_row.starts[block.rows.end]];
        let mut columns: Vec<usize> = used.iter().map(|&column| column as usize).collect();
        columns.sort_unstable();
        columns.dedup();
        columns
    }

    fn write_out(&self, block: &DenseBlock, columns: &[usize], upper: &mut Vec<(usize, usize, f64)>) {
        let part_of = |&column: &usize| {
            let (rows, values) = self.model.matrix.by_column().lane(column);
            let [from, to] =
                [block.rows.start, block.rows.end].map(|end| rows.partition_point(|&row| (row as usize) < end));
            rows[from..to]
                .iter()
                .map(|&row| row as usize - block.rows.start)
                .zip(values[from..to].iter().copied())
                .collect()
        };
        let parts: Vec<Vec<(usize, f64)>> = columns.iter().map(part_of).collect();
        for (last, part) in parts.iter().enumerate() {
            let mut change = vec![0.0; block.rows.len()];
            part.iter().for_each(|&(row, value)| change[row] = value);
            let response = (block.product)(&change);
            for (other, &column) in parts[..=last].iter().zip(columns) {
                let sum: f64 = other.iter().map(|&(row, value)| value * response[row]).sum();
                upper.push((column, columns[last], block.weight * sum));
            }
        }
    }

    /// The matrix in parts, and whether they are exact.
    fn parts(&self, hessian: &Hessian) -> (Parts, bool) {
        let (mut upper, mut diagonal, mut exact) = (self.own.clone(), hessian.diagonal.clone(), true);
        for block in &hessian.blocks {
            let (columns, size) = (self.columns_of(block), block.rows.len() as f64);
            if columns.len() as f64 * size.powf(1.5) <= MOST_BLOCK_WORK {
                self.write_out(block, &columns, &mut upper);
            } else {
                let mut rng = fastrand::Rng::with_seed(0);
                let probe: Vec<f64> = block.rows.clone().map(|_| if rng.bool() { 1.0 } else { -1.0 }).collect();
                diagonal[block.rows.clone()].fill(block.weight * dot(&probe, &(block.product)(&probe)) / size);
                exact = false;
            }
        }
        let (mut picks, mut weights) = (Vec::new(), Vec::new());
        for (row, &weight) in diagonal.iter().enumerate().filter(|(_, weight)| **weight > 0.0) {
            picks.push((weights.len(), row, 1.0));
            weights.push(weight);
        }
        for outer in &hessian.outers {
            let root = outer.weight.abs().sqrt();
            picks.extend(outer.entries.iter().map(|&(row, entry)| (weights.len(), row, root * entry)));
            weights.push(outer.weight.signum());
        }
        let rows = assemble(weights.len(), self.model.rows(), picks).times(&self.model.matrix);
        (Parts { upper, rows, weights }, exact)
    }

    /// `None` if the numbers have overflowed.
    pub fn factor(&mut self, hessian: Hessian, damping: f64) -> Option<System> {
        let (parts, exact) = self.parts(&hessian);
        let factor = parts.factor(damping, self.fills_in)?;
        self.fills_in |= factor.has_filled_in(self.model.columns());
        Some(System { hessian, damping, factor, exact })
    }
}

impl System {
    pub fn solve(&mut self, model: &Model, target: &[f64]) -> Vec<f64> {
        let mut product = |x: &[f64]| {
            let mut image = transposed_times(&model.matrix, &self.hessian.times(model, &times(&model.matrix, x)));
            add_scaled(&mut image, self.damping, x);
            image
        };
        let mut precondition = |x: &mut [f64]| self.factor.solve(x);
        conjugate_gradients(target, &mut product, &mut precondition, if self.exact { (1e-8, 12) } else { (1e-3, 300) })
    }
}
