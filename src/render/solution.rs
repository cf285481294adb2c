//! The outcome of a solve, and what it proves.

use super::numbers::{ENTRY_DIGITS, VALUE_DIGITS, abridged, counted, on_one_line, rounded};
use super::{Block, Document, Line, Listing, dual, json};
use crate::expr::{Sense, Value};
use crate::linalg::Dense;
use crate::model::{Labelled, Problem};
use crate::solve::{Conflict, Reason, Solution, Status};
use serde::Serialize;
use serde_json::{Value as Json, json};

/// The most variables, multipliers or conflicting conditions that are listed.
const MOST_LISTED: usize = 40;
/// The longest constraint that is quoted beside its multiplier.
const LONGEST_QUOTED: usize = 50;

/// Where the time went.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Seconds {
    /// Reading data files.
    pub load: f64,
    /// All the rest.
    pub solve: f64,
}

impl Seconds {
    /// Splits the time since `problem` began to be read.
    pub fn of(problem: &Problem, started: std::time::Instant) -> Self {
        let load = problem.scope.data.iter().fold(0.0, |sum, file| sum + file.seconds);
        Seconds { load, solve: (started.elapsed().as_secs_f64() - load).max(0.0) }
    }
}

/// What a fitted model says of new rows of data.
pub struct Scores {
    /// What was read.
    pub source: String,
    /// A row for each of theirs.
    pub values: Value,
}

impl Scores {
    pub fn add_to(&self, document: &mut Document) {
        let scores = self.values.dense().unwrap_or_else(|_| Dense::zeros(0, 0).into());
        let rows = scores.row_iter().zip(1..).map(|(row, number): (_, usize)| {
            [number.to_string()].into_iter().chain(row.iter().map(|score| rounded(*score, ENTRY_DIGITS))).collect()
        });
        document.paragraph(format!("Predictions for {}", self.source.replace('`', "\"")));
        document.table([vec!["row".into(), "score".into()]].into_iter().chain(rows));
    }

    /// Always a list, even of one score.
    pub fn json(&self) -> Json {
        Some(json::value(&self.values)).filter(Json::is_array).unwrap_or_else(|| json!([json::value(&self.values)]))
    }
}

/// What was read from each data file.
pub fn data_read(problem: &Problem) -> Document {
    let mut document = Document::default();
    if !problem.scope.data.is_empty() {
        document
            .paragraph("Data read")
            .table(problem.scope.data.iter().map(|file| vec![file.summary.replace('`', "\"")]));
    }
    document
}

/// The data, the dual, both values with the gap, and the points.
pub fn document(problem: &Problem, solution: &Solution, seconds: Seconds) -> Document {
    let mut document = data_read(problem);
    document.paragraph("The dual problem is").push(Block::Problem(Listing::of(&solution.dual.problem, None)));
    document.assumptions(&solution.dual.assumptions).paragraph(verdict(problem.sense, solution));
    match &solution.reason {
        Some(Reason::Conflict(conflicts)) => conflict(&mut document, conflicts),
        Some(Reason::Descent { direction, is_straight }) => {
            let path = match is_straight {
                true => "It stays feasible, and improves without limit, along the direction",
                false => "It improves without limit along a feasible curve, which in the end heads in the direction",
            };
            listed(&mut document, "This point is feasible:", &solution.variables);
            listed(&mut document, path, direction);
        }
        _ => {
            document.table(values(solution, seconds));
            let is_optimal = solution.status == Status::Optimal;
            listed(&mut document, if is_optimal { "Solution" } else { "Best point found" }, &solution.variables);
            dual_point(&mut document, problem, solution);
        }
    }
    document
}

/// The dual variables and the multipliers. One that is both is listed once.
fn dual_point(document: &mut Document, problem: &Problem, solution: &Solution) {
    let note = |one: &Labelled| match one.constraint.to_string() {
        short if short.len() <= LONGEST_QUOTED => format!("of `{short}`"),
        _ => format!("of {}", one.label),
    };
    let constraints = || problem.constraints.iter().zip(&solution.dual.multipliers);
    let variables = solution.dual_variables.iter().take(MOST_LISTED).map(|(variable, value)| {
        let constraint = constraints().find(|(_, multiplier)| *multiplier == variable);
        constraint
            .iter()
            .fold(abridged(variable, value), |line, (one, _)| line.note(format!("the multiplier {}", note(one))))
    });
    document.section(if solution.status == Status::Optimal { "Dual solution" } else { "Dual point" }, variables);
    more(document, solution.dual_variables.len());
    let others = || constraints().zip(&solution.multipliers).filter(|((_, multiplier), _)| !multiplier.is_variable());
    let lines = others().take(MOST_LISTED).map(|((one, _), (label, value))| abridged(label, value).note(note(one)));
    let is_all = others().count() == problem.constraints.len();
    document.section(if is_all { "Multipliers" } else { "Other multipliers" }, lines);
    more(document, others().count());
}

