//! Runs the commands in the README and in every page of `docs/`, and compares what they print.
//!
//! In a `console` block, a line that starts with `$ ` is run in a shell, and the lines below it are its output.
//! There `...` alone stands for any lines, and numbers need only be close. A `fen` block whose first line is a
//! comment that names a file, such as `# lasso.fen`, is saved under that name first.

use super::{folder_with, project, run, shell};
use std::fs;
use std::path::{Path, PathBuf};

fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

fn copy(from: &Path, to: &Path) {
    fs::create_dir(to).unwrap();
    for entry in entries(from) {
        let target = to.join(entry.file_name().unwrap());
        if entry.is_dir() {
            copy(&entry, &target);
        } else {
            fs::copy(entry, target).unwrap();
        }
    }
}

fn words(line: &str) -> Vec<&str> {
    line.split(|letter: char| letter.is_whitespace() || "[](){},;:".contains(letter))
        .filter(|word| !word.is_empty())
        .collect()
}

fn is_same_line(expected: &str, found: &str) -> bool {
    // The effort differs between machines.
    let is_unsteady = |row| [expected, found].iter().all(|line| line.trim_start().starts_with(row));
    let is_same_word = |(expected, found): (&&str, &&str)| match (expected.parse::<f64>(), found.parse::<f64>()) {
        (Ok(a), Ok(b)) if a.is_finite() => (a - b).abs() <= 1e-6 + 1e-4 * a.abs(),
        _ => expected == found,
    };
    let (expected, found) = (words(expected), words(found));
    is_unsteady("method  ") || (expected.len() == found.len() && expected.iter().zip(&found).all(is_same_word))
}

fn is_same(expected: &[&str], found: &[&str]) -> bool {
    match (expected, found) {
        ([dots, rest @ ..], _) if dots.trim() == "..." => (0..=found.len()).any(|skip| is_same(rest, &found[skip..])),
        ([first, rest @ ..], [line, others @ ..]) => is_same_line(first, line) && is_same(rest, others),
        _ => expected.is_empty() && found.is_empty(),
    }
}

/// Each command of `page` that printed something else, with what that was.
fn faults(page: &Path) -> Vec<String> {
    let folder = folder_with(&[]);
    copy(&project("examples"), &folder.path().join("examples"));
    let mut faults = Vec::new();
    for block in fs::read_to_string(page).unwrap().split("\n```").skip(1).step_by(2) {
        if let Some(text) = block.strip_prefix("fen\n") {
            let name =
                text.lines().next().and_then(|line| line.strip_prefix("# ")).filter(|name| name.ends_with(".fen"));
            name.iter().for_each(|name| fs::write(folder.path().join(name), text).unwrap());
        }
        for run in block.strip_prefix("console").unwrap_or_default().split("\n$ ").skip(1) {
            let (command, expected) = run.split_once('\n').unwrap_or((run, ""));
            let ran = shell(folder.path(), command);
            let found = ran.out + &ran.err;
            let [wanted, got] = [expected, &found].map(|text| text.trim_end().lines().collect::<Vec<_>>());
            // Output that `...` passes over must not be a refusal.
            let is_refused = !matches!(ran.code, Some(0 | 1)) && !expected.contains("error");
            if is_refused || !is_same(&wanted, &got) {
                faults.push(format!("{}: $ {command}\n{found}", page.display()));
            }
        }
    }
    faults
}

#[test]
fn every_command_prints_what_its_page_shows() {
    let pages = entries(&project("docs")).into_iter().filter(|page| page.extension().is_some_and(|end| end == "md"));
    let faults: Vec<String> = pages.chain([project("README.md")]).flat_map(|page| faults(&page)).collect();
    assert!(faults.is_empty(), "these print something else:\n\n{}", faults.join("\n"));
}

#[test]
fn the_comparison_tells_wrong_output_from_noise() {
    assert!(is_same(&["x = [1.5, 0]", "...", "end"], &["x = [1.500001, 3e-12]", "a", "b", "end"]));
    assert!(!is_same(&["x = [1.5, 0]"], &["x = [1.51, 0]"]));
    assert!(!is_same(&["-b'*y"], &["b'*y"]));
    assert!(!is_same(&["a"], &["a", "b"]));
}

#[test]
fn the_catalogue_is_that_of_the_registry() {
    let is_current = fs::read_to_string(project("docs/atoms.md")).unwrap() == run(&["atoms", "--markdown"]).answer();
    assert!(is_current, "run `cargo run -- atoms --markdown > docs/atoms.md`");
}
