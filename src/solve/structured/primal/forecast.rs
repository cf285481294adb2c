//! The solutions of several programs that differ only in their penalties, from one Gram matrix.
//!
//! With a quadratic loss on tall data, this needs no pass over the data. The products that will prove the solutions
//! are then made together, as one product of matrices, which is several times quicker than one at a time.

use super::working_set::WorkingSet;
use super::{Memo, suits};
use crate::linalg::{Dense, Digits, Lanes, Matrix, Weights, vector};
use crate::solve::structured::model::Model;
use crate::solve::structured::referee::Effort;
use crate::solve::{Limits, Point, Program};
use std::mem::take;

/// The most solutions in one forecast.
const BATCH: usize = 25;

/// Whether a forecast would repay its Gram matrix over this `count` of solves.
fn pays(model: &Model<'_>, count: usize) -> bool {
    let design = &model.design;
    let is_dense = design.panels.iter().all(|(_, matrix)| matches!(matrix, Matrix::Dense(_)));
    let is_tall = design.width >= 16 && design.height > 2 * design.width && design.entries() > 100_000;
    let work = || Lanes::gram_work_for(design.height, design.width, design.entries());
    suits(model)
        && model.loss.is_quadratic()
        && design.tasks == 1
        && is_dense
        && is_tall
        && 2 * work() <= count * design.entries()
}

/// The `x` of the first few `programs`, which come after `start` in a run of `count` solves. `None` if they do not suit.
pub fn forecast(
    mut programs: impl Iterator<Item = Option<Program>>,
    count: usize,
    start: &Point,
    memo: &mut Memo,
    limits: &Limits,
) -> Option<Vec<Vec<f64>>> {
    let first = programs.next()??;
    let base = Model::read(&first, true).filter(|model| pays(model, count))?;
    memo.fit_to(&base);
    let mut x = base.start(Some(start));
    let t = base.design.times(&x);
    let loss = base.loss.expand(&t);
    let mut gradient: Vec<f64> = base.design.pull(&first.cost, &loss.slopes).iter().map(|pull| -pull).collect();
    let (weights, mut solutions) = (Weights::of(&loss.curvatures), Vec::new());
    // The products are kept until they are used, and must not outweigh the data.
    for program in [Some(first.clone())].into_iter().chain(programs).take(BATCH.min(base.design.width / 4)) {
        let program = program?;
        let model = Model::read(&program, true).filter(|model| memo.fits(model) && program.cost == first.cost)?;
        (model.loss.is_same(&base.loss) && model.bowl.is_none()).then_some(())?;
        let all = model.design.columns();
        let mut set = WorkingSet::new(&model, take(&mut memo.set), &all);
        set.take_all(&all);
        set.weigh(vec![weights.clone()], Digits::All, true);
        set.is_explicit().then_some(())?;
        let mut problem = set.subproblem(&x, set.variables().map(|variable| gradient[variable]).collect());
        problem.solve(&mut Effort::exhaustive(limits, all.work()));
        for (coordinate, variable) in set.variables().enumerate() {
            (x[variable], gradient[variable]) = (problem.x[coordinate], problem.slope(coordinate));
        }
        memo.set = set.held;
        (vector::dot(&x, &x).is_finite() && !limits.reached(0)).then_some(())?;
        solutions.push(x.clone());
    }
    let (first_column, matrix) = base.design.panels.iter().max_by_key(|(_, matrix)| matrix.ncols())?;
    matrix.expect(false, &Dense::from_fn(matrix.ncols(), solutions.len(), |row, at| solutions[at][first_column + row]));
    let mut slopes = Vec::with_capacity(t.len() * solutions.len());
    solutions.iter().for_each(|x| slopes.extend(base.loss.expand(&base.design.times(x)).slopes));
    matrix.expect(true, &Dense::from_vec(t.len(), solutions.len(), slopes));
    Some(solutions)
}
