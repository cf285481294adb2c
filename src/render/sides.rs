//! The facts that say which side of a problem is the easier to solve: its size, and whether it is smooth.

use super::Document;
use super::numbers::counted;
use crate::analysis::strongly_convex;
use crate::duality::{Dual, Term};
use crate::expr::{Expr, build};
use crate::model::Problem;
use serde_json::{Value as Json, json};

/// How many numbers the variables hold, as a formula and as a count. A symmetric matrix counts one triangle.
fn size(problem: &Problem) -> (Expr, Option<usize>) {
    let is_folded = |variable: &Expr| variable.shape().is_matrix() && variable.is_symmetric();
    let formula = |variable: &Expr| match variable.shape().rows.expr() {
        order if is_folded(variable) => &order * (&order + 1) / 2,
        _ => variable.shape().count(),
    };
    let count = |variable: &Expr| {
        let (rows, cols) = variable.shape().sizes()?;
        Some(if is_folded(variable) { rows * (rows + 1) / 2 } else { rows * cols })
    };
    (build::add(problem.variables.iter().map(formula)), problem.variables.iter().map(count).sum())
}

fn in_words(problem: &Problem) -> String {
    match size(problem) {
        _ if problem.variables.iter().any(|variable| has_kernel_width(problem, variable)) => {
            "a variable for each feature".into()
        }
        (formula, Some(count)) if formula.as_number().is_some() => counted(count, "variable"),
        (formula, Some(count)) => format!("`{formula}` = {}", counted(count, "variable")),
        (formula, None) => format!("`{formula}` variables"),
    }
}

fn has_kernel_width(problem: &Problem, variable: &Expr) -> bool {
    let mut parts = problem.constraints.iter().map(|one| one.constraint.excess()).chain([problem.objective.clone()]);
    parts.any(|expr| expr.any(&mut |part| part.is_features() && part.shape().cols == variable.shape().rows))
}

pub fn add_to(document: &mut Document, primal: &Problem, dual: &Dual) {
    document.paragraph(format!("The primal has {}, and the dual has {}.", in_words(primal), in_words(&dual.problem)));
    for (term, constant) in strongly_convex(dual) {
        let (name, inverse) = (&term.name, constant.pow(-1));
        document.remark(format!(
            "`{name}` is strongly convex with constant `{constant}`, so `{name}*` is smooth: its gradient is \
             Lipschitz with constant `{inverse}`."
        ));
    }
}

pub fn json(primal: &Problem, dual: &Dual) -> Json {
    let side = |problem| size(problem).1.map_or_else(|| size(problem).0.to_string().into(), Json::from);
    let smooth = |(term, constant): (&Term, Expr)| {
        let (constant, inverse) = (constant.to_string(), constant.pow(-1).to_string());
        json!({"term": term.name, "strong_convexity": constant, "lipschitz": inverse})
    };
    json!({
        "primal_variables": side(primal),
        "dual_variables": side(&dual.problem),
        "smooth_conjugates": strongly_convex(dual).into_iter().map(smooth).collect::<Json>(),
    })
}
