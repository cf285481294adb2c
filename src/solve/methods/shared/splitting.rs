//! For methods that give each block a copy `z` of its argument.

use super::{distance, moved, symbols};
use crate::duality::Usage;
use crate::expr::{Expr, build};
use crate::model::Problem;
use crate::prox::{Base, Form};
use crate::solve::Block;
use crate::solve::general::conjugate_gradients;
use crate::solve::methods::study::{Study, slope};

/// The prox of a block's function at `z`.
pub fn prox(block: &Block, mut z: Vec<f64>, step: f64) -> Vec<f64> {
    let function = &block.function;
    if let (Base::Quadratic(_), Form::Plain, 1) = (&function.base, function.form, function.groups) {
        // Products cost far less than the eigenvectors that the function's own prox finds each time.
        let mut product = |u: &[f64]| moved(u, step * function.weights.at(0), &slope(&function.base, u));
        return conjugate_gradients(&z, &mut product, &mut |_| (), (1e-15, 10 * z.len()));
    }
    function.prox(&mut z, step);
    z
}

/// The weight that sets dual steps against primal ones. Unless it is fixed, it is drawn towards the ratio of the
/// distances that the two sides have gone, at ever longer intervals.
pub struct Balance {
    pub weight: f64,
    is_fixed: bool,
    count: usize,
    /// The primal and dual points at the last review, and when the next is due.
    marks: (Vec<f64>, Vec<f64>),
    due: usize,
}

impl Balance {
    pub fn new(fixed: Option<f64>) -> Self {
        Balance { weight: fixed.unwrap_or(1.0), is_fixed: fixed.is_some(), count: 0, marks: Default::default(), due: 1 }
    }

    /// Counts an iteration, and says whether the weight changed.
    pub fn review(&mut self, points: impl FnOnce() -> (Vec<f64>, Vec<f64>)) -> bool {
        self.count += 1;
        if self.is_fixed || self.count < self.due {
            return false;
        }
        self.due = self.count + 10 + self.count / 2;
        let (primal, dual) = std::mem::replace(&mut self.marks, points());
        if self.count == 1 {
            return false;
        }
        let ratio = distance(&dual, &self.marks.1) / distance(&primal, &self.marks.0);
        let change = if ratio.is_nan() { 1.0 } else { (ratio / self.weight).sqrt().clamp(0.1, 10.0) };
        self.weight *= change;
        true
    }
}

/// One block, written with a copy of its argument.
pub struct Piece {
    /// What tells its symbols from those of the other blocks.
    suffix: String,
    pub arg: Expr,
    pub copy: Expr,
    /// In `copy`.
    pub function: Expr,
}

impl Piece {
    /// A new variable of the argument's shape.
    pub fn named(&self, problem: &Problem, letter: &str) -> Expr {
        Expr::variable_like(symbols::free_name(problem, &format!("{letter}{}", self.suffix)), &self.arg)
    }
}

/// The blocks at `copied` and then the others, in symbols, if no function has another inside it.
pub fn pieces(study: &Study<'_>, copied: &[usize]) -> Option<(Vec<Piece>, Vec<Piece>)> {
    let (mut chosen, mut others) = (Vec::new(), Vec::new());
    for (block, places) in study.split.blocks.iter().zip(&study.lowered.places) {
        let (Usage::Weighted(weight), None) = (&block.usage, &block.scale) else { return None };
        let list = if copied.binary_search(&places.start).is_ok() { &mut chosen } else { &mut others };
        let suffix = if copied.len() > 1 { (list.len() + 1).to_string() } else { String::new() };
        let copy = Expr::variable_like(symbols::free_name(study.problem, &format!("z{suffix}")), &block.arg);
        let value = build::apply(block.function.clone(), copy.clone(), None);
        let function = if value.as_set().is_some() { value.narrowed() } else { build::total(&(weight * value)) };
        list.push(Piece { suffix, arg: block.arg.clone(), copy, function });
    }
    Some((chosen, others))
}

/// `weight*K'*K*x`, where `K` stacks the maps of the blocks at `places`.
pub fn gram(study: &Study<'_>, places: &[usize], weight: f64, x: &[f64]) -> Vec<f64> {
    let mut image = vec![0.0; x.len()];
    for block in places.iter().map(|&place| &study.program.blocks[place]) {
        let mut z = vec![0.0; block.offset.len()];
        block.map.add_product(x, &mut z);
        block.map.add_transposed_product(&super::scaled(&z, weight), &mut image);
    }
    image
}
