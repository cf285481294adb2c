//! `verify --at`, and many files at once.

use crate::command::{folder_with, run_in};
use serde_json::{Value as Json, json};

const PROGRAM: &str = "var x[2]; minimize ||x - [2, 1]||^2; subject to total: sum(x) <= 1; sign: x >= 0";
const KINKED: &str = "var x[2]; minimize 1/2*||x - [3, 0.5]||^2 + ||x||_1";

/// The exit status, and the kinds of condition that fail.
fn failed(problem: &str, values: &[&str]) -> (Option<i32>, Json) {
    let args = values.iter().flat_map(|value| ["--at", value]);
    let args: Vec<&str> = ["verify", "p.fen", "--json"].into_iter().chain(args).collect();
    let ran = run_in(folder_with(&[("p.fen", problem)]).path(), &args);
    (ran.code, serde_json::from_str::<Json>(&ran.out).map_or(Json::Null, |object| object["failed"].clone()))
}

#[test]
fn the_condition_that_fails_is_named() {
    assert_eq!(failed(PROGRAM, &["x=[1, 0]", "total=2"]), (Some(0), json!([])));
    assert_eq!(failed(PROGRAM, &["x=[1, 0]"]), (Some(0), json!([])));
    assert_eq!(failed(PROGRAM, &["x=[1, 0]", "total=1"]), (Some(1), json!(["stationarity"])));
    assert_eq!(failed(PROGRAM, &["x=[2, 1]", "total=0"]), (Some(1), json!(["primal feasibility"])));
    assert_eq!(failed(PROGRAM, &["x=[0, 0]", "sign=[-4, -2]"]), (Some(1), json!(["dual feasibility"])));
    assert_eq!(failed(PROGRAM, &["x=[0, 0]", "total=4", "sign=[0, 2]"]), (Some(1), json!(["complementary slackness"])));
    assert_eq!(failed(PROGRAM, &["x=[0.5, 0.5]"]).0, Some(1));
}

#[test]
fn stationarity_is_tested_at_a_kink() {
    assert_eq!(failed(KINKED, &["x=[2, 0]"]), (Some(0), json!([])));
    assert_eq!(failed(KINKED, &["x=[2, -0.5]"]), (Some(1), json!(["stationarity"])));
}

#[test]
fn a_stationary_point_of_a_problem_that_is_not_convex_need_not_be_optimal() {
    let problem = "var x; minimize 2*x - 3*x^2; subject to x^2 <= 1";
    assert_eq!(failed(problem, &["x=1", "c1=2"]), (Some(1), json!(["optimality"])));
    assert_eq!(failed(problem, &["x=-1", "c1=4"]), (Some(0), json!([])));
}

#[test]
fn a_small_gradient_is_not_enough() {
    assert_eq!(failed("var x; minimize x^2/2 - log(x)", &["x=-1"]).0, Some(1));
    assert_eq!(failed("var x; minimize x^2/2 - log(x)", &["x=1"]).0, Some(0));
    assert_eq!(failed("var x; minimize exp(x)", &["x=-50"]).0, Some(1));
    assert_eq!(failed("var x; minimize 1e-10*(x - 1)^2", &["x=2"]), (Some(1), json!(["stationarity"])));
}

#[test]
fn a_point_must_fit_its_problem() {
    for values in [&["x=1"][..], &["total=2"], &["x=[1, 0]", "totl=2"]] {
        assert_eq!(failed(PROGRAM, values).0, Some(2), "{values:?}");
    }
}

#[test]
fn each_of_many_files_gets_a_row() {
    let folder = folder_with(&[("a.txt", "y^2/4\n"), ("b.txt", "y^2/2"), ("c.txt", "y^")]);
    let ran = run_in(folder.path(), &["conj", "x^2", "--json", "--check-files", "a.txt", "b.txt", "c.txt"]);
    let rows = serde_json::from_str::<Json>(&ran.out).unwrap()["results"].clone();
    assert_eq!((ran.code, &rows[0]["verdict"], &rows[1]["verdict"]), (Some(1), &json!("correct"), &json!("wrong")));
    assert!(rows[2]["error"].is_string());
    assert_eq!(
        run_in(folder.path(), &["conj", "x^2", "--check", "y^2/4", "--check", "(y/2)^2"]).answer().lines().count(),
        2
    );
}
