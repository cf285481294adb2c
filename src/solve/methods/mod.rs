//! The methods of a course, one in each file. They propose points, and the usual certificate judges them.
//!
//! `study` sorts a problem's terms by what they are like, and `shared` holds what several methods are made of.

mod admm;
mod augmented_lagrangian;
mod barrier;
mod dual_coordinate;
mod fista;
mod gradient;
mod interior_point;
mod lbfgs;
mod outcome;
mod penalty;
mod primal_dual;
mod projected_gradient;
mod proximal_gradient;
mod proximal_point;
mod runner;
mod sag;
mod shared;
mod stationary;
mod stochastic_gradient;
mod study;
mod subgradient;

pub use outcome::{Constant, End, Lesson, Outcome, Record, Stationary, Trouble};

use super::structured::Prepared;
use super::{Options, Progress, Solver};
use crate::expr::{Expr, Value};
use crate::model::Problem;
use crate::syntax::Diagnostic;
use runner::Iteration;
use study::Study;

/// Every method, in the order of a course.
pub static METHODS: [&Method; 16] = [
    &gradient::METHOD,
    &projected_gradient::METHOD,
    &proximal_gradient::METHOD,
    &fista::METHOD,
    &proximal_point::METHOD,
    &subgradient::METHOD,
    &stochastic_gradient::METHOD,
    &sag::METHOD,
    &dual_coordinate::METHOD,
    &lbfgs::METHOD,
    &primal_dual::METHOD,
    &penalty::METHOD,
    &barrier::METHOD,
    &augmented_lagrangian::METHOD,
    &admm::METHOD,
    &interior_point::METHOD,
];

/// One textbook method.
#[derive(Debug)]
pub struct Method {
    /// As `--method` spells it.
    pub name: &'static str,
    pub summary: &'static str,
    /// What a step means to it, if it takes one.
    pub step: Option<&'static str>,
    /// Whether it begins at a point of the primal, which can be chosen.
    pub takes_start: bool,
    begin: for<'a> fn(&'a Study<'a>) -> Begun<'a>,
}

impl Method {
    /// The method of this name.
    pub fn named(name: &str) -> Option<&'static Method> {
        METHODS.into_iter().find(|method| method.name == name)
    }
}

/// How a method is to be run.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// With a step, the method runs exactly as taught, and its last iterate is the answer.
    pub step: Option<f64>,
    /// The first values of some variables. The rest start at zero.
    pub start: Vec<(Expr, Value)>,
    /// For the methods that draw rows at random.
    pub seed: u64,
    /// Whether to record every iteration. Otherwise records thin out as a run goes on.
    pub records_all: bool,
    /// Whether to write the iteration out in the problem's symbols.
    pub explains: bool,
}

/// Solves a problem by one method.
///
/// # Errors
/// If the method does not apply or does not take one of the settings, and as for [`Solver::solve`].
pub fn solve(
    problem: &Problem,
    method: &'static Method,
    settings: &Settings,
    options: &Options,
    progress: &mut dyn FnMut(Progress),
) -> Result<Outcome, Diagnostic> {
    if settings.step.is_some() && method.step.is_none() {
        return Err(Diagnostic::new(format!("{} takes no step: it finds its own", method.name)));
    } else if !settings.start.is_empty() && !method.takes_start {
        return Err(Diagnostic::new(format!("{} takes no start: it finds its own", method.name)));
    }
    let refusal = match Solver::new(problem) {
        Ok(solver) => match solver.dual.split.blocks.iter().find(|block| !block.is_convex) {
            None => return runner::solve(&solver, method, settings, options, progress),
            Some(block) => {
                let term = crate::expr::build::total(&block.value());
                Diagnostic::new(format!("{} does not apply: `{term}` is not convex", method.name))
            }
        },
        Err(refusal) => refusal,
    };
    match stationary::takes(method) {
        true => stationary::solve(problem, method, settings, options),
        false => Err(refusal.help("without convexity, proximal-gradient can still look for a stationary point")),
    }
}

/// A method that is ready to run.
enum Ready<'a> {
    Stepwise(Box<dyn Iteration + 'a>),
    /// One of the solver's own engines, which keeps its loop to itself.
    Engine(Prepared<'a>, Lesson),
}

/// Why a method does not apply to a problem, in words that name the term.
struct Obstacle(String);

type Begun<'a> = Result<Ready<'a>, Obstacle>;

fn stepwise<'a>(iteration: impl Iteration + 'a) -> Begun<'a> {
    Ok(Ready::Stepwise(Box::new(iteration)))
}
