//! The symbols in which an iteration is written.

use crate::calculus::{Calculus, gradient, tidy};
use crate::expr::{Assumption, Constraint, Expr, Relation, Role, Shape, Symbol, build, entrywise};
use crate::model::Problem;

/// `preferred`, with a number after it if the problem uses that name.
pub fn free_name(problem: &Problem, preferred: &str) -> String {
    let mut names = [preferred.to_owned()].into_iter().chain((0..).map(|number| format!("{preferred}{number}")));
    names.find(|name| !problem.scope.is_taken(name)).unwrap_or_default()
}

/// A new scalar parameter, such as a step.
pub fn scalar(problem: &Problem, preferred: &str) -> Expr {
    Symbol::new(free_name(problem, preferred), Role::Parameter, Shape::SCALAR).into()
}

/// The variables, as one thing that an iteration replaces.
pub fn stacked(parts: impl IntoIterator<Item = impl ToString>) -> String {
    match &parts.into_iter().map(|part| part.to_string()).collect::<Vec<_>>()[..] {
        [only] => only.clone(),
        all => format!("[{}]", all.join("; ")),
    }
}

/// The prox of `step*function` in `variable`, for a positive `step`.
pub fn prox(problem: &Problem, function: &Expr, variable: &Expr, step: &Expr) -> Expr {
    prox_assuming(problem, function, variable, step).0
}

/// The prox, with what its formula assumes of the step.
pub fn prox_assuming(problem: &Problem, function: &Expr, variable: &Expr, step: &Expr) -> (Expr, Vec<Constraint>) {
    // The problem's own facts hold only at feasible points, and a prox starts anywhere.
    let mut facts = problem.scope.facts.clone();
    facts.assume(&Constraint::new(step, Relation::Greater, 0));
    let map = entrywise::inlined(&Calculus::new(&facts).prox(function, variable, step));
    let of_step = |assumption| match assumption {
        Assumption::Holds(condition) if condition.excess().contains(step) => Some(condition),
        _ => None,
    };
    (map, facts.assumptions().into_iter().filter_map(of_step).collect())
}

/// The gradient of `function` in `variable`, or at a kink a subgradient, if it has a formula.
pub fn slope(problem: &Problem, function: &Expr, variable: &Expr) -> Option<Expr> {
    let facts = &problem.scope.facts;
    gradient(function, variable).map(|found| tidy(&found, facts))
}

/// The minimiser of `objective` over the problem's variables, as text.
pub fn argmin(problem: &Problem, objective: &str, constraints: &[Constraint]) -> String {
    let variables: Vec<String> = problem.variables.iter().map(ToString::to_string).collect();
    let conditions: Vec<String> = constraints.iter().map(ToString::to_string).collect();
    let lead = if conditions.is_empty() { "" } else { " where " };
    format!("argmin({objective} over {}{lead}{})", variables.join(", "), conditions.join(", "))
}

/// `||of||^2`
pub fn square(of: &Expr) -> Expr {
    build::total(&of.pow(2))
}

/// `text` with `value` for `name`, if the name is there once, and as a whole argument.
pub fn inlined(text: &str, name: &str, value: &str) -> Option<String> {
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let sides = text.match_indices(name).map(|(at, _)| (&text[..at], &text[at + name.len()..]));
    let uses: Vec<_> =
        sides.filter(|(before, after)| !before.ends_with(is_word) && !after.starts_with(is_word)).collect();
    let [(before, after)] = uses[..] else { return None };
    let is_whole = (before.is_empty() || before.ends_with('(')) && (after.is_empty() || after.starts_with([',', ')']));
    is_whole.then(|| format!("{before}{value}{after}"))
}
