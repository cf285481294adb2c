//! Sums whose prox is known.

use crate::atoms::{ABS, INV, NORM2, TV_DENOISE};
use crate::calculus::parts::{self, Component};
use crate::calculus::quadratic::{self, Quadratic};
use crate::calculus::{Calculus, structure};
use crate::expr::build::{self, matmul, total};
use crate::expr::{Expr, Structure};
use std::collections::HashMap;

pub(super) fn added_quadratic(calculus: &Calculus<'_>, f: &Expr, x: &Expr, step: &Expr) -> Option<Expr> {
    if let Some(opened) = Calculus::squares_opened(f, x).filter(|_| f.terms().len() > 1) {
        calculus.step("expansion", "Multiply out the shifted square.", [(&format!("h({x})"), &opened)]);
        return calculus.prox_by_rules(&opened, x, step);
    }
    let (weight, rest) =
        calculus.with_square(f, x).filter(|(_, rest)| !rest.terms().iter().all(quadratic::is_quadratic))?;
    let shrink = step * weight * 2 + 1;
    let result = match structure::homogeneity(&rest) {
        Some(1) => calculus.prox_by_rules(&rest, x, step)? / shrink,
        _ => calculus.prox_by_rules(&rest, x, &(step / &shrink))?.replace(x, &(x / shrink)),
    };
    let reason =
        "The prox of `h(x) + w*||x||^2` with step `t` is that of `h` with step `t/(1 + 2*t*w)` at `x/(1 + 2*t*w)`.";
    Some(calculus.moved("added quadratic", reason, f, x, result))
}

pub(super) fn quadratic(calculus: &Calculus<'_>, f: &Expr, x: &Expr, step: &Expr) -> Option<Expr> {
    (x.shape().is_column() && f.terms().iter().all(quadratic::is_quadratic)).then_some(())?;
    let Quadratic { matrix, rest, .. } = Quadratic::in_variables(f, std::slice::from_ref(x))?;
    (calculus.facts.definiteness(&matrix) > Structure::Symmetric).then_some(())?;
    let system = build::identity(&x.shape().rows) + step * matrix * 2;
    let result = matmul([INV.of([&system]), x - step * structure::tilted(&rest, x).slope]);
    Some(calculus.moved(
        "quadratic",
        "The prox of `x'*P*x + a'*x` with step `t` solves `(I + 2*t*P)*u == x - t*a`.",
        f,
        x,
        result,
    ))
}

/// Where one prox leaves the other term's subgradients as they were, the prox of the sum is one after the other.
pub(super) fn known_pairs(calculus: &Calculus<'_>, f: &Expr, x: &Expr, step: &Expr) -> Option<Expr> {
    let (sparse, variation) = (total(&ABS.of([x])), total(&ABS.of([&build::diff(x)])));
    let is_variation = |term: &Expr| x.shape().is_column() && term.split_constant().1 == variation;
    let (first, second) = f.partition(is_variation);
    if let [only] = &first.terms()[..] {
        let weight = Some(only.split_constant().0).filter(|weight| calculus.facts.is_nonnegative(weight))?;
        let flattened = TV_DENOISE.of([x, &(step * weight)]);
        if second.is_zero() {
            return Some(calculus.moved(
                "table",
                "The prox of total variation is found exactly, by the taut string.",
                f,
                x,
                flattened,
            ));
        }
        // The same convex function of each entry keeps ties and order.
        structure::separable(&second, x)
            .filter(|each| each.body.is_scalar() && structure::is_plainly_convex(&second, calculus.facts))?;
        let reason = "The prox of total variation plus one convex function of each entry is that of the total variation, and then the other.";
        return Some(calculus.moved(
            "sum with a known prox",
            reason,
            f,
            x,
            calculus.prox_by_rules(&second, x, step)?.replace(x, &flattened),
        ));
    }
    let (first, second) = calculus.pair(f, &sparse, &NORM2.of([x]))?;
    let inner = calculus.prox_by_rules(&(first * sparse), x, step)?;
    let result = calculus.prox_by_rules(&(second * NORM2.of([x])), x, step)?.replace(x, &inner);
    Some(calculus.moved(
        "sum with a known prox",
        "The prox of an l1 norm plus an l2 norm is that of the l1 norm, and then the other.",
        f,
        x,
        result,
    ))
}

pub(super) fn independent_parts(calculus: &Calculus<'_>, f: &Expr, x: &Expr, step: &Expr) -> Option<Expr> {
    let (pieces, components) = parts::split(f, x)?;
    let of_component = |Component { function, variables }: &Component| match &variables[..] {
        [only] => Some((only.clone(), calculus.prox_by_rules(function, only, step)?)),
        _ => None,
    };
    let maps: HashMap<Expr, Expr> = components.iter().map(of_component).collect::<Option<_>>()?;
    let of_piece = |piece: &parts::Piece| {
        let map =
            piece.variable.as_ref().and_then(|variable| Some(maps.get(variable)?.replace(variable, &piece.of(x))));
        map.unwrap_or_else(|| piece.of(x)).broadcast(piece.of(x).shape())
    };
    Some(calculus.moved(
        "separable sum",
        "Terms in different entries of `x` move those entries alone.",
        f,
        x,
        build::column(pieces.iter().map(of_piece)),
    ))
}
