//! Files, pipes, exit codes and limits.

use super::{examples, folder_with, project, run, run_in, shell};
use std::fs;

const FIT: &str = "param A[m, n], b[m] = load(\"table.csv\", target=\"b\")\nvar x[n]\nminimize ||A*x - b||_1\n";
const TABLE: &str = "a,b\n1,1\n1,2\n1,7\n";

fn is_near(value: &serde_json::Value, expected: f64) -> bool {
    (value.as_f64().unwrap() - expected).abs() < 1e-6
}

#[test]
fn a_dual_finds_its_data_from_a_file_and_from_a_pipe() {
    let folder = folder_with(&[("in/fit.fen", FIT), ("in/table.csv", TABLE), ("out/keep", "")]);
    for line in [
        "fenchel dual in/fit.fen -o out/dual.fen && fenchel solve out/dual.fen --json",
        "fenchel dual in/fit.fen | fenchel solve - --json",
    ] {
        assert!(is_near(&shell(folder.path(), line).json()["primal_value"], 6.0), "{line}");
    }
    assert_eq!(fs::read_dir(folder.path().join("out")).unwrap().count(), 2, "a draft was left behind");
}

#[test]
fn no_input_is_overwritten() {
    let folder = folder_with(&[("fit.fen", FIT), ("table.csv", TABLE)]);
    for line in [
        "fenchel dual fit.fen -o ./fit.fen",
        "fenchel dual fit.fen -o table.csv",
        "ln -s fit.fen link.fen && fenchel dual fit.fen -o link.fen",
        "fenchel dual - -o fit.fen < fit.fen",
    ] {
        assert!(shell(folder.path(), line).refusal().contains("is an input"), "{line}");
    }
    assert_eq!(fs::read_to_string(folder.path().join("fit.fen")).unwrap(), FIT);
    assert_eq!(fs::read_to_string(folder.path().join("table.csv")).unwrap(), TABLE);
}

#[test]
fn a_failure_leaves_the_old_output() {
    let folder = folder_with(&[("bad.fen", "minimize q"), ("out.fen", "old")]);
    run_in(folder.path(), &["dual", "bad.fen", "-o", "out.fen"]).refusal();
    assert_eq!(fs::read_to_string(folder.path().join("out.fen")).unwrap(), "old");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let line = "(fenchel eval 'ones(100000)/3' --json; echo $? >&2) | head -c 1";
    assert_eq!(shell(&project(""), line).err, "0\n");
}

#[test]
fn a_limit_ends_in_stopped() {
    for limit in [["--max-iter", "0"], ["--time-limit", "0"]] {
        let ran = run(&["solve", "example:nearest_correlation", "--json", limit[0], limit[1]]);
        assert_eq!(ran.code, Some(1));
        assert!(ran.out.starts_with("{\"status\":\"stopped\""), "{}", ran.out);
    }
}

#[test]
fn every_example_is_built_in() {
    let (names, elsewhere) = (examples(), folder_with(&[]));
    for entry in fs::read_dir(project("examples")).unwrap() {
        let file = entry.unwrap().file_name().into_string().unwrap();
        let Some(name) = file.strip_suffix(".fen") else { continue };
        assert!(names.iter().any(|known| known == name), "{name} is new: touch src/cli/examples.rs");
    }
    assert_eq!(
        run_in(elsewhere.path(), &["solve", "example:logistic_regression", "--json"]).json()["status"],
        "optimal"
    );
}

