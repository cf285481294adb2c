//! For smooth losses with one term that is known only by its prox: proximal gradient steps with momentum, then
//! with Anderson extrapolation.

use super::anderson::Anderson;
use super::model::{Design, Expansion, Loss, is_smooth, on_variables, read_losses};
use super::referee::{Estimate, Referee};
use crate::linalg::{Weights, factor, product, vector, view};
use crate::prox::{Base, Form, Function};
use crate::solve::{Block, Ending, Point, Program};
use faer::MatRef;

struct Split<'a> {
    program: &'a Program,
    design: Design,
    loss: Loss<'a>,
    /// The index of the block `g(scale*x + offset)`.
    rough: usize,
    scale: f64,
}

/// `x = prox(z)`, with the loss there.
struct Iterate {
    z: Vec<f64>,
    x: Vec<f64>,
    loss: Expansion,
    pull: Vec<f64>,
    /// The next `z` of the plain iteration, and its distance from this one.
    next: Vec<f64>,
    distance: f64,
}

fn difference(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a - b).collect()
}

fn prox(function: &Function, z: &mut [f64], step: f64) {
    if low_rank_prox(function, z, step).is_none() {
        function.prox(z, step);
    }
}

/// The prox of a function of singular values, from the eigenvectors of `Z'*Z`, which cost half as much as singular
/// vectors. They are as good only for the large values, so this gives up unless the prox removes the others.
fn low_rank_prox(function: &Function, z: &mut [f64], step: f64) -> Option<()> {
    let (Base::Vector(base), 1) = (&function.base, function.groups) else { return None };
    let spectral = base.as_spectral().filter(|spectral| !spectral.symmetric)?;
    let (matrix, is_wide) =
        (MatRef::from_column_major_slice(z, spectral.rows, spectral.cols), spectral.rows < spectral.cols);
    let tall = if is_wide { matrix.transpose() } else { matrix };
    let (squares, vectors) = factor::eigen(&product(tall.transpose(), tall))?;
    let values: Vec<f64> = squares.iter().map(|square| square.max(0.0).sqrt()).collect();
    let mut shrunk = values.clone();
    spectral.inner.prox(&mut shrunk, step * function.weights.at(0));
    let first = shrunk
        .iter()
        .position(|value| *value != 0.0)
        .filter(|&first| values[first] > 0.01 * values[values.len() - 1])?;
    let kept = view(&vectors).get(.., first..);
    let mut left = product(tall, kept);
    left.column_iter_mut().zip(first..).for_each(|(mut column, index)| column *= shrunk[index] / values[index]);
    let (left, right) = if is_wide { (kept, view(&left)) } else { (view(&left), kept) };
    z.copy_from_slice(product(left, right.transpose()).as_slice());
    Some(())
}

/// `None` unless the program has this form.
pub fn run(program: &Program, start: Option<&Point>, referee: &mut Referee<'_>) -> Option<Ending> {
    let split = Split::read(program)?;
    let x = start.map(|start| start.x.clone()).filter(|x| x.len() == program.cost.len());
    let mut z = x.unwrap_or_else(|| vec![0.0; program.cost.len()]);
    let loss = split.loss.expand(&split.design.times(&z));
    let pull = split.design.pull(&program.cost, &loss.slopes);
    let bend: f64 = split.design.times(&pull).iter().zip(&loss.curvatures).map(|(t, bend)| bend * t * t).sum();
    let mut step = Some(vector::dot(&pull, &pull) / bend).filter(|step| step.is_normal() && loss.value.is_finite())?;
    vector::add_scaled(&mut z, step, &pull);
    let (mut at, mut anderson) = (split.visit(z, step), Anderson::new(8));
    // Momentum covers long straight stretches, on which Anderson's model is singular. It lasts until it overshoots.
    let mut momentum = Some((1.0, at.z.clone()));
    loop {
        if let Some(ending) = referee.review(split.estimate(&at, step), 60, &mut || split.point(&at)) {
            return Some(ending);
        }
        anderson.record(at.z.clone(), &at.next);
        let next = if let Some((count, previous)) = momentum.take() {
            let (mut z, velocity) = (at.next.clone(), difference(&at.next, &previous));
            vector::add_scaled(&mut z, count / (count + 2.0), &velocity);
            let next = split.visit(z, step);
            if vector::dot(&difference(&next.next, &next.z), &velocity) >= 0.0 {
                momentum = Some((count + 1.0, at.next.clone()));
            }
            next
        } else {
            let leap = anderson.extrapolate().map(|z| split.visit(z, step)).filter(|leap| leap.distance <= at.distance);
            leap.unwrap_or_else(|| {
                anderson.clear();
                momentum = Some((1.0, at.next.clone()));
                split.visit(at.next.clone(), step)
            })
        };
        let (moved, turned) = (difference(&next.x, &at.x), difference(&at.pull, &next.pull));
        let bend = vector::dot(&turned, &turned) / vector::dot(&turned, &moved);
        at = next;
        // Steps are sure to contract only below 2 over the curvature. Rounding says nothing about that.
        if step * bend > 1.8 && vector::norm2(&moved) > 1e-12 * vector::norm2(&at.x) {
            step = 1.2 / bend;
            anderson.clear();
            vector::add_scaled(&mut at.x, step, &at.pull);
            at = split.visit(at.x, step);
        }
    }
}

