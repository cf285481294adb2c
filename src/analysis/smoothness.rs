//! What strong convexity on one side means for the other.

use crate::atoms::{LAMBDA_MIN, QUAD_FORM};
use crate::calculus::structure::is_plainly_convex;
use crate::duality::{Dual, Term};
use crate::expr::{Expr, Facts, Linear, Structure, affine, build};

/// The strong convexity constant of one summand in `formal`, if it is a square or a positive definite form.
fn constant_of(summand: &Expr, formal: &Expr, facts: &Facts) -> Option<Expr> {
    let (weight, core) = summand.split_constant();
    let is_shift = |arg: &Expr| arg.is_affine() && [formal.clone(), -formal].contains(&affine::linear_part(arg));
    let least = match (core.args_of(&QUAD_FORM), core.operand_of(&Linear::Total).unwrap_or(&core).factors()) {
        (Some([arg, matrix]), _) if is_shift(arg) && facts.definiteness(matrix) == Structure::Pd => {
            LAMBDA_MIN.of([matrix])
        }
        (_, (number, factors)) if matches!(&factors[..], [(arg, 2)] if is_shift(arg)) => number.into(),
        _ => return None,
    };
    (weight.is_scalar() && facts.is_positive(&weight)).then(|| weight * least * 2)
}

/// Each term that is strongly convex, with its constant. The term's conjugate is then smooth, with the inverse.
pub fn strongly_convex(dual: &Dual) -> Vec<(&Term, Expr)> {
    let assumed: Vec<String> = dual.assumptions.iter().map(ToString::to_string).collect();
    let constant = |term: &Term| {
        let facts = dual.problem.scope.facts.clone();
        let of = |summand: &Expr| constant_of(summand, &term.formal, &facts);
        let (bent, rest) = term.function.partition(|summand| of(summand).is_some());
        let is_convex = rest.terms().iter().all(|other| other.is_affine() || is_plainly_convex(other, &facts));
        let constant = build::add(bent.terms().iter().filter_map(of));
        // It must rest on nothing that the derivation does not print, unless the value bears it out.
        let is_sure = crate::solve::evaluator().scalar(&constant).is_ok_and(|value| value > 0.0)
            || facts.assumptions().iter().all(|one| assumed.contains(&one.to_string()));
        (!constant.is_zero() && is_convex && is_sure).then_some(constant)
    };
    dual.terms.iter().filter_map(|term| Some((term, constant(term)?))).collect()
}
