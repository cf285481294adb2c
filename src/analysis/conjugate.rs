//! The conjugate and the biconjugate.

use super::{Derived, free_name, require_scalar};
use crate::expr::{Expr, Extremum, Goal, build};
use crate::model::Formula;
use crate::syntax::Diagnostic;

/// A new variable for the conjugate: `y`, unless that name is taken.
pub fn dual_variable(formula: &Formula) -> Expr {
    Expr::variable_like(free_name(formula, &["y", "v", "s", "p"]), &formula.variable)
}

/// The conjugate of `formula`.
///
/// # Errors
/// Unless its value is a scalar.
pub fn conjugate(formula: &Formula) -> Result<Derived, Diagnostic> {
    require_scalar(formula)?;
    let (f, x, y) = (&formula.body, &formula.variable, dual_variable(formula));
    Ok(Derived::by(formula.facts.clone(), &y, supremum(f, x, &y), |calculus| calculus.conjugate(f, x, &y).whole()))
}

/// The biconjugate of `formula`, which is its closed convex envelope.
///
/// # Errors
/// Unless its value is a scalar.
pub fn envelope(formula: &Formula) -> Result<Derived, Diagnostic> {
    let once = conjugate(formula)?;
    let (f, x, y) = (&formula.body, &formula.variable, &once.variable);
    Ok(Derived::by(formula.facts.clone(), x, supremum(&once.formula, y, x), |calculus| calculus.biconjugate(f, x, y)))
}

/// The supremum over `x` of `y'*x - f`.
fn supremum(f: &Expr, x: &Expr, y: &Expr) -> Expr {
    let body = build::dot(y, x) - f;
    build::extremum(Extremum { goal: Goal::Supremum, body, variables: vec![x.clone()], constraints: Vec::new() })
}
