//! Changes right answers at random. None that is then another function may be called correct.

use super::answers::{CONJUGATES, Case, PROX_MAPS};
use super::{inputs, mark};
use fenchel::Value;
use fenchel::analysis::value;
use fenchel::check::{Grade, Task};
use fenchel::model::{Formula, Point};

/// What a piece of text may become.
const CHANGES: &[(&str, &[&str])] = &[
    (" + ", &[" - ", " + 1.001*", " + 0.01 + "]),
    (" - ", &[" + ", " - 0.999*", " - 2*"]),
    ("<=", &[">=", "==", "<= 0.001 +", "<= 0.99*"]),
    (">=", &["<=", "==", ">= -0.001 +"]),
    ("==", &["<=", ">=", "== 1.0001*"]),
    ("1", &["2", "1.0001", "0.9"]),
    ("2", &["3", "1", "2.001"]),
    ("3", &["2", "3.01"]),
    ("0", &["0.001", "1"]),
    ("*", &["/", "*1.0001*"]),
    ("/", &["*", "/0.9999/"]),
    ("abs", &["pos", ""]),
    ("pos", &["abs", "neg", ""]),
    ("sum", &["max", "mean"]),
    ("sqrt", &["abs"]),
    ("log", &["log1p"]),
    ("indicator", &["0*norm1(1) + 0.5 + indicator"]),
    ("(y)", &["(-y)", "(y + 0.001)", "(1.001*y)"]),
    ("(x)", &["(-x)", "(x + 0.001)"]),
];

fn mutant(answer: &str, random: &mut fastrand::Rng) -> Option<String> {
    let places =
        CHANGES.iter().flat_map(|(old, new)| answer.match_indices(old).map(move |(place, _)| (place, old.len(), new)));
    let (place, length, new) = random.choice(places.collect::<Vec<_>>())?;
    Some(format!("{}{}{}", &answer[..place], random.choice(*new)?, &answer[place + length..]))
}

/// Whether plain evaluation, on a grid that knows nothing of either formula, tells them apart.
fn differs(right: &str, changed: &str, variable: &str, values: &str, length: usize) -> Option<bool> {
    let (inputs, grid) = (inputs(values), |step: usize| (step as f64 - 20.0) / 8.0);
    let shape = Point::read(&format!("ones({length})")).ok()?;
    let [right, changed] = [right, changed].map(|text| Formula::read(text, variable, Some(&shape), &inputs).ok());
    let (right, changed) = (right?, changed?);
    let points = (0..41 * 41).step_by(if length == 1 { 42 } else { 1 }).map(|step| {
        let (first, second) = (grid(step % 41), grid(step / 41));
        Value::vector([first, second, 2.0 - first - second][..length].to_vec())
    });
    let is_apart = |point: Value| {
        let [right, changed] = [&right, &changed].map(|of| value(of, &point).ok()?.entries(length).ok());
        Some(right?.iter().zip(&changed?).any(|(a, b)| (a - b).abs() > 1e-7))
    };
    Some(points.filter_map(is_apart).any(|is_apart| is_apart))
}

/// How many changed functions were tried.
fn hunt(task: Task<'_>, cases: &[Case], variable: &str) -> usize {
    let (mut random, mut count) = (fastrand::Rng::with_seed(2), 0);
    for (function, values, answers) in cases.iter().filter(|case| !case.0.contains(", 2]") && !case.0.contains("x^4")) {
        // The grid needs values where the marker chooses its own.
        let all = format!("lambda=3 & t=0.5 & Q=[2, 1; 1, 3] & b=[1, -1] & {values}");
        let is_scalar =
            !["norm", "||", "'", "max", "log_sum", "var x", "<= x", "x >="].iter().any(|word| function.contains(word));
        let length = if function.contains("x[3]") { 3 } else { 2 - usize::from(is_scalar) };
        for changed in (0..12).filter_map(|_| mutant(answers[0].0, &mut random)) {
            if differs(answers[0].0, &changed, variable, &all, length) == Some(true) {
                let grade = mark(task, function, values, &changed);
                assert!(!matches!(grade, Some(Grade::Correct(_))), "{function}: {changed}");
                count += usize::from(matches!(grade, Some(Grade::Wrong { .. })));
            }
        }
    }
    count
}

#[test]
fn no_changed_conjugate_is_called_correct() {
    assert!(hunt(Task::Conjugate, CONJUGATES, "y") > 180);
}

#[test]
fn no_changed_prox_map_is_called_correct() {
    assert!(hunt(Task::Prox(None), PROX_MAPS, "x") > 40);
}
