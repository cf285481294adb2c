//! Times the structured engines beside the general ones on generated data, and times derivations of long sums.
//!
//! `cargo bench` runs everything, and `cargo bench -- lasso` the rows whose names hold that word.

use fenchel::expr::Value;
use fenchel::linalg::{Dense, Matrix, Sparse};
use fenchel::model::{Given, Inputs, Problem};
use fenchel::solve::{Options, Solver, Status, general, search};
use std::error::Error;
use std::time::{Duration, Instant};

type Outcome<T> = Result<T, Box<dyn Error>>;

/// Each workload's name, the rows, columns and density of `A`, and its problem.
const WORKLOADS: [(&str, (usize, usize, f64), &str); 12] = [
    ("lasso-wide", (70, 3000, 1.0), "minimize 1/2*sum_squares(A*x + c - b) + norm1(x)"),
    ("lasso-tall", (3000, 200, 1.0), "minimize 1/2*sum_squares(A*x + c - b) + 20*norm1(x)"),
    ("lasso-sparse", (1500, 5000, 0.005), "minimize 1/2*sum_squares(A*x + c - b) + norm1(x)"),
    ("huber-elastic", (1000, 300, 1.0), "minimize sum(huber(A*x + c - b, 0.5)) + 10*norm1(x) + sum_squares(x)"),
    ("logistic-l1", (1500, 5000, 0.005), "minimize sum(logistic(-y .* (A*x + c))) + 0.5*norm1(x)"),
    ("logistic-l2", (5000, 100, 0.1), "minimize sum(logistic(-y .* (A*x + c))) + 1/2*sum_squares(x)"),
    ("svm-tall", (5000, 100, 0.1), "minimize sum(hinge(y .* (A*x + c))) + 1/2*sum_squares(x)"),
    ("svm-sparse", (1500, 5000, 0.005), "minimize sum(hinge(y .* (A*x + c))) + 1/2*sum_squares(x)"),
    (
        "svm-kernel",
        (600, 10, 1.0),
        "param Phi[m, d] = rbf_features(A, 0.2); var w[d]; minimize sum(hinge(y .* (Phi*w + c))) + 1/2*sum_squares(w)",
    ),
    ("nnls", (1000, 300, 1.0), "minimize sum_squares(A*x + c - b); subject to x >= 0"),
    ("median", (2000, 12, 1.0), "minimize norm1(A*x + c - b) + 10*norm1(x)"),
    ("denoise", (64, 64, 1.0), "var X[m, n]; minimize 1/2*sum_squares(X - A) + 0.3*tv(X)"),
];

/// Features, noisy targets that a tenth of them explain, and the targets' signs.
fn inputs((rows, cols, density): (usize, usize, f64)) -> Inputs {
    let mut random = fastrand::Rng::with_seed(0);
    let mut entry = |density: f64| if random.f64() < density { 2.0 * random.f64() - 1.0 } else { 0.0 };
    let features = Dense::from_fn(rows, cols, |_, _| entry(density));
    let weights = Dense::from_fn(cols, 1, |row, _| f64::from(row % 10 == 0) * entry(1.0));
    let targets = &features * weights + Dense::from_fn(rows, 1, |_, _| 0.5 * entry(1.0));
    let features: Matrix = if density < 1.0 { Sparse::from_dense(&features).into() } else { features.into() };
    let values = [("A", features), ("y", targets.map(f64::signum).into()), ("b", targets.into())];
    Inputs::new("", values.map(|(name, matrix)| (name.into(), Given::Value(Value::from(matrix)))).into())
}

fn read(text: &str, inputs: &Inputs) -> Outcome<Problem> {
    Ok(Problem::read(text, inputs).map_err(|mut mistakes| mistakes.remove(0))?)
}

/// The least time of three runs, in milliseconds. A run that takes over a second is not repeated.
fn best_of_three<T>(mut run: impl FnMut() -> Outcome<T>) -> Outcome<(f64, T)> {
    let (mut best, mut runs) = (f64::INFINITY, 0);
    loop {
        let started = Instant::now();
        let result = run()?;
        (best, runs) = (best.min(1e3 * started.elapsed().as_secs_f64()), runs + 1);
        if runs == 3 || best > 1e3 {
            return Ok((best, result));
        }
    }
}

fn compare(name: &str, shape: (usize, usize, f64), model: &str) -> Outcome<()> {
    let variables =
        [("A*x", "var x[n]\n"), ("+ c", "var c\n")].map(|(used, line)| if model.contains(used) { line } else { "" });
    let problem = read(&format!("param A[m, n], b[m], y[m]\n{}{model}", variables.concat()), &inputs(shape))?;
    let options = Options { time_limit: Some(Duration::from_secs(30)), ..Options::default() };
    let [default, general] = [search, general::run].map(|engine| {
        best_of_three(|| {
            let solution = Solver::new(&problem)?.solve_by(&[], &options, &mut |_| {}, |lowered, limits, judge| {
                Ok((engine(&lowered.program, None, limits, judge), None))
            })?;
            Ok(if solution.status == Status::Optimal { solution.method } else { solution.status.name() })
        })
    });
    let ((fast, method), (slow, other)) = (default?, general?);
    println!("{name:14} {fast:9.1} {slow:9.1} {:6.1}x  {method}; {other}", slow / fast);
    Ok(())
}

/// Reads and dualises a sum that is written out term by term.
fn derive(terms: usize) -> Outcome<()> {
    let term = |index: usize| {
        format!(
            "{}({}*x[{}] - x[{}] - {index})",
            ["abs", "exp", "square"][index % 3],
            index % 7 + 2,
            index + 1,
            index + 2
        )
    };
    let text = format!("var x[{}]\nminimize {}", terms + 1, Vec::from_iter((0..terms).map(term)).join(" + "));
    let (time, ()) = best_of_three(|| Ok(Solver::new(&read(&text, &Inputs::default())?).map(drop)?))?;
    println!("{:14} {time:9.1}", format!("derive-{terms}"));
    Ok(())
}

fn main() -> Outcome<()> {
    let words: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let wanted = |name: &str| words.is_empty() || words.iter().any(|word| name.contains(word));
    println!("{:14} {:>9} {:>9} {:>7}  methods", "milliseconds", "default", "general", "ratio");
    WORKLOADS
        .iter()
        .filter(|workload| wanted(workload.0))
        .try_for_each(|&(name, shape, model)| compare(name, shape, model))?;
    [10, 100, 1000, 10_000].into_iter().filter(|_| wanted("derive")).try_for_each(derive)
}