#[test]
fn what_doubles_at_each_line_is_refused() {
    let doubling = |line: fn(usize) -> String| {
        format!("var x\nlet a0 = x\n{}minimize sum(a99)", (0..99).map(line).collect::<String>())
    };
    let terms = doubling(|n| format!("let a{} = max(a{n}, 2*a{n} + 1)\n", n + 1));
    let entries = doubling(|n| format!("let a{} = [a{n}; a{n}]\n", n + 1));
    let powers = doubling(|n| format!("let a{} = a{n}*a{n}\n", n + 1));
    let parameters = terms.replace("var x\n", "var z\nparam x\n");
    for text in [terms, entries, powers, parameters] {
        let folder = folder_with(&[("big.fen", &text)]);
        assert!(run_in(folder.path(), &["solve", "big.fen"]).refusal().contains("too large"));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_cap_on_memory_is_a_refusal() {
    let folder = folder_with(&[("big.fen", "param A = ones(15000, 15000)\nvar x[15000]\nminimize ||A*x - 1||")]);
    assert!(shell(folder.path(), "ulimit -v 1000000; fenchel solve big.fen").refusal().contains("limit on memory"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_cap_on_memory_leaves_modest_data_its_room() {
    let text = "param A = load(\"a.csv\")\nvar x[2]\nminimize ||A*x - 1||^2 + ||x||^2";
    let folder = folder_with(&[("a.csv", &"1,2\n3,5\n".repeat(10_000)), ("a.fen", text)]);
    assert!(shell(folder.path(), "ulimit -v 200000; fenchel solve a.fen").out.contains("Status: optimal"));
}

#[test]
fn labels_in_a_margin_must_be_signs() {
    let solve = |option: &str, statements: &str| {
        let text = format!("param X, y = load(\"t.csv\", target=\"y\"{option})\nvar w[2], s[3]\n{statements}");
        let folder = folder_with(&[("t.csv", "a,b,y\n1,2,1\n2,1,2\n3,3,2\n"), ("p.fen", &text)]);
        run_in(folder.path(), &["dual", "p.fen"])
    };
    for margin in [
        "minimize sum(hinge(y .* (X*w)))",
        "minimize mean(log(1 + exp(-y .* (X*w))))",
        "minimize sum(pos(1 - diag(y)*X*w)^2)",
        "minimize sum(max(0, 1 - y[i]*X[i, :]'*w) for i in 1:3)",
        "minimize sum(s) subject to y .* (X*w) >= 1 - s, s >= 0",
    ] {
        assert!(solve("", margin).refusal().contains("positive=2"), "{margin}");
        solve(", positive=2", margin).answer();
    }
    for other in [
        "minimize sum(hinge((2*y - 3) .* (X*w)))",
        "minimize sum(logistic(X*w)) - y'*X*w",
        "minimize ||y .* (X*w) - 1||",
    ] {
        solve("", other).answer();
    }
}

#[test]
fn a_long_line_is_quoted_in_part() {
    let text = format!("{}q{}", "x + ".repeat(500), " + x".repeat(500));
    let message = run(&["eval", &format!("var x; param q2 = 1; {text}(x)"), "--at", "1"]).refusal();
    assert!(message.len() < 1500 && message.contains("..."), "{message}");
}

#[test]
fn new_rows_may_hold_targets_but_not_other_columns() {
    let files = [("fit.fen", FIT), ("table.csv", TABLE), ("new.csv", "b,a\n?,3\n?,-1\n"), ("odd.csv", "c\n1\n")];
    let folder = folder_with(&files);
    let predict = |rows| run_in(folder.path(), &["solve", "fit.fen", "--json", "--predict", rows]);
    let scores = &predict("new.csv").json()["predictions"];
    assert!(is_near(&scores[0], 6.0) && is_near(&scores[1], -2.0), "{scores}");
    assert!(predict("odd.csv").refusal().contains("`c`"));
}

#[test]
fn a_path_has_a_point_for_each_value() {
    let line = "echo 'param c; var x; minimize (x - c)^2 + |x|' | \
                fenchel path - --param c --from -2 --to 2 --count 3 --linear --json";
    let points = shell(&project(""), line).json()["points"].take();
    assert_eq!(points.as_array().unwrap().len(), 3);
    for (place, (parameter, x)) in [(-2.0, -1.5), (0.0, 0.0), (2.0, 1.5)].into_iter().enumerate() {
        assert!(is_near(&points[place]["parameter"], parameter) && is_near(&points[place]["variables"]["x"], x));
    }
}
