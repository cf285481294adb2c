//! The methods of a course, the plots and the report.

mod examples;
mod pictures;
mod runs;
mod theory;

use fenchel::Value;
use fenchel::model::{Inputs, Problem};
use fenchel::solve::methods::{self, End, Method, Outcome, Settings};
use fenchel::solve::{Options, Solution, Status};
use fenchel::syntax::Diagnostic;

fn read(text: &str) -> Problem {
    Problem::read(text, &Inputs::new(crate::command::project("examples"), Vec::new())).unwrap()
}

fn attempt(problem: &Problem, method: &str, settings: &Settings, options: &Options) -> Result<Outcome, Diagnostic> {
    methods::solve(problem, Method::named(method).unwrap(), settings, options, &mut |_| ())
}

/// A run of at most `count` iterations, with a record of each.
fn traced(problem: &Problem, method: &str, step: Option<f64>, count: usize) -> Outcome {
    let settings = Settings { step, records_all: true, explains: true, ..Settings::default() };
    attempt(problem, method, &settings, &Options { max_iterations: Some(count), ..Options::default() }).unwrap()
}

fn judged(outcome: &Outcome) -> &Solution {
    let End::Judged(solution) = &outcome.end else { panic!("the problem is convex") };
    solution
}

fn entries(values: &[(fenchel::expr::Expr, Value)]) -> Vec<f64> {
    values.iter().flat_map(|(_, value)| value.entries(1).unwrap()).collect()
}

/// The least value and a solution, by the solver's own engines.
fn optimum(problem: &Problem) -> (f64, Vec<f64>) {
    let solution = fenchel::solve::solve(problem, &Options::default(), &mut |_| ()).unwrap();
    assert_eq!(solution.status, Status::Optimal);
    (solution.primal_value, entries(&solution.variables))
}

fn distance(a: &[f64], b: &[f64]) -> f64 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f64>().sqrt()
}
