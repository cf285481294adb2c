//! The runs of textbook methods: their iterations, their troubles, a comparison, and a trace.

use super::numbers::{ENTRY_DIGITS, VALUE_DIGITS, abridged, counted, rounded};
use super::solution::{self, Seconds, data_read};
use super::{Block, Document, Line, json};
use crate::expr::{Expr, Sense, decimal};
use crate::model::Problem;
use crate::solve::methods::{End, Lesson, Method, Outcome, Record, Settings, Stationary, Trouble};
use crate::solve::{Solution, Status};
use serde_json::{Value as Json, json};

/// One method's run, with the time that it took.
pub struct Trial {
    pub method: &'static Method,
    pub outcome: Outcome,
    pub seconds: Seconds,
}

fn lesson(document: &mut Document, method: &Method, lesson: &Lesson) {
    document.paragraph(format!("The method {}: {}. {}", method.name, method.summary, lesson.setting));
    document.lines(lesson.updates.iter().map(|(name, formula)| Line::update(name, formula)));
    let constants = lesson.constants.iter();
    document.section(
        "Here",
        constants.map(|one| Line::equation(&one.name, rounded(one.value, ENTRY_DIGITS)).note(one.meaning)),
    );
    document.paragraph(lesson.remarks.join(" "));
}

fn lesson_json(lesson: &Lesson) -> Json {
    json!({
        "setting": lesson.setting,
        "iteration": json::texts(lesson.updates.iter().map(|(name, formula)| format!("{name} <- {formula}"))),
        "constants": lesson.constants.iter().map(|one| (&one.name, json::number(one.value))).collect::<Json>(),
        "remarks": lesson.remarks,
    })
}

/// What went wrong, and what to do about it.
fn explained(trouble: Trouble) -> String {
    let number = |value: f64| rounded(value, ENTRY_DIGITS);
    match trouble {
        Trouble::Diverged { step: Some(step), lipschitz: Some(lipschitz) } if lipschitz > 0.0 => {
            let (bound, safe) = (number(2.0 / lipschitz), number(1.0 / lipschitz));
            let need = if step * lipschitz < 2.0 {
                "and this method needs less still"
            } else {
                "and a step must be below that"
            };
            format!(
                "The method diverged: the step {} is too long. Here `L = {}`, so `2/L = {bound}`, {need}. \
                 Take at most `1/L = {safe}`, or leave the step out.",
                number(step),
                number(lipschitz)
            )
        }
        Trouble::Diverged { step: Some(step), .. } => format!(
            "The method diverged: the step {} is too long, unless the problem is unbounded. A step must be below \
             `2/L`, and no Lipschitz constant `L` is known here. Leave the step out, and the method will find one.",
            number(step)
        ),
        Trouble::Diverged { step: None, .. } => "The iterates diverged, as they do when there is no optimum.".into(),
        Trouble::LeftDomain => {
            "The method diverged: a step left the domain of a function, or made it overflow. Take a \
            shorter one, or start elsewhere."
                .into()
        }
        Trouble::NoInnerSolution => "The problem inside an iteration had no solution that could be found. The whole \
                                     problem may be infeasible or unbounded, which a solve with no method can prove."
            .into(),
        Trouble::Stalled => "The method could make no more progress.".into(),
    }
}

impl Trial {
    pub fn history(&self) -> &[Record] {
        &self.outcome.history
    }

    /// What the certificate found, if the problem is convex.
    pub fn solution(&self) -> Option<&Solution> {
        if let End::Judged(solution) = &self.outcome.end { Some(solution) } else { None }
    }

    /// Whether the run ended with an answer.
    pub fn is_success(&self) -> bool {
        self.status() != Status::Stopped
    }

    fn status(&self) -> Status {
        match &self.outcome.end {
            End::Judged(solution) => solution.status,
            End::Stationary(point) if point.is_reached => Status::Bounded,
            End::Stationary(_) => Status::Stopped,
        }
    }

    pub fn document(&self, problem: &Problem, settings: &Settings) -> Document {
        let mut document = match &self.outcome.end {
            End::Judged(solved) => solution::document(problem, solved, self.seconds),
            End::Stationary(point) => self.stationary(problem, point),
        };
        let is_status = |block: &Block| matches!(block, Block::Paragraph(prose) if prose.starts_with("Status"));
        let mut rest = document.blocks.split_off(document.blocks.iter().position(is_status).unwrap_or(0));
        if settings.step.is_some() && !self.is_success() {
            for block in &mut rest {
                if let Block::Paragraph(prose) = block {
                    *prose = prose
                        .replace("These are the best values so far", "The primal value is that of the last iterate")
                        .replace("Best point found", "Last iterate");
                }
            }
        }
        rest.splice(1..1, self.outcome.trouble.map(explained).map(Block::Remark));
        self.outcome.lesson.iter().for_each(|told| lesson(&mut document, self.method, told));
        document.blocks.extend(rest);
        document
    }

