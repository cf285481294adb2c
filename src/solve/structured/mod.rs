//! The engines that exploit a program's structure.
//!
//! Each asks only what the terms are like (separable, smooth, strongly convex) and what shape the data has.
//! They are tried in turn, and one that stalls makes way for the next.

mod anderson;
mod dual;
mod gradient;
mod interior;
mod model;
mod primal;
mod quadratic;
mod referee;
mod revisit;
#[cfg(test)]
mod tests;

use super::{Block, Ending, Judge, Limits, Point, Program, Run};
use crate::prox::Base;
pub(super) use model::on_variables;
use model::{Model, Spans};
pub use primal::{Memo, forecast};
use referee::Referee;

/// With fewer entries of data than this, a solve costs next to nothing by any method.
const SMALL: usize = 5000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Engine {
    Primal,
    Dual,
    Kernel,
    Interior,
    Gradient,
}

/// Solves `program`, from `start` if there is one. `None` if no engine here suits its structure.
pub fn run(
    program: &Program,
    start: Option<&Point>,
    memo: &mut Memo,
    limits: &Limits,
    judge: &mut dyn Judge,
) -> Option<Run> {
    (!program.cost.is_empty()).then_some(())?;
    let entries = |block: &Block| match &block.function.base {
        Base::Quadratic(matrix) => block.map.entries() + matrix.entries(),
        _ => block.map.entries(),
    };
    let small = program.blocks.iter().map(entries).sum::<usize>() < SMALL;
    let model = Model::read(program, true).and_then(|model| match model.design.tasks == 1 || primal::suits(&model) {
        true => Some(model),
        false => Model::read(program, false),
    });
    let (mut referee, mut last) = (Referee::new(limits, judge, small), None);
    for engine in engines(model.as_ref(), small) {
        referee.restart();
        let (method, ending) = match (engine, &model) {
            (Engine::Primal, Some(model)) if model.loss.is_quadratic() => {
                ("coordinate descent", primal::run(model, start, memo, &mut referee))
            }
            (Engine::Primal, Some(model)) => ("proximal Newton", primal::run(model, start, memo, &mut referee)),
            (Engine::Dual, Some(model)) => ("dual coordinate ascent", Some(dual::run(model, start, &mut referee))),
            (Engine::Kernel, Some(model)) => ("dual coordinate ascent", dual::kernel::run(model, start, &mut referee)),
            (Engine::Interior, Some(model)) => ("structured interior point", interior::run(model, &mut referee)),
            _ => ("accelerated proximal gradient", gradient::run(program, start, &mut referee)),
        };
        let Some(ending) = ending else { continue };
        let stalled = matches!(ending, Ending::Stalled);
        last = Some(Run { ending, method, iterations: referee.iterations });
        if !stalled {
            break;
        }
    }
    last
}

/// A solve that is ready to begin.
pub type Prepared<'a> = Box<dyn FnOnce(&mut dyn Judge) -> Run + 'a>;

/// A solve by dual coordinate ascent alone, if that suits `program`.
pub fn dual_coordinate<'a>(program: &'a Program, limits: &'a Limits) -> Option<Prepared<'a>> {
    let model = Model::read(program, false).filter(|model| model.design.width > 0)?;
    let has_kernel = model.design.has_kernel();
    (if has_kernel { dual::kernel::suits(&model) } else { dual::suits(&model) }).then_some(())?;
    Some(Box::new(move |judge| {
        let mut referee = Referee::new(limits, judge, model.design.width * model.design.height < SMALL);
        let ending = match has_kernel {
            true => dual::kernel::run(&model, None, &mut referee).unwrap_or(Ending::Stalled),
            false => dual::run(&model, None, &mut referee),
        };
        Run { ending, method: "dual coordinate ascent", iterations: referee.iterations }
    }))
}

/// The engines to try, in order.
fn engines(model: Option<&Model<'_>>, small: bool) -> Vec<Engine> {
    let Some(model) = model else { return if small { vec![] } else { vec![Engine::Gradient] } };
    if model.design.has_kernel() {
        return vec![Engine::Kernel];
    }
    let (design, primal) = (&model.design, primal::suits(model));
    let is_plain = model.penalty.curves.kinds().all(Spans::is_parabola);
    // A kink at zero keeps the primal's working set small. Without one, the shorter side is the cheaper.
    let is_sparse = model.penalty.curves.kinds().map(|curve| curve.slopes(0.0)).any(|(lower, upper)| lower < upper);
    let is_wide = design.width > (2 * design.height).max(200) || design.width > (design.height / 2).max(800);
    let by_rows = (!primal || is_wide && !is_sparse) && dual::suits(model);
    // Under such a penalty a step on a row is slow, and few rows make an interior-point step quick.
    let mut order = [(by_rows, Engine::Dual), (primal, Engine::Primal), (!small, Engine::Interior)];
    // Differences along a chain or a grid pass a change on by one link in each sweep, and factor with little fill.
    let is_graph = design.entries() <= 2 * design.height && design.width > 200;
    if !primal && (is_graph || !is_plain && design.height.min(design.width) <= 200) {
        order.rotate_right(1);
    }
    order.into_iter().filter_map(|(suits, engine)| suits.then_some(engine)).collect()
}
