//! Verdicts on problems, and marks on answers.

mod answers;
mod duals;
mod mutants;
mod points;
mod verdicts;

use fenchel::check::{Grade, Question, Task};
use fenchel::model::{Given, Inputs};

/// `lambda=2 & a=[1, 2]` as inputs.
fn inputs(values: &str) -> Inputs {
    let pairs = values.split(" & ").filter_map(|pair| pair.split_once('='));
    Inputs::new("", pairs.map(|(name, text)| (name.into(), Given::Text(text.into()))).collect())
}

fn mark(task: Task<'_>, function: &str, values: &str, answer: &str) -> Option<Grade> {
    Question { text: function, variable: "x", inputs: &inputs(values), task }.mark(answer).ok()
}

/// The slip that was named, or else the grade.
fn said(grade: &Grade) -> &str {
    if let Grade::Wrong { slip: Some(slip), .. } = grade { slip } else { grade.name() }
}

/// Whether `grade` is the one `expected`: `correct`, `wrong`, or the start of a slip.
fn is_as_expected(grade: &Grade, expected: &str) -> bool {
    grade.name() == expected || said(grade).starts_with(expected)
}
