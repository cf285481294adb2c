//! `solve --method`, as a user runs it.

use super::distance;
use crate::command::{Ran, folder_with, run, run_in};
use serde_json::Value as Json;

fn solve(text: &str, args: &[&str]) -> Ran {
    let folder = folder_with(&[("problem.fen", text)]);
    run_in(folder.path(), &[&["solve", "problem.fen"], args].concat())
}

fn x_of(ran: &Ran) -> Vec<f64> {
    let object: Json = serde_json::from_str(&ran.out).unwrap_or_else(|_| panic!("{}", ran.err));
    serde_json::from_value(object["variables"]["x"].clone()).unwrap()
}

#[test]
fn one_projected_step_lands_on_each_kind_of_set() {
    let cases = [
        ("||x||_2 <= 1", [0.6, 0.8]),
        ("x >= 0\nsum(x) == 1", [0.0, 1.0]),
        ("0 <= x <= [inf, 2]", [3.0, 2.0]),
        ("x[1] + 2*x[2] <= 1\nx[1] <= 10", [1.0, 0.0]),
    ];
    for (set, expected) in cases {
        let text = format!("var x[2]\nminimize 1/2*||x - [5, 7]||^2\nsubject to\n{set}");
        let args =
            ["--method", "projected-gradient", "--step", "1/2", "--start", "x=[1, 1]", "--max-iter", "1", "--json"];
        assert!(distance(&x_of(&solve(&text, &args)), &expected) < 1e-9, "{set}");
    }
}

#[test]
fn a_step_that_is_too_long_is_reported_with_the_bound() {
    for count in ["5", "100000"] {
        let ran = solve("var x\nminimize 2*(x - 1)^2", &["--method", "gradient", "--step", "0.6", "--max-iter", count]);
        assert_eq!(ran.code, Some(1));
        assert!(ran.out.contains("diverged") && ran.out.contains("2/L = 0.5"), "{}", ran.out);
    }
}

#[test]
fn a_method_that_does_not_apply_names_the_term_and_those_that_do() {
    let message = run(&["solve", "example:lasso", "--method", "gradient"]).refusal();
    assert!(
        message.contains("lambda*||x||_1") && message.contains("fista") && !message.contains("barrier"),
        "{message}"
    );
    for (args, words) in [
        (["--step", "-1"], "positive"),
        (["--start", "y=1"], "not a variable"),
        (["--start", "x=[1, 2]"], "the start for `x`"),
    ] {
        let message = run(&[&["solve", "example:lasso", "--method", "fista"], &args[..]].concat()).refusal();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn without_convexity_only_a_stationary_point_is_claimed() {
    let valley = "var x[2]\nminimize (1 - x[1])^2 + 10*(x[2] - x[1]^2)^2";
    let wells = "var x[2]\nminimize sum(x^4/4 - x^2/2)";
    let sparse = "var x[2]\nminimize 1/2*||[2, 0; 0, 1]*x - [4, 0.5]||^2 + ||x||_0";
    for (text, expected) in [(valley, [1.0, 1.0]), (wells, [1.0, -1.0]), (sparse, [2.0, 0.0])] {
        let ran = solve(text, &["--method", "proximal-gradient", "--start", "x=[0.5, -0.5]", "--json"]);
        assert!(distance(&x_of(&ran), &expected) < 1e-5, "{text}");
        let object = ran.json();
        assert_eq!((&object["status"], &object["stationary"]), (&"bounded".into(), &true.into()));
    }
}

#[test]
fn the_seed_decides_a_stochastic_run() {
    for method in ["stochastic-gradient", "sag"] {
        let with = |seed| {
            x_of(&run(&["solve", "example:ridge", "--method", method, "--max-iter", "3", "--seed", seed, "--json"]))
        };
        assert_eq!(with("1"), with("1"));
        assert_ne!(with("1"), with("2"));
    }
}

#[test]
fn a_trace_has_a_row_for_each_iteration_and_spares_the_input() {
    let folder = folder_with(&[("p.fen", "var x\nminimize (x - 1)^2")]);
    let with = |file| {
        run_in(
            folder.path(),
            &["solve", "p.fen", "--method", "gradient", "--step", "0.25", "--max-iter", "3", "--trace", file],
        )
    };
    assert_eq!(with("trace.csv").code, Some(1));
    let mut reader = csv::Reader::from_path(folder.path().join("trace.csv")).unwrap();
    let rows: Vec<String> =
        reader.records().map(Result::unwrap).map(|row| format!("{} {} {}", &row[0], &row[1], &row[8])).collect();
    assert_eq!(rows, ["0 1 0", "1 0.25 0.5", "2 0.0625 0.75", "3 0.015625 0.875"]);
    assert!(with("p.fen").refusal().contains("will not be overwritten"));
}

#[test]
fn the_dual_reports_sizes_and_smoothness() {
    let sides = |name: &str| run(&["dual", &format!("example:{name}"), "--json"]).json()["sides"].clone();
    let smoothed = sides("course/8_smoothing_through_the_dual");
    assert_eq!((&smoothed["primal_variables"], &smoothed["dual_variables"]), (&5.into(), &2.into()));
    assert_eq!(smoothed["smooth_conjugates"][0]["lipschitz"], "1/mu");
    assert_eq!(sides("basis_pursuit")["smooth_conjugates"], serde_json::json!([]));
}
