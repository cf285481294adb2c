//! Random problems against three laws: units change nothing, and the printed dual has the same optimum, as has its own.

mod generator;

use fenchel::model::{Inputs, Problem};
use fenchel::render;
use fenchel::solve::{Options, Solution, Status, solve};
use std::fmt::Write;

/// `None` if the problem is refused or the solve stops short.
fn answer(text: &str) -> Option<Solution> {
    let problem = Problem::read(text, &Inputs::default()).ok()?;
    solve(&problem, &Options::default(), &mut |_| {}).ok().filter(|solution| solution.status != Status::Stopped)
}

/// A status with the optimum, in plain units.
type Answer = Option<(Status, f64)>;

/// The answers in plain units, in wild units and, if there is an optimum, from the printed dual.
fn answers(seed: u64) -> Vec<Answer> {
    let (plain, wild) = (answer(&generator::problem(seed, false).text), generator::problem(seed, true));
    let mut answers = vec![
        plain.as_ref().map(|solution| (solution.status, solution.primal_value)),
        answer(&wild.text).map(|solution| (solution.status, solution.primal_value / wild.objective_unit)),
    ];
    if let Some(solution) = plain.filter(|solution| solution.status == Status::Optimal) {
        // Solving the printed dual evaluates its own dual too.
        let printed = render::dual::document(&solution.dual, None, false).problem_file();
        answers.push(answer(&printed).map(|solution| (solution.status, solution.dual_value)));
    }
    answers
}

fn agree(answers: &[Answer]) -> bool {
    let given: Vec<(Status, f64)> = answers.iter().flatten().copied().collect();
    let are_near = |a: f64, b: f64| a == b || (a - b).abs() <= 1e-7 * a.abs().max(1.0);
    given.iter().all(|&(status, value)| status == given[0].0 && are_near(given[0].1, value))
}

#[test]
fn units_change_nothing_and_duals_agree() {
    let (mut asked, mut unanswered) = (0, Vec::new());
    for seed in 0..200 {
        let answers = answers(seed);
        assert!(agree(&answers), "seed {seed} gives {answers:?}:\n{}", generator::problem(seed, true).text);
        asked += answers.len();
        unanswered.extend(answers.iter().filter(|answer| answer.is_none()).map(|_| seed));
    }
    assert!(50 * unanswered.len() <= asked, "of {asked} solves, those of these seeds gave no answer: {unanswered:?}");
}

/// Prints a line for each seed, and saves the problems for a comparison with another solver.
#[test]
#[ignore = "takes minutes"]
fn five_thousand_problems() {
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("random");
    std::fs::create_dir_all(&folder).unwrap();
    let mut disagreements = Vec::new();
    for seed in 0..5000 {
        std::fs::write(folder.join(format!("{seed}.fen")), generator::problem(seed, false).text).unwrap();
        let (answers, mut line) = (answers(seed), seed.to_string());
        for answer in &answers {
            let (status, value) = answer.unwrap_or((Status::Stopped, f64::NAN));
            write!(line, " {} {value:e}", status.name()).unwrap();
        }
        println!("{line}");
        disagreements.extend((!agree(&answers)).then_some(seed));
    }
    assert!(disagreements.is_empty(), "the answers disagree for the seeds {disagreements:?}");
}
