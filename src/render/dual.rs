//! A dual problem, with what it was derived from and how to get back.

use super::{Block, Document, Line, Listing, json};
use crate::duality::{Dual, Term};
use crate::expr::{Constraint, Sense, chains, declaration};
use crate::model::Problem;
use serde_json::{Value as Json, json};
use std::path::Path;

impl Listing {
    /// `problem` as text. With a `folder`, the paths of data files are rewritten to work from there.
    pub fn of(problem: &Problem, folder: Option<&Path>) -> Self {
        let (named, unnamed): (Vec<_>, Vec<_>) = problem.constraints.iter().partition(|one| one.is_named);
        let unnamed: Vec<Constraint> = unnamed.iter().map(|one| one.constraint.clone()).collect();
        let named = named.iter().map(|one| format!("{}: {}", one.label.replace('.', "_"), one.constraint));
        let constraints: Vec<String> = named.chain(chains(&unnamed)).collect();
        let variables: Vec<String> = problem.variables.iter().map(declaration).collect();
        let objective = problem.objective.to_string();
        let body = [&variables[..], std::slice::from_ref(&objective), &constraints].concat().join("\n");
        let preamble = problem.scope.preamble.lines(&body, folder);
        Listing { preamble, variables, sense: problem.sense, objective, constraints }
    }
}

/// The derivation, the dual, the way back to the primal, and the optimality conditions.
pub fn document(dual: &Dual, folder: Option<&Path>, shows_steps: bool) -> Document {
    let mut document = Document::default();
    let intro = match dual.problem.sense {
        Sense::Maximize => "The problem is made of these functions:",
        Sense::Minimize => "To maximise is to minimise the negative, which is made of these functions:",
    };
    let cost = dual.linear_cost.iter().map(|cost| Line::bare(cost).note("linear, and left as it is"));
    document.section(intro, dual.terms.iter().map(function).chain(cost));
    document.section("Their conjugates are:", dual.terms.iter().map(conjugate));
    let multiplier = |(constraint, multiplier): (&Constraint, _)| {
        Line::bare(constraint).note(format!("has the multiplier `{multiplier}`"))
    };
    document.section("Each constraint is dualised:", dual.dualised.iter().zip(&dual.multipliers).map(multiplier));
    if shows_steps {
        document.steps(&dual.steps);
    }
    document.assumptions(&dual.assumptions).paragraph("The dual problem is:");
    document.push(Block::Problem(Listing::of(&dual.problem, folder)));
    let recovery = dual.recovery.iter().map(|(primal, value)| Line::equation(primal, value));
    document.section("From a solution of the dual, that of the primal follows:", recovery);
    let conditions = dual.conditions.iter().map(|one| Line::bare(&one.constraint).note(one.kind));
    document.section("A pair of points is optimal, with no gap, exactly when:", conditions);
    document
}

fn function(term: &Term) -> Line {
    let line = Line::equation(format!("{}({})", term.name, term.formal), &term.function);
    match &term.matrix {
        _ if term.arg.to_string() == term.formal.name() => line,
        Some(matrix) if matrix.as_symbol().is_none() && matrix.size() > 1 => {
            line.note(format!("at `{} = {}`, whose matrix is `{matrix}`", term.formal, term.arg))
        }
        _ => line.note(format!("at `{} = {}`", term.formal, term.arg)),
    }
}

fn conjugate(term: &Term) -> Line {
    let (variable, at) = (&term.conjugate_variable, &term.dual);
    let line = Line::equation(format!("{}*({variable})", term.name), &term.conjugate);
    if at.to_string() == variable.name() { line } else { line.note(format!("at `{variable} = {at}`")) }
}

/// A problem's parts, each as text.
pub fn listing_json(listing: &Listing) -> Json {
    json!({
        "sense": if listing.sense == Sense::Minimize { "minimize" } else { "maximize" },
        "variables": listing.variables,
        "objective": listing.objective,
        "constraints": listing.constraints,
    })
}

pub fn json(dual: &Dual, folder: Option<&Path>, shows_steps: bool) -> Json {
    let term = |term: &Term| {
        json!({
            "name": term.name,
            "variable": term.formal.name(),
            "function": term.function.to_string(),
            "argument": term.arg.to_string(),
            "matrix": term.matrix.as_ref().map(ToString::to_string),
            "conjugate_variable": term.conjugate_variable.name(),
            "conjugate": term.conjugate.to_string(),
            "conjugate_argument": term.dual.to_string(),
        })
    };
    let conditions =
        dual.conditions.iter().map(|one| json!({"kind": one.kind, "condition": one.constraint.to_string()}));
    let mut object = json!({
        "dual": listing_json(&Listing::of(&dual.problem, folder)),
        "file": document(dual, folder, shows_steps).problem_file(),
        "terms": dual.terms.iter().map(term).collect::<Json>(),
        "recovery": dual.recovery.iter().map(|(of, value)| (of.to_string(), value.to_string())).collect::<Json>(),
        "conditions": conditions.collect::<Json>(),
        "assumptions": json::texts(&dual.assumptions),
    });
    if shows_steps {
        object["steps"] = json::steps(&dual.steps);
    }
    object
}
