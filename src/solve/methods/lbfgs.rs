//! L-BFGS on the dual, which is smooth when the terms in the variables themselves are strongly convex.
//!
//! A loss's dual is kept as the slope at some point `u`, which holds it inside the conjugate's domain, and gives
//! the conjugate as `u*f'(u) - f(u)`. For a square, or an equality, `u` is the dual variable itself.

use super::shared::smooth_dual::SmoothDual;
use super::shared::symbols::free_name;
use super::{Begun, Iteration, Lesson, Method, Study, Trouble, stepwise};
use crate::solve::Point;
use argmin::core::{IterState, Problem, Solver, State};
use argmin::solver::linesearch::MoreThuenteLineSearch;
use argmin::solver::quasinewton::LBFGS;

pub static METHOD: Method = Method {
    name: "lbfgs",
    summary: "a quasi-Newton method, on a dual that is smooth",
    step: None,
    takes_start: false,
    begin,
};

/// How many pairs of changes stand in for the Hessian.
const MEMORY: usize = 10;

type Quasi = LBFGS<MoreThuenteLineSearch<Vec<f64>, Vec<f64>, f64>, Vec<f64>, Vec<f64>, f64>;
type Memo = IterState<Vec<f64>, Vec<f64>, (), (), (), f64>;

struct Lbfgs<'a> {
    dual: SmoothDual<'a>,
    unknowns: Vec<f64>,
    point: Point,
    /// `None` before the first step, and after a line search has failed.
    running: Option<(Quasi, Memo)>,
}

fn begin<'a>(study: &'a Study<'a>) -> Begun<'a> {
    let dual = SmoothDual::new(study)?;
    let unknowns = vec![0.0; dual.size()];
    let point = dual.point(&unknowns).unwrap_or_else(|_| study.point(&study.start));
    stepwise(Lbfgs { dual, unknowns, point, running: None })
}

impl Lbfgs<'_> {
    fn search(&mut self) -> Option<Vec<f64>> {
        // Costs are measured from the present point, where they have the most digits.
        let mut problem = Problem::new(self.dual.around(&self.unknowns).ok()?);
        let (mut solver, memo) = match self.running.take() {
            Some(running) => running,
            None => {
                let mut solver = LBFGS::new(MoreThuenteLineSearch::new(), MEMORY);
                let (memo, _) = solver.init(&mut problem, Memo::new().param(self.unknowns.clone())).ok()?;
                (solver, memo)
            }
        };
        let (mut memo, _) = solver.next_iter(&mut problem, memo.cost(0.0)).ok()?;
        let next = memo.get_param().filter(|next| !memo.terminated() && **next != self.unknowns)?.clone();
        memo.increment_iter();
        self.running = Some((solver, memo));
        Some(next)
    }
}

impl Iteration for Lbfgs<'_> {
    fn advance(&mut self) -> Result<(), Trouble> {
        self.unknowns = self.search().or_else(|| self.search()).ok_or(Trouble::Stalled)?;
        self.point = self.dual.point(&self.unknowns)?;
        Ok(())
    }

    fn iterate(&self) -> Vec<f64> {
        self.dual.study.entries(&self.point.x)
    }

    fn point(&self) -> Point {
        self.point.clone()
    }

    fn step(&self) -> Option<f64> {
        None
    }

    fn passes(&self) -> usize {
        1000
    }

    fn lesson(&self) -> Lesson {
        let [y, a, inverse] = ["y", "a", "H"].map(|name| free_name(self.dual.study.problem, name));
        let mut lesson = Lesson::new(format!(
            "The dual objective `D` is smooth, since `g = {}` is strictly convex. Its gradient comes from the point \
             that minimises the Lagrangian at the dual variables `{y}`.",
            self.dual.sum_g()
        ));
        lesson.update(&y, format!("{y} + {a}*{inverse}*gradient(D)")).remark(format!(
            "`{inverse}` stands in for the inverse Hessian, and is built from the last {MEMORY} changes in the \
             gradient. A line search finds the step `{a}`. The rate is linear where the dual is strongly concave."
        ));
        lesson
    }
}
