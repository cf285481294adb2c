//! A dual problem, with what it was derived from and how to get back.

use super::{Block, Document, Line, Listing, json, sides};
use crate::duality::{Dual, Term};
use crate::expr::{Constraint, Expr, Sense, chains, declaration};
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

/// The primal objective, and then its [`document`].
pub fn with_primal(primal: &Problem, dual: &Dual, folder: Option<&Path>, shows_steps: bool) -> Document {
    let mut whole = Document::default();
    let verb = if primal.sense == Sense::Minimize { "minimise" } else { "maximise" };
    whole.paragraph(format!("The primal problem is to {verb}")).lines([Line::bare(&primal.objective)]);
    whole.blocks.extend(document(dual, folder, shows_steps).blocks);
    sides::add_to(&mut whole, primal, dual);
    whole
}

/// The derivation, the dual, the way back to the primal, and the optimality conditions.
pub fn document(dual: &Dual, folder: Option<&Path>, shows_steps: bool) -> Document {
    let mut document = Document::default();
    let multiplier = |(constraint, multiplier): (&Constraint, _)| {
        Line::bare(constraint).note(format!("has the multiplier `{multiplier}`"))
    };
    document.section("Each constraint is dualised:", dual.dualised.iter().zip(&dual.multipliers).map(multiplier));
    let intro = match dual.problem.sense {
        Sense::Maximize => "The functions are taken as",
        Sense::Minimize => "To maximise is to minimise the negative, in which the functions are taken as",
    };
    // A function that is known only by name has nothing to be defined by.
    let terms =
        || dual.terms.iter().filter(|term| term.function.to_string() != format!("{}({})", term.name, term.formal));
    if terms().next().is_some() {
        let cost = dual.linear_cost.iter().map(|cost| Line::bare(cost).note("linear, and left as it is"));
        document.section(intro, terms().map(function).chain(cost));
        document.remark("with the conjugates").lines(terms().map(conjugate));
    }
    document.assumptions(&dual.assumptions);
    if shows_steps {
        document.steps(&dual.steps);
    }
    document.paragraph("The dual problem is").push(Block::Problem(Listing::of(&dual.problem, folder)));
    let recovery = dual.recovery.iter().map(|(primal, value)| Line::equation(primal, value));
    document.section("From a solution of the dual,", recovery);
    if dual.recovery.is_empty() && !dual.problem.variables.is_empty() {
        document.paragraph("From a solution of the dual, the primal one is found by solving the conditions below.");
    }
    let conditions = dual.conditions.chunk_by(|a, b| a.kind == b.kind).flat_map(|alike| {
        let constraints: Vec<Constraint> = alike.iter().map(|one| one.constraint.clone()).collect();
        chains(&constraints).into_iter().map(|text| Line::bare(text).note(alike[0].kind))
    });
    document.section("A pair of points is optimal, with no gap, exactly when", conditions);
    document
}

fn function(term: &Term) -> Line {
    let line = Line::equation(format!("{}({})", term.name, term.formal), &term.function);
    let matrix = term.matrix.iter().filter(|matrix| matrix.size() > 1);
    matrix.fold(taken_at(line, &term.formal, &term.arg), |line, matrix| line.note(format!("the matrix is `{matrix}`")))
}

fn conjugate(term: &Term) -> Line {
    let variable = &term.conjugate_variable;
    taken_at(Line::equation(format!("{}*({variable})", term.name), &term.conjugate), variable, &term.dual)
}

fn taken_at(line: Line, formal: &Expr, arg: &Expr) -> Line {
    if arg.to_string() == formal.to_string() { line } else { line.note(format!("at `{arg}`")) }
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

pub fn json(primal: &Problem, dual: &Dual, folder: Option<&Path>, shows_steps: bool) -> Json {
    let term = |term: &Term| {
        json!({
            "name": term.name,
            "variable": term.formal.name(),
            "function": term.function.to_string(),
            "argument": term.arg.to_string(),
            "matrix": term.matrix.as_ref().map(ToString::to_string),
            "conjugate_variable": term.conjugate_variable.to_string(),
            "conjugate": term.conjugate.to_string(),
            "conjugate_argument": term.dual.to_string(),
        })
    };
    let conditions =
        dual.conditions.iter().map(|one| json!({"kind": one.kind, "condition": one.constraint.to_string()}));
    let multipliers = primal.constraints.iter().zip(&dual.multipliers);
    let mut object = json!({
        "dual": listing_json(&Listing::of(&dual.problem, folder)),
        "file": with_primal(primal, dual, folder, shows_steps).problem_file(),
        "terms": dual.terms.iter().map(term).collect::<Json>(),
        "multipliers": multipliers.map(|(one, value)| (&one.label, value.to_string())).collect::<Json>(),
        "recovery": dual.recovery.iter().map(|(of, value)| (of.to_string(), value.to_string())).collect::<Json>(),
        "sides": sides::json(primal, dual),
        "conditions": conditions.collect::<Json>(),
        "assumptions": json::texts(&dual.assumptions),
    });
    if shows_steps {
        object["steps"] = json::steps(&dual.steps);
    }
    object
}