    fn stationary(&self, problem: &Problem, point: &Stationary) -> Document {
        let mut document = data_read(problem);
        let best = if problem.sense == Sense::Minimize { "minimum" } else { "maximum" };
        document.paragraph(match point.is_reached {
            true => format!(
                "Status: bounded, on one side. The problem is not known to be convex, so this is only a stationary \
                 point: a step leaves it where it is. It need not be a {best}, and another start may give a better one."
            ),
            false => "Status: stopped, before a stationary point was reached.".into(),
        });
        let (iterations, seconds) = (counted(point.iterations, "iteration"), rounded(self.seconds.solve, 2));
        let rows = [
            ("value", rounded(point.value, VALUE_DIGITS)),
            ("stationarity", format!("{} (the last move over its step, beside the first)", rounded(point.residual, 2))),
            ("method", format!("{}, {iterations}, {seconds} s", self.method.name)),
        ];
        document.table(rows.map(|(name, value)| vec![name.into(), value]));
        let title = if point.is_reached { "Stationary point" } else { "Last iterate" };
        document.section(title, point.variables.iter().map(|(variable, value)| abridged(variable, value)));
        document
    }

    pub fn json(&self, problem: &Problem) -> Json {
        let mut object = match &self.outcome.end {
            End::Judged(solved) => solution::json(problem, solved, self.seconds),
            End::Stationary(point) => json!({
                "status": self.status().name(),
                "stationary": point.is_reached,
                "stationarity": json::number(point.residual),
                "primal_value": json::number(point.value),
                "dual_value": if problem.sense == Sense::Minimize { "-inf" } else { "inf" },
                "gap": "inf",
                "method": self.method.name,
                "iterations": point.iterations,
                "variables": json::named(&point.variables),
                "seconds": self.seconds,
            }),
        };
        if let Some(trouble) = self.outcome.trouble {
            object["reason"] =
                if matches!(trouble, Trouble::Diverged { .. } | Trouble::LeftDomain) { "diverged" } else { "stalled" }
                    .into();
            object["message"] = explained(trouble).replace('`', "").into();
        }
        self.outcome.lesson.iter().for_each(|told| object["steps"] = lesson_json(told));
        object
    }
}

/// A row for each method.
pub fn comparison(problem: &Problem, trials: &[Trial]) -> Document {
    let mut document = data_read(problem);
    for trial in trials {
        trial.outcome.lesson.iter().for_each(|told| lesson(&mut document, trial.method, told));
    }
    let row = |trial: &Trial| {
        let (iterations, value, gap) = match &trial.outcome.end {
            End::Judged(solved) => (solved.iterations, solved.primal_value, solved.gap),
            End::Stationary(point) => (point.iterations, point.value, f64::INFINITY),
        };
        let numbers =
            [iterations.to_string(), rounded(value, VALUE_DIGITS), rounded(gap, 2), rounded(trial.seconds.solve, 2)];
        [trial.method.name, trial.status().name()].map(String::from).into_iter().chain(numbers).collect()
    };
    let header = ["method", "status", "iterations", "primal value", "gap", "seconds"].map(String::from).to_vec();
    document.paragraph(format!("{}, on the same problem:", counted(trials.len(), "method")));
    document.table([header].into_iter().chain(trials.iter().map(row)));
    for trial in trials {
        if let Some(trouble) = trial.outcome.trouble {
            document.paragraph(format!("{}: {}", trial.method.name, explained(trouble)));
        }
    }
    document
}

/// The names of the variables' entries, by columns.
pub fn entry_names(variables: &[Expr]) -> impl Iterator<Item = String> {
    variables.iter().flat_map(|variable| {
        let (rows, cols) = variable.shape().sizes().unwrap_or_default();
        (0..rows * cols).map(move |entry| match (rows, cols) {
            (1, 1) => variable.to_string(),
            (_, 1) => format!("{variable}[{}]", entry + 1),
            _ => format!("{variable}[{}, {}]", entry % rows + 1, entry / rows + 1),
        })
    })
}

/// Each run's records as CSV. A cell is empty where the method has no such value.
///
/// # Errors
/// None that writing to memory can cause.
pub fn trace(problem: &Problem, runs: &[(&str, &[Record])]) -> Result<String, csv::Error> {
    let width = runs.iter().flat_map(|run| run.1).map(|record| record.entries.len()).max().unwrap_or(0);
    let header =
        ["iteration", "primal_value", "dual_value", "gap", "primal_residual", "dual_residual", "step", "method"];
    let names = entry_names(&problem.variables).chain(std::iter::repeat(String::new())).take(width);
    let mut bytes = Vec::new();
    let mut writer = csv::Writer::from_writer(&mut bytes);
    writer.write_record(header.map(String::from).into_iter().chain(names))?;
    for (method, record) in runs.iter().flat_map(|(method, records)| records.iter().map(move |record| (method, record)))
    {
        let (primal, dual) = record.residuals.unzip();
        let cell = |number: Option<f64>| number.filter(|number| !number.is_nan()).map(decimal).unwrap_or_default();
        let numbers = [Some(record.primal), Some(record.dual), Some(record.gap()), primal, dual, record.step].map(cell);
        let entries = (0..width).map(|entry| cell(record.entries.get(entry).copied()));
        writer.write_record(
            [record.iteration.to_string()].into_iter().chain(numbers).chain([method.to_string()]).chain(entries),
        )?;
    }
    writer.flush()?;
    drop(writer);
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
