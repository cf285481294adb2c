//! Degenerate and ill-posed problems whose answers are known on paper.

use fenchel::model::{Inputs, Problem};
use fenchel::solve::{Options, Reason, Solution, Status, solve};

fn solved_with(text: &str, options: &Options) -> Solution {
    solve(&Problem::read(text, &Inputs::default()).unwrap(), options, &mut |_| {}).unwrap()
}

fn solved(text: &str) -> Solution {
    solved_with(text, &Options::default())
}

#[test]
fn degenerate_problems_reach_their_optima() {
    for (text, optimum) in [
        ("var x; minimize -log(x) + 1e-12*x", 1.0 - 1e12f64.ln()),
        ("var x; minimize x; subject to log(x) >= 30", 30f64.exp()),
        ("var x[3]; maximize sum(entr(x)); subject to sum(x) == 3e9", -3e9 * 1e9f64.ln()),
        ("var x[2]; minimize (x[1] - 3e8)^2 + (x[2] + 4e8)^2 + 2*norm1(x)", 1_399_999_998.0),
        ("var x[2]; minimize (x[1] - 2)^2 + (x[2] + 1)^2; subject to sum(x) >= 3; x <= 1e12", 2.0),
        ("var x[2]; maximize x[1] - x[2]^2; subject to x <= [1, inf]", 1.0),
        ("var x[2]; minimize ||[1, 2; 3, 4.1]*x - [1, 0.3]||^2", 0.0),
        ("var x, y; minimize quad_over_lin(x - 1, y) + 2*y + x", 1.0),
        ("var a, b; minimize a + 1e-16*b; subject to [a, 1e8; 1e8, b] >> 0", 2.0),
        ("var X[2, 2] symmetric; minimize trace(X) - 1e-8*log_det(1e8*X)", 2e-8),
        // One feasible point, so the dual optimum is not attained.
        ("var x; minimize x; subject to x^2 <= 0", 0.0),
        ("var x, y; minimize y; subject to (x - 1)^2 + y^2 <= 1; (x + 1)^2 + y^2 <= 1", 0.0),
        // The primal optimum is not attained.
        ("var x; minimize exp(x)", 0.0),
        ("var x, y; minimize x; subject to [x, 1; 1, y] >> 0", 0.0),
    ] {
        let solution = solved(text);
        assert_eq!(solution.status, Status::Optimal, "{text}");
        for value in [solution.primal_value, solution.dual_value] {
            assert!((value - optimum).abs() <= 1e-8 * optimum.abs().max(1e-2), "{text} gives {value}");
        }
    }
}

#[test]
fn points_at_infinity_prove_nothing_false() {
    // The first two have a duality gap, and the others are infeasible only just.
    for text in [
        "var a, b; minimize max(b, -2); subject to ||[a, b]|| <= a",
        "var a, b; minimize a; subject to [0, a, 0; a, b, 0; 0, 0, a + 1] >> 0",
        "var x; minimize x; subject to exp(x) <= 0",
        "var x; subject to [x, 1; 1, 0] >> 0",
    ] {
        assert!(!matches!(solved(text).status, Status::Optimal | Status::Unbounded), "{text}");
    }
    let far = solved("var a, b; minimize a; subject to ||[a - b, 2]|| <= a + b");
    assert!(far.status == Status::Stopped || far.primal_value.abs() < 1e-6, "{}", far.primal_value);
}

#[test]
fn a_conflict_names_its_constraints_and_their_weights() {
    let solution = solved("var x, y; minimize y; subject to low: x >= 2; idle: y <= 9; high: 4*x <= 5");
    let Some(Reason::Conflict(conflicts)) = solution.reason else { panic!("{:?}", solution.status) };
    let labels: Vec<_> = conflicts.iter().map(|conflict| conflict.label.as_deref()).collect();
    assert_eq!(labels, [Some("low"), Some("high")]);
    for (conflict, weight) in conflicts.iter().zip([1.0, 0.25]) {
        assert!((conflict.weights.as_scalar().unwrap() - weight).abs() < 1e-10);
    }
    for text in ["var x; maximize log(x); subject to x <= 0", "var x[2]; minimize sum(x); subject to x >= [1, inf]"] {
        assert_eq!(solved(text).status, Status::Infeasible, "{text}");
    }
}

#[test]
fn slow_falls_are_unbounded_and_say_whether_they_are_straight() {
    for (text, straight) in [
        ("var x; minimize -log(x)", true),
        ("var x; maximize log(log(x))", true),
        ("var x; maximize sqrt(x)", true),
        ("var x, y; minimize x; subject to x^2 <= y", false),
    ] {
        let reason = solved(text).reason;
        assert!(matches!(reason, Some(Reason::Descent { is_straight, .. }) if is_straight == straight), "{text}");
    }
}

#[test]
fn every_limit_ends_in_stopped() {
    let text = "var x[3]; minimize norm(x - [1, 2, 3], 3) + log_sum_exp(x); subject to ||x|| <= 1";
    for options in [
        Options { max_iterations: Some(2), ..Options::default() },
        Options { time_limit: Some(std::time::Duration::ZERO), ..Options::default() },
        Options { interrupt: std::sync::Arc::new(true.into()), ..Options::default() },
    ] {
        let solution = solved_with(text, &options);
        assert_eq!(solution.status, Status::Stopped);
        assert!(matches!(solution.reason, Some(Reason::Limit)) && solution.iterations <= 2);
    }
}

#[test]
fn a_nonconvex_problem_is_bracketed() {
    // One nonzero entry is enough, and the convex envelope of `norm0` is 0.
    let solution = solved("var x[2]; minimize norm0(x); subject to x[1] + 2*x[2] == 1");
    assert_eq!((solution.status, solution.primal_value), (Status::Bounded, 1.0));
    assert!(solution.dual_value.abs() < 1e-9);
}
