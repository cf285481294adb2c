//! The numbers that engines work on.

use crate::linalg::Map;
use crate::prox::{Base, Function};

/// `minimize cost'*x + constant + sum of f_i(A_i*x + b_i)` over a free `x`.
#[derive(Clone, Debug)]
pub struct Program {
    /// One entry for each entry of `x`.
    pub cost: Vec<f64>,
    pub constant: f64,
    pub blocks: Vec<Block>,
}

/// One term `function(map*x + offset)`. A constraint is a block whose function is an indicator.
#[derive(Clone, Debug)]
pub struct Block {
    pub function: Function,
    pub map: Map,
    pub offset: Vec<f64>,
}

/// A primal point with a dual vector for each block.
///
/// At an optimum `y[i]` is a subgradient of `f_i` at `A_i*x + b_i`, and `cost + sum of A_i'*y[i]` is 0.
#[derive(Clone, Debug, Default)]
pub struct Point {
    pub x: Vec<f64>,
    pub y: Vec<Vec<f64>>,
}

impl Program {
    /// How many numbers its matrices would hold, were each written out.
    pub fn entries(&self) -> usize {
        let of_block = |block: &Block| match &block.function.base {
            Base::Quadratic(matrix) => block.map.entries() + matrix.entries(),
            _ => block.map.entries(),
        };
        self.blocks.iter().map(of_block).sum()
    }
}

impl Block {
    /// `A*x + b`
    pub fn argument(&self, x: &[f64]) -> Vec<f64> {
        let mut z = self.offset.clone();
        self.map.add_product(x, &mut z);
        z
    }
}
