//! `eval`, `conj` and `prox`.

use super::run;
use serde_json::{Value as Json, json};

fn ask(args: &[&str]) -> Json {
    run(&[args, &["--json"]].concat()).json()
}

fn assert_near(found: &Json, expected: f64) {
    assert!((found.as_f64().unwrap() - expected).abs() <= 1e-7 * expected.abs().max(1.0), "{found} is not {expected}");
}

#[test]
fn an_expression_and_a_point_may_start_with_a_minus_sign() {
    assert_near(&ask(&["conj", "-log(x)", "--at", "-1"])["value"], -1.0);
    assert_eq!(ask(&["conj", "-log(x)", "--at", "1"])["value"], "inf");
}

#[test]
fn a_conjugate_reads_back_with_its_declarations() {
    for (function, point, expected) in [
        ("var x[2, 2] symmetric; -log_det(x)", "[-1, 0; 0, -1]", -2.0),
        ("mean(x^2)", "[2, 2]", 4.0),
        ("param c = 3; var x[n]; c*||x||^2", "[6, 0, 0]", 3.0),
        ("param y = 2; y*x^2", "4", 2.0),
    ] {
        let derived = ask(&["conj", function]);
        let [text, variable] = ["conjugate", "variable"].map(|key| derived[key].as_str().unwrap());
        assert_near(&ask(&["eval", text, "--var", variable, "--at", point])["value"], expected);
    }
}

#[test]
fn a_conjugate_declares_the_sizes_that_it_names() {
    let derived = ask(&["conj", "||A*x||_1"]);
    let text = derived["conjugate"].as_str().unwrap();
    for (point, is_inside) in [("[2, 1]", true), ("[3, 1]", false)] {
        let value = &ask(&["eval", text, "--var", "y", "--set", "A=[1, 0; 0, 1; 1, 1]", "--at", point])["value"];
        assert_eq!(value == "inf", !is_inside, "{text} at {point}");
    }
}

#[test]
fn a_result_lists_its_assumptions() {
    assert_eq!(ask(&["conj", "lambda*x^2"])["assumptions"], json!(["lambda > 0"]));
}

#[test]
fn the_step_is_a_symbol_unless_it_is_given() {
    assert_eq!(ask(&["prox", "|x|"])["prox"], "soft_threshold(x, t)");
    assert_eq!(ask(&["prox", "|x|", "--step", "2"])["prox"], "soft_threshold(x, 2)");
    assert_near(&ask(&["prox", "|x|", "--at", "3"])["value"], 2.0);
    assert_near(&ask(&["prox", "t*|x|", "--set", "t=2", "--at", "3"])["value"], 1.0);
    for step in ["0", "-1", "inf", "[1, 2]"] {
        assert!(run(&["prox", "|x|", "--step", step]).refusal().contains("step"));
    }
}

#[test]
fn a_formula_that_overflows_gives_way_to_the_definition() {
    let minimiser = ask(&["prox", "exp(x)", "--at", "1000"])["value"].as_f64().unwrap();
    assert!((minimiser.exp() + minimiser - 1000.0).abs() < 1e-4);
}

#[test]
fn a_tie_is_reported_and_only_a_tie() {
    for (function, point, is_tie) in [
        ("2*norm0(x)", "[2, 5]", true),
        ("2*norm0(x)", "[1.9999999, 5]", false),
        ("2*rank(x)", "[2, 0; 0, 5]", true),
        ("abs(abs(x) - 1)", "0", true),
        ("|x|", "1", false),
    ] {
        assert_eq!(ask(&["prox", function, "--at", point])["other_minimisers"], is_tie, "{function} at {point}");
    }
}

#[test]
fn slopes_are_a_gradient_or_bounds_on_the_subgradients() {
    let at = |function, point| ask(&["eval", function, "--at", point]);
    assert_eq!(at("||x||_2", "[0, 2]")["gradient"], json!([0.0, 1.0]));
    assert_eq!(at("max(x^2, 2*x + 3)", "3")["subdifferential"], json!({"lower": 2.0, "upper": 6.0, "is_box": true}));
    assert_eq!(at("indicator(x >= 0)", "0")["subdifferential"]["lower"], "-inf");
    assert_eq!(at("||x||_2", "[0, 0]")["subdifferential"]["is_box"], false);
    assert_eq!(at("-|x|", "0")["slopes"], json!({"before": 1.0, "after": -1.0}));
    assert_eq!(at("-sqrt(x)", "0"), json!({"value": 0.0}));
}
