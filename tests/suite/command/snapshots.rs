//! What is printed for each example, and for each file in `mistakes/`. To add a test, add a file.

use super::{Ran, project, run_in};
use std::path::Path;

fn run_on(command: &str, path: &Path) -> Ran {
    run_in(path.parent().unwrap(), &[command, path.file_name().unwrap().to_str().unwrap()])
}

/// A solve's output without what differs between machines: the effort, the gap and the last digits.
fn steadied(output: &str) -> String {
    let (derivation, outcome) = output.split_at(output.find("Status").unwrap());
    let is_steady = |line: &&str| {
        !["gap  ", "method  ", "primal residual", "dual residual"].iter().any(|row| line.trim_start().starts_with(row))
    };
    let word = |word: &str| {
        let number = word.trim_matches(['[', ']', ',', ';']);
        // The nudge keeps a value such as 1.4375 from rounding either way.
        let rounded = |value: f64| word.replace(number, &((value * 1e3 + 0.002).round() / 1e3 + 0.0).to_string());
        number.parse().map_or_else(|_| word.into(), rounded)
    };
    let line = |line: &str| {
        let words: Vec<String> = line.replace('[', "[ ").split_whitespace().map(word).collect();
        format!("{}{}\n", if line.starts_with(' ') { "  " } else { "" }, words.join(" ").replace("[ ", "["))
    };
    derivation.to_owned() + &outcome.lines().filter(is_steady).map(line).collect::<String>()
}

#[test]
fn dual() {
    insta::glob!(project("examples"), "*.fen", |path| insta::assert_snapshot!(run_on("dual", path).answer()));
}

#[test]
fn solve() {
    insta::glob!(project("examples"), "*.fen", |path| {
        let ran = run_on("solve", path);
        let shown = if ran.code == Some(2) { ran.refusal() } else { steadied(&ran.answer()) };
        insta::assert_snapshot!(shown);
    });
}

#[test]
fn mistake() {
    insta::glob!("mistakes/*.fen", |path| insta::assert_snapshot!(run_on("solve", path).refusal()));
}