impl<'a> Split<'a> {
    fn read(program: &'a Program) -> Option<Self> {
        program.blocks.iter().all(|block| block.function.form == Form::Plain).then_some(())?;
        let smooth =
            |(_, block): &(usize, &Block)| matches!(&block.function.base, Base::Curve(curve) if is_smooth(curve));
        let (losses, others): (Vec<_>, Vec<_>) = program.blocks.iter().enumerate().partition(smooth);
        let [(rough, block)] = others[..] else { return None };
        let Weights::Same(scale) = on_variables(block)?.scale else { return None };
        (block.map.rows == program.cost.len() && !matches!(block.function.base, Base::Quadratic(_))).then_some(())?;
        let (design, loss) = read_losses(&losses, program.cost.len(), true)?;
        (!design.has_kernel()).then_some(Self { program, design, loss, rough, scale })
    }

    fn visit(&self, z: Vec<f64>, step: f64) -> Iterate {
        let block = &self.program.blocks[self.rough];
        let mut x = block.argument(&z);
        prox(&block.function, &mut x, step * self.scale * self.scale);
        x.iter_mut().zip(&block.offset).for_each(|(x, offset)| *x = (*x - offset) / self.scale);
        let loss = self.loss.expand(&self.design.times(&x));
        let (pull, mut next) = (self.design.pull(&self.program.cost, &loss.slopes), x.clone());
        vector::add_scaled(&mut next, step, &pull);
        let distance = if loss.value.is_finite() { vector::norm2(&difference(&next, &z)) } else { f64::INFINITY };
        Iterate { z, x, loss, pull, next, distance }
    }

    fn estimate(&self, at: &Iterate, step: f64) -> Estimate {
        let block = &self.program.blocks[self.rough];
        let argument = block.argument(&at.x);
        // A homogeneous function is the product of its argument with any subgradient there.
        let rough = match block.function.base.is_homogeneous() {
            true => vector::dot(&difference(&at.z, &at.x), &argument) / (step * self.scale),
            false => Some(block.function.value(&argument)).filter(|value| value.is_finite()).unwrap_or(0.0),
        };
        let primal = at.loss.value + rough + self.program.constant + vector::dot(&self.program.cost, &at.x);
        Estimate { primal, gap: 0.5 * at.distance / step * vector::norm2(&argument) / self.scale.abs(), residual: 0.0 }
    }

    fn point(&self, at: &Iterate) -> Point {
        let function = &self.program.blocks[self.rough].function;
        let (mut own, mut shrink): (Vec<f64>, _) = (at.pull.iter().map(|pull| pull / self.scale).collect(), 1.0);
        // The prox of a homogeneous function is what lies outside the conjugate's domain, and is normal to it.
        // Shrinking onto that supporting plane is a Newton step on the domain's gauge.
        for round in 0..if function.base.is_homogeneous() { 6 } else { 0 } {
            let mut excess = own.clone();
            function.prox(&mut excess, 1.0);
            let beyond = vector::dot(&excess, &excess) / vector::dot(&excess, &own);
            if round == 5 || !(1e-14..0.1).contains(&beyond) || self.program.cost.iter().any(|cost| *cost != 0.0) {
                vector::add_scaled(&mut own, -1.0, &excess);
                break;
            }
            let factor = 1.0 - if round == 0 { 2.0 } else { 1.5 } * beyond;
            own.iter_mut().for_each(|own| *own *= factor);
            shrink *= factor;
        }
        let mut y = vec![Vec::new(); self.program.blocks.len()];
        self.loss.share(&at.loss.slopes, shrink, &mut y);
        y[self.rough] = own;
        Point { x: at.x.clone(), y }
    }
}
