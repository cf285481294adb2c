//! The last changes to a dual, for its reader.

use crate::expr::{Constraint, Expr, Linear, Relation, build};

/// With a positive term first if there is one, the linear terms together, and the constant last.
pub(super) fn in_reading_order(objective: &Expr) -> Expr {
    let mut terms = objective.terms();
    let leads_linear =
        terms.iter().find(|term| !term.leads_with_minus() && !term.is_constant()).is_some_and(Expr::is_affine);
    terms.sort_by_key(|term| (term.is_constant(), leads_linear && !term.is_affine()));
    build::add(terms).positive_first()
}

/// With the entries of a short vector, added up, replaced by the number that a constraint makes their sum.
pub(super) fn with_known_sums(objective: Expr, constraints: &[Constraint]) -> Expr {
    constraints.iter().filter(|one| one.relation == Relation::Equal && one.rhs.is_constant()).fold(
        objective,
        |objective, one| {
            let vector =
                one.lhs.operand_of(&Linear::Total).filter(|vector| vector.is_variable() && vector.shape().is_column());
            let entries = vector.and_then(|vector| {
                Some((0..vector.shape().len().filter(|count| *count <= 20)?).map(|place| build::entry(vector, place)))
            });
            entries.map_or(objective.clone(), |entries| objective.replace(&build::add(entries), &one.rhs))
        },
    )
}
