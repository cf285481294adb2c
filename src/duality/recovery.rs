//! From a dual point back to the primal one, through the gradient of a conjugate.

use super::terms::Conjugated;
use super::{Block, Split, Usage};
use crate::atoms::{ABS, EIGENVALUES};
use crate::calculus::{Conjugate, gradient, spectral, structure, tidy};
use crate::expr::{Expr, Facts, Node, Relation, entrywise};

/// The atoms that are strictly convex or concave. A quadratic form is here only when it is definite.
const STRICT: [&str; 9] = ["exp", "log", "entr", "logistic", "cosh", "sqrt", "inv_pos", "power", "quad_form"];

/// Whether a convex function plainly has no flat stretch, so that its conjugate is differentiable.
fn is_strictly_convex(block: &Block, facts: &Facts) -> bool {
    let is_strict = |term: &Expr| {
        let (weight, core) = structure::summand(term).split_constant();
        let is_plain = |arg: &Expr| {
            arg.is_affine()
                || arg.args_of(&ABS).is_some_and(|inner| inner[0].is_affine())
                || arg.args_of(&EIGENVALUES).is_some()
        };
        facts.knows(&weight, Relation::NotEqual)
            && match core.node() {
                Node::Product(_, factors) => matches!(&factors[..], [(base, power)] if *power != 1 && is_plain(base)),
                Node::Call(atom, args) => is_plain(&args[0]) && STRICT.contains(&atom.name),
                _ => false,
            }
    };
    let has_weight = !matches!(&block.usage, Usage::Weighted(weight) if !facts.knows(weight, Relation::Greater));
    block.is_convex
        && has_weight
        && Conjugate::of(&block.function.body).finite.terms().len() == 1
        && block.function.body.terms().iter().any(is_strict)
}

/// The argument of a term at the optimum, in the unknowns, if its conjugate is differentiable.
pub(super) fn argument(term: &Conjugated, split: &Split, facts: &Facts) -> Option<Expr> {
    let blocks = || term.blocks.iter().map(|place| &split.blocks[*place]);
    (blocks().all(|block| block.is_convex && block.height_dual.is_none())
        && blocks().any(|block| is_strictly_convex(block, facts)))
    .then_some(())?;
    let (variable, conjugate) = term.in_one_variable();
    Some(gradient(&spectral::named(&conjugate.finite), variable)?.replace(variable, &term.pairings[0].0))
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
