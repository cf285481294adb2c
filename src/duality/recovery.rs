//! From a dual point back to the primal one, through the gradient of a conjugate.

use super::Block;
use super::terms::Conjugated;
use crate::calculus::tidy;
use crate::expr::{Expr, Facts, Relation, entrywise};

/// The argument of a term at the optimum, in the unknowns, if its conjugate is differentiable.
pub(super) fn argument(_term: &Conjugated, _block: &Block, _facts: &Facts) -> Option<Expr> {
    None
}

/// `arg == value`, solved for the variable where `arg` only scales and shifts one.
pub(super) fn solved(arg: &Expr, value: &Expr, facts: &Facts) -> (Expr, Expr) {
    let bare = arg.partition(Expr::is_constant).1.split_constant().1;
    let related = entrywise::relate(arg, &bare)
        .filter(|(slope, _)| bare.shape() == arg.shape() && facts.knows(slope, Relation::NotEqual));
    related.map_or_else(
        || (arg.clone(), value.clone()),
        |(slope, offset)| (bare, tidy(&((value - offset) / slope), facts)),
    )
}
