//! Particular functions in place of those that a question only names.

use crate::atoms::{ABS, NORM_INF};
use crate::expr::build::total;
use crate::expr::{Expr, Node, Shape, Unspecified};
use crate::model::{Labelled, Problem};

/// A convex function is neither even nor its own conjugate, so that a lost sign or a lost star shows.
fn example(function: &Unspecified, z: &Expr) -> Expr {
    let weight = Expr::from(function.name.bytes().map(i64::from).sum::<i64>() % 3 + 2);
    match (function.is_norm, function.dual) {
        (true, false) => weight * total(&ABS.of([z])),
        (true, true) => NORM_INF.of([z]) / weight,
        (false, false) => weight * total(&(z - 1).pow(2)) / 2 + 1,
        (false, true) => total(&z.pow(2)) / weight / 2 + total(z) - 1,
    }
}

/// With an example for each unspecified function.
pub fn particular(expr: &Expr) -> Expr {
    expr.rewrite(&mut |part| {
        if let Node::Unspecified(function, z) = part.node() { Some(example(function, z)) } else { None }
    })
}

pub fn particular_problem(problem: &Problem) -> Problem {
    let changed = |one: &Labelled| Labelled { constraint: one.constraint.map(particular), ..one.clone() };
    let constraints = problem.constraints.iter().map(changed).collect();
    Problem { objective: particular(&problem.objective), constraints, ..problem.clone() }
}

/// The examples that stand in `expr`, each as `f(z) = ...`.
pub fn definitions(expr: &Expr) -> Vec<String> {
    let (z, mut found) = (Expr::variable("z", Shape::fixed(2, 1)), Vec::new());
    expr.any(&mut |part| {
        if let Node::Unspecified(function, _) = part.node() {
            let itself = example(&Unspecified { dual: false, ..function.clone() }, &z);
            found.push(format!("{}(z) = {itself}", function.name));
        }
        false
    });
    found.sort();
    found.dedup();
    found
}
