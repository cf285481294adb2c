//! Paths over a parameter.

use fenchel::model::{Inputs, Problem};
use fenchel::solve::path::{Grid, Step, follow};
use fenchel::solve::{Options, Solver, Status};
use fenchel::syntax::Diagnostic;

const NATURAL: Grid = Grid { from: None, to: None, count: 3, linear: false };

fn path(model: &str, grid: &Grid) -> Result<Vec<Step>, Diagnostic> {
    let problem =
        Problem::read(&format!("param lambda = 1; param b = [3, -4, 1]\n{model}"), &Inputs::default()).unwrap();
    follow(&Solver::new(&problem)?, problem.scope.get("lambda").unwrap(), grid, &Options::default(), &mut |_| {})
}

#[test]
fn each_step_has_the_closed_form_value() {
    let grid = Grid { from: Some(5.0), to: Some(0.5), count: 10, linear: true };
    let steps = path("var x[3]; minimize 1/2*sum_squares(x - b) + lambda*norm1(x)", &grid).unwrap();
    assert_eq!(steps.len(), 10);
    for (index, Step { parameter, solution }) in steps.iter().enumerate() {
        let huber = |b: f64| b.min(*parameter) * (b - 0.5 * b.min(*parameter));
        assert!((parameter - (5.0 - 0.5 * index as f64)).abs() < 1e-12);
        assert_eq!(solution.status, Status::Optimal);
        assert!((solution.primal_value - huber(3.0) - huber(4.0) - huber(1.0)).abs() < 1e-6);
    }
}

#[test]
fn the_range_starts_at_the_dual_norm() {
    for (model, start) in [
        ("var x[3]; minimize 1/2*sum_squares(x - b) + lambda*norm1(x)", 4.0),
        ("var x[3]; minimize 1/2*sum_squares(x - b) + 2*lambda*norm2(x)", 26.0_f64.sqrt() / 2.0),
        ("var x[3], c; minimize 1/2*sum_squares(x + c - b - 7) + lambda*norm1(x)", 4.0),
        ("var x[3]; minimize 1/2*sum_squares(x - b) + lambda*norm1(diff(x))", 3.0),
    ] {
        let steps = path(model, &NATURAL).unwrap();
        for (step, share) in steps.iter().zip([1.0, 0.1, 0.01]) {
            assert!((step.parameter - share * start).abs() < 1e-5, "{model}: {}", step.parameter);
        }
    }
}

#[test]
fn a_range_that_cannot_be_followed_is_refused() {
    let ridge = "var x[3]; minimize sum_squares(x - b) + lambda*sum_squares(x)";
    let across_zero = Grid { from: Some(1.0), to: Some(-3.0), ..NATURAL };
    for (grid, words) in [
        (NATURAL, "no natural start"),
        (Grid { linear: true, ..across_zero }, "rests on"),
        (across_zero, "equal ratios"),
    ] {
        assert!(path(ridge, &grid).unwrap_err().message.contains(words), "{words}");
    }
}
