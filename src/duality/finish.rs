//! The last changes to a dual, for its reader.

use crate::expr::{Applied, Constraint, Expr, Facts, Linear, Node, Relation, build};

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

/// With a constraint for each perspective whose scale the others do not plainly make nonnegative.
///
/// A perspective prints as `s*f(y/s)`, which reads back as one only where `s >= 0` is known.
pub(super) fn with_signs_of_scales(
    objective: &Expr,
    mut constraints: Vec<Constraint>,
    facts: &Facts,
) -> Vec<Constraint> {
    let mut known = facts.clone();
    constraints.iter().filter(|one| one.is_affine()).for_each(|one| known.assume(one));
    let mut signs = Vec::new();
    for whole in constraints.iter().map(Constraint::excess).chain([objective.clone()]) {
        whole.any(&mut |part| {
            if let Node::Apply(Applied { scale: Some(scale), .. }) = part.node() {
                let varying = scale.split_constant().1;
                let sign = [1, -1]
                    .into_iter()
                    .find(|sign| facts.knows(&(scale.split_constant().0 * *sign), Relation::Greater));
                let sign = Constraint::new(sign.map_or(scale.clone(), |sign| varying * sign), Relation::GreaterEq, 0);
                if !scale.is_constant() && !known.knows(&sign.lhs, Relation::GreaterEq) {
                    known.assume(&sign);
                    signs.push(sign);
                }
            }
            false
        });
    }
    constraints.extend(signs);
    constraints
}