fn verdict(sense: Sense, solution: &Solution) -> String {
    let limit = if sense == Sense::Minimize { "below" } else { "above" };
    match (solution.status, &solution.reason) {
        (Status::Optimal, _) => "Status: optimal".into(),
        (Status::Infeasible, _) => "Status: infeasible. No point satisfies all the constraints.".into(),
        (Status::Unbounded, _) => {
            format!("Status: unbounded. The objective has no bound {limit}, so the dual is infeasible.")
        }
        (Status::Bounded, _) => {
            "Status: bounded. The problem is not convex: its optimum lies between these two values, \
                                 which need not meet."
                .into()
        }
        (Status::Stopped, Some(Reason::Stalled)) => "Status: stopped. The solver could not close the gap, as happens \
                                                     when an optimum is not attained. These are its best values."
            .into(),
        (Status::Stopped, _) => "Status: stopped, before the gap closed. These are the best values so far.".into(),
    }
}

fn values(solution: &Solution, seconds: Seconds) -> Vec<Vec<String>> {
    let noun = if solution.status == Status::Optimal { "optimum" } else { "value" };
    let meaning = match solution.is_true_bound {
        _ if !solution.gap.is_finite() => "no bound: one side has no feasible point yet",
        true => "a true bound on the error: both points are feasible",
        false if solution.status == Status::Stopped => "no bound: a point is infeasible, by the residuals below",
        false => "a bound up to the residuals below",
    };
    let row = |name: &str, value: String| vec![name.to_owned(), value];
    let mut rows = vec![
        row(&format!("primal {noun}"), rounded(solution.primal_value, VALUE_DIGITS)),
        row(&format!("dual {noun}"), rounded(solution.dual_value, VALUE_DIGITS)),
        row("gap", format!("{} ({meaning})", gap(solution))),
    ];
    if !solution.is_true_bound && solution.gap.is_finite() {
        for (side, residual) in [("primal", solution.primal_residual), ("dual", solution.dual_residual)] {
            let text = format!("{} (relative {})", rounded(residual.absolute, 2), rounded(residual.relative, 2));
            rows.push(row(&format!("{side} residual"), text));
        }
    }
    let iterations = counted(solution.iterations, "iteration");
    rows.push(row("method", format!("{}, {iterations}, {} s", solution.method, rounded(seconds.solve, 2))));
    rows
}

/// The gap as it is shown. At an optimum its sign is only that of rounding.
pub fn gap(solution: &Solution) -> String {
    match solution.status {
        Status::Optimal => rounded(solution.gap.abs(), 2),
        _ => rounded(solution.gap, ENTRY_DIGITS),
    }
}

fn listed(document: &mut Document, title: &str, values: &[(impl ToString, Value)]) {
    document.section(title, values.iter().take(MOST_LISTED).map(|(name, value)| abridged(name.to_string(), value)));
    more(document, values.len());
}

fn more(document: &mut Document, count: usize) {
    if count > MOST_LISTED {
        document.remark(format!("and {} more, which the JSON output holds.", count - MOST_LISTED));
    }
}

fn conflict(document: &mut Document, conflicts: &[Conflict]) {
    let row = |conflict: &Conflict| {
        let Line { formula, note, .. } = abridged("", &conflict.weights);
        let weights = format!("{} {note}", on_one_line(&formula));
        vec![conflict.label.clone().unwrap_or_else(|| "domain".into()), format!("`{}`", conflict.condition), weights]
    };
    let header = ["", "condition", "weight"].map(String::from).to_vec();
    document
        .remark("Added up with these weights, the conditions below give an inequality that no point satisfies.")
        .table([header].into_iter().chain(conflicts.iter().take(MOST_LISTED).map(row)));
    more(document, conflicts.len());
}

/// The status, the values and the points.
pub fn outcome_json(solution: &Solution) -> Json {
    let mut object = json!({
        "status": solution.status.name(),
        "primal_value": json::number(solution.primal_value),
        "dual_value": json::number(solution.dual_value),
        "gap": json::number(solution.gap),
        "relative_gap": json::number(solution.relative_gap),
        "gap_is_bound": solution.is_true_bound,
        "primal_residual": json::number(solution.primal_residual.relative),
        "dual_residual": json::number(solution.dual_residual.relative),
        "method": solution.method,
        "iterations": solution.iterations,
    });
    // `json!` would copy these, and they can be long.
    object["variables"] = json::named(&solution.variables);
    object["dual_variables"] = json::named(&solution.dual_variables);
    object["multipliers"] = json::named(&solution.multipliers);
    match &solution.reason {
        Some(Reason::Conflict(conflicts)) => {
            let one = |one: &Conflict| json!({"label": one.label, "condition": one.condition, "weights": json::value(&one.weights)});
            object["certificate"] = json!({"conflict": conflicts.iter().map(one).collect::<Json>()});
        }
        Some(Reason::Descent { direction, is_straight }) => {
            object["certificate"] = json!({"direction": json::named(direction), "straight": is_straight});
        }
        Some(Reason::Limit) => object["reason"] = "limit".into(),
        Some(Reason::Stalled) => object["reason"] = "stalled".into(),
        None => {}
    }
    object
}

pub fn json(problem: &Problem, solution: &Solution, seconds: Seconds) -> Json {
    let mut object = outcome_json(solution);
    object["dual"] = dual::listing_json(&Listing::of(&solution.dual.problem, None));
    object["assumptions"] = json::texts(&solution.dual.assumptions);
    object["data"] = json::texts(problem.scope.data.iter().map(|file| &file.summary));
    object["seconds"] = json!(seconds);
    object
}
