//! Every method solves every example that it applies to, and the course's files say what is so.

use super::{attempt, distance, judged, optimum, read};
use crate::command::{folder_with, project, run, shell};
use fenchel::solve::methods::{METHODS, Settings};
use fenchel::solve::{Options, Status, solve};
use std::fs;

fn texts(folder: &str) -> Vec<(String, String)> {
    let paths = fs::read_dir(project(folder)).unwrap().map(|entry| entry.unwrap().path());
    let problems = paths.filter(|path| path.extension().is_some_and(|end| end == "fen"));
    problems.map(|path| (path.display().to_string(), fs::read_to_string(path).unwrap())).collect()
}

#[test]
fn every_method_solves_the_examples_that_it_applies_to() {
    let (mut faults, mut solved) = (Vec::new(), [0; METHODS.len()]);
    for (name, text) in [texts("examples"), texts("examples/course")].concat() {
        let problem = read(&text);
        let reference =
            solve(&problem, &Options::default(), &mut |_| ()).ok().filter(|one| one.status == Status::Optimal);
        let Some(reference) = reference.filter(|one| one.dual.split.blocks.iter().all(|block| block.is_convex)) else {
            continue;
        };
        for (method, count) in METHODS.iter().zip(&mut solved) {
            // An error that falls as 1/sqrt(k) cannot reach eight digits.
            let tolerance = if matches!(method.name, "subgradient" | "stochastic-gradient") { 1e-2 } else { 1e-8 };
            let settings = Settings { explains: true, ..Settings::default() };
            match attempt(&problem, method.name, &settings, &Options { tolerance, ..Options::default() }) {
                Err(refusal) => assert!(refusal.message.contains("does not apply"), "{name}: {refusal}"),
                Ok(outcome) => {
                    let (found, least) = (judged(&outcome), reference.primal_value);
                    let is_near = (found.primal_value - least).abs() <= 10.0 * tolerance * least.abs().max(1.0);
                    let is_solved = found.status == Status::Optimal && is_near;
                    faults.extend((!is_solved).then(|| format!("{} on {name}", method.name)));
                    *count += 1;
                }
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
    assert!(solved.iter().all(|count| *count >= 3), "{solved:?}");
}

#[test]
fn the_commands_in_the_course_run() {
    let folder = folder_with(&[]);
    for (_, text) in texts("examples/course") {
        for command in text.lines().filter_map(|line| line.strip_prefix("#   ")) {
            assert!(!shell(folder.path(), command).answer().is_empty(), "{command}");
        }
    }
}

#[test]
fn the_three_penalties_shrink_select_and_do_both() {
    let cases = [
        ("4_l2_shrinks", [1.5, -0.6, 0.25, -1.0]),
        ("6_l1_does_both", [2.0, -0.2, 0.0, -1.0]),
        ("5_l0_selects", [3.0, 0.0, 0.0, -2.0]),
    ];
    for (name, expected) in cases {
        let problem = read(&fs::read_to_string(project(&format!("examples/course/{name}.fen"))).unwrap());
        assert!(distance(&optimum(&problem).1, &expected) < 1e-7, "{name}");
    }
}

#[test]
fn a_ridge_keeps_the_solution_stable() {
    let follow = |name: &str, parameter: &str, expected: fn(f64) -> [f64; 2]| {
        let file = format!("example:course/{name}");
        let path =
            run(&["path", &file, "--param", parameter, "--from", "1", "--to", "1e-4", "--count", "5", "--json"]).json();
        for point in path["points"].as_array().unwrap() {
            let found: Vec<f64> = serde_json::from_value(point["variables"]["x"].clone()).unwrap();
            let expected = expected(point["parameter"].as_f64().unwrap());
            assert!(distance(&found, &expected) < 1e-6 * (1.0 + expected[1]), "{name}: {found:?}");
        }
    };
    follow("2_an_unstable_solution", "e", |e| [1.0 / (1.0 + e), 1.0 / e]);
    follow("3_a_ridge_keeps_it_stable", "lambda", |lambda| [1.0 / (1.0 + 2.0 * lambda), 0.0]);
    follow("3_a_ridge_keeps_it_stable", "e", |e| [1.0 + e, e].map(|entry| entry / (entry * entry + 1.0)));
}
