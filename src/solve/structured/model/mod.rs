//! A program read as `loss(A*x) + penalty(x) + cost'*x`, which is all that the engines here ask about.

mod design;
mod jets;
mod loss;
mod penalty;
mod spans;
mod survey;

pub use design::Design;
pub use loss::{Expansion, Loss, is_smooth};
pub use spans::{Kind, Span, Spans, Table, clamp};
pub use survey::{Survey, Unit};

use crate::linalg::{Matrix, Operator, Part, Weights, vector};
use crate::prox::vector::Norm2;
use crate::prox::{Base, Form, Function};
use crate::solve::{Block, Point, Program};
use penalty::Penalty;

/// `weight*v'*matrix*v` for the variables `v` from `first` on.
#[derive(Debug)]
pub struct Bowl<'a> {
    pub block: usize,
    pub first: usize,
    pub matrix: &'a Matrix,
    pub weight: f64,
    scale: f64,
}

impl<'a> Bowl<'a> {
    fn read(index: usize, block: &'a Block) -> Option<Self> {
        let (Base::Quadratic(matrix), 1) = (&block.function.base, block.function.groups) else { return None };
        let &Part { column: first, scale: Weights::Same(scale), .. } = on_variables(block)? else { return None };
        let weight = block.function.weights.at(0) * scale * scale;
        block.offset.iter().all(|offset| *offset == 0.0).then_some(Self { block: index, first, matrix, weight, scale })
    }

    pub fn gradient(&self, x: &[f64]) -> Vec<f64> {
        let mut product = vec![0.0; self.matrix.nrows()];
        self.matrix.add_product(&x[self.first..][..product.len()], &mut product);
        product.iter().map(|entry| 2.0 * self.weight * entry).collect()
    }

    /// The block's dual vector.
    pub fn dual(&self, gradient: &[f64]) -> Vec<f64> {
        gradient.iter().map(|entry| entry / self.scale).collect()
    }
}

#[derive(Debug)]
pub struct Model<'a> {
    pub program: &'a Program,
    pub design: Design,
    pub loss: Loss<'a>,
    pub penalty: Penalty<'a>,
    pub bowl: Option<Bowl<'a>>,
}

/// The block's one part, if its argument is a range of the variables, each scaled by a number that is not zero.
pub fn on_variables(block: &Block) -> Option<&Part> {
    let [part @ Part { operator: Operator::Identity(size), .. }] = &block.map.parts[..] else { return None };
    let invertible = match &part.scale {
        Weights::Same(scale) => scale.is_normal(),
        Weights::Each(scales) => scales.iter().all(|scale| scale.is_normal()),
    };
    (*size == block.map.rows && invertible).then_some(part)
}

fn is_norm2(function: &Function) -> bool {
    matches!(&function.base, Base::Vector(norm) if norm.is::<Norm2>())
}

/// The weight of each entry, where the function has one for each group.
fn entry_weights(function: &Function) -> Weights {
    match &function.weights {
        Weights::Each(each) if function.width > 1 => Weights::Each(each.repeat(function.width).into()),
        weights => weights.clone(),
    }
}

impl<'a> Model<'a> {
    /// With `allow_tasks`, `A*X` stays a product of one matrix with several columns.
    pub fn read(program: &'a Program, allow_tasks: bool) -> Option<Self> {
        let (mut penalty, mut rest, mut bowl) = (Penalty::zero(program.cost.len()), Vec::new(), None);
        for (index, block) in program.blocks.iter().enumerate() {
            (block.function.form == Form::Plain).then_some(())?;
            if let Some(found) = Bowl::read(index, block).filter(|_| bowl.is_none()) {
                bowl = Some(found);
            } else if !block.offset.is_empty() && !penalty.take_curve(index, block)? {
                rest.push((index, block));
            }
        }
        rest.retain(|&(index, block)| !penalty.take_groups(index, block));
        let (design, loss) = read_losses(&rest, program.cost.len(), allow_tasks)?;
        Some(Self { program, design, loss, penalty, bowl })
    }

    /// Whether the variables feel nothing but the losses, so that shrinking the losses' duals shrinks their pull.
    pub fn may_shrink(&self) -> bool {
        self.bowl.is_none() && self.program.cost.iter().all(|cost| *cost == 0.0)
    }

    /// The terms that are affine in `x`.
    pub fn affine(&self, x: &[f64]) -> f64 {
        self.program.constant + vector::dot(&self.program.cost, x)
    }

    /// The variables that no term holds, such as an intercept.
    pub fn free_variables(&self) -> Vec<usize> {
        let is_free = self.penalty.curves.map(Spans::is_free);
        (0..is_free.len()).filter(|&variable| is_free[variable] && !self.penalty.grouped[variable]).collect()
    }

    /// The starting point, moved into the penalty's domain.
    pub fn start(&self, start: Option<&Point>) -> Vec<f64> {
        let usable =
            start.filter(|start| start.x.len() == self.program.cost.len() && start.x.iter().all(|x| x.is_finite()));
        let mut x = usable.map_or_else(|| vec![0.0; self.program.cost.len()], |start| start.x.clone());
        self.penalty.project(&mut x);
        x
    }

    /// The point whose losses have the duals `shrink*slopes`, given the `pull` of `slopes`.
    pub fn point(&self, x: &[f64], slopes: &[f64], pull: &[f64], shrink: f64) -> Point {
        let mut y = vec![Vec::new(); self.program.blocks.len()];
        let mut pull: Vec<f64> = pull.iter().map(|pull| shrink * pull).collect();
        if let Some(bowl) = &self.bowl {
            let gradient = bowl.gradient(x);
            vector::add_scaled(&mut pull[bowl.first..], -1.0, &gradient);
            y[bowl.block] = bowl.dual(&gradient);
        }
        self.loss.share(slopes, shrink, &mut y);
        self.penalty.share(pull, &mut y);
        Point { x: x.to_vec(), y }
    }
}

/// Stacks `blocks`, each given with its index in the program.
pub fn read_losses<'a>(
    blocks: &[(usize, &'a Block)],
    variables: usize,
    allow_tasks: bool,
) -> Option<(Design, Loss<'a>)> {
    let loss = Loss::read(blocks)?;
    let (design, scale) = Design::read(&Vec::from_iter(blocks.iter().map(|entry| entry.1)), variables, allow_tasks)?;
    Some((design, Loss { scale, ..loss }))
}
