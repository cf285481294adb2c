//! Paper spellings: formulas that are plainly convex as a whole, though not part by part.

mod monomial;
mod perspective;

use crate::atoms::{
    ENTR, EXP, INV, INV_POS, LOG, LOG_SUM_EXP, LOGISTIC, MATRIX_FRAC, NORM2, QUAD_FORM, SQRT, SQRTM, TR_INV,
};
use crate::expr::build::{self, total};
use crate::expr::{Expr, Facts, Lambda, Linear, Node, Over, Relation, Structure, entrywise};
use crate::syntax::Span;
use monomial::monomial;
use perspective::perspective;
use std::collections::HashMap;

/// `expr` with each spelling replaced by the function that it means, given `facts`. `spans` follows the changes.
pub fn read(expr: &Expr, facts: &Facts, spans: &mut HashMap<Expr, Span>) -> Expr {
    if expr.is_affine() {
        return expr.clone();
    }
    let rebuild = |expr: &Expr, spans: &mut HashMap<Expr, Span>| match expr.node() {
        Node::Apply(applied) => {
            let Lambda { formal, body, over, .. } = &applied.function;
            // A function of each entry must stay one, which a spelling of a scalar need not be.
            let is_kept = |spelt: &Expr| *over != Over::Entries || entrywise::function_of(spelt, formal).is_some();
            let body = Some(read(body, facts, spans)).filter(is_kept).unwrap_or_else(|| body.clone());
            let function = Lambda { body, ..applied.function.clone() };
            build::apply(function, read(&applied.arg, facts, spans), applied.scale.clone())
        }
        Node::Extremum(inner) => {
            let mut facts = facts.clone();
            inner.constraints.iter().filter(|one| one.is_affine()).for_each(|one| facts.assume(one));
            expr.map_children(&mut |child| read(child, &facts, spans))
        }
        _ => expr.map_children(&mut |child| read(child, facts, spans)),
    };
    // A perspective is told by its ratios, which the rules below would rewrite.
    let spelt = match relative_entropy(expr).or_else(|| perspective(expr, facts)) {
        Some(whole) => rebuild(&whole, spans),
        None => monomial(expr, facts).unwrap_or_else(|| {
            let inner = rebuild(expr, spans);
            perspective(&inner, facts).or_else(|| facts.attempt(|| rule(&inner, facts))).unwrap_or(inner)
        }),
    };
    if let Some(&span) = spans.get(&expr.split_constant().1).filter(|_| spelt != *expr) {
        spans.entry(spelt.split_constant().1).or_insert(span);
    }
    spelt
}

fn rule(expr: &Expr, facts: &Facts) -> Option<Expr> {
    match expr.node() {
        Node::Call(atom, args) if atom.name == LOG.name => {
            log_of_exponentials(&args[0], facts).or_else(|| log_of_product(&args[0], facts))
        }
        Node::Call(atom, args) if atom.name == SQRT.name => root_of_squares(&args[0], facts),
        Node::Linear(Linear::Total, inner) => quadratic_form(inner).or_else(|| {
            let matrix = inner.operand_of(&Linear::Diagonal)?.args_of(&INV)?;
            let is_definite = matrix[0].is_symmetric();
            Some(build::call(&TR_INV, vec![matrix[0].clone(), TR_INV.defined_at(matrix).ok().filter(|_| is_definite)?]))
        }),
        Node::Product(..) => {
            let (weight, varying) = expr.split_constant();
            let factors = varying.factors().1;
            let exponents: Option<Vec<Expr>> =
                factors.iter().map(|(base, _)| Some(base.args_of(&EXP)?[0].clone())).collect();
            Some(
                weight
                    * match (&factors[..], exponents) {
                        ([(base, -1)], _) if facts.knows(base, Relation::GreaterEq) => INV_POS.of([base]),
                        ([(base, -1)], _) if facts.knows(base, Relation::LessEq) => -INV_POS.of([&-base]),
                        ([_, _, ..], Some(exponents)) => EXP.of([&build::add(exponents)]),
                        _ => return None,
                    },
            )
        }
        _ => None,
    }
}

/// `x*log(x)`, `x*log(x/c)` and `x*log(x/y)`.
fn relative_entropy(expr: &Expr) -> Option<Expr> {
    let (_, factors) = matches!(expr.node(), Node::Product(..)).then(|| expr.factors())?;
    let (log, ratio) = factors.iter().find_map(|(base, power)| {
        Some((base, &base.args_of(&LOG).filter(|_| *power == 1 && !base.is_constant())?[0]))
    })?;
    let (weight, front) = (expr / log).split_constant();
    let unit = &front / ratio;
    match () {
        _ if front.is_constant() || !front.is_affine() || front.shape() != ratio.shape() => None,
        _ if unit.is_constant() => Some(-weight * unit * ENTR.of([ratio])),
        _ if unit.is_affine() => {
            Some(weight * build::apply(Lambda::on(&front, Over::Entries, |z| -ENTR.of([z])), front, Some(unit)))
        }
        _ => None,
    }
}

/// `log(1 + exp(x))`, `log(sum(exp(x)))` and `log(exp(a) + 2*exp(b))`.
fn log_of_exponentials(sum: &Expr, facts: &Facts) -> Option<Expr> {
    let exponent = |term: &Expr| {
        let (outer, core) = term.split_constant();
        let (inner, core) = core.operand_of(&Linear::Total).map_or((1.into(), core.clone()), Expr::split_constant);
        let weight = outer * inner;
        let power = if core.is_constant() { 0.into() } else { core.args_of(&EXP)?[0].clone() };
        facts.is_positive(&weight).then(|| power + LOG.of([&weight]))
    };
    let exponents: Vec<Expr> = sum.terms().iter().map(exponent).collect::<Option<_>>()?;
    match &exponents[..] {
        [a, b] | [b, a] if a.is_constant() && b.shape() == sum.shape() => Some(LOGISTIC.of([&(b - a)]) + a),
        [only] if only.shape() == sum.shape() => Some(only.clone()),
        [a, b] if a.is_affine() && a.shape() == sum.shape() && entrywise::relate(b, a).is_some() => {
            Some(LOGISTIC.of([&(b - a)]) + a)
        }
        _ if sum.is_scalar() => Some(LOG_SUM_EXP.of([&build::column(exponents.iter().map(flattened))])),
        [a, b] if a.is_affine() && b.is_affine() => Some(LOGISTIC.of([&(b - a)]) + a),
        _ => None,
    }
}

fn flattened(expr: &Expr) -> Expr {
    build::reshape(expr, &crate::expr::Shape::vector(crate::expr::Dim::of(expr.shape().count())))
}

/// `log(x*y)` for nonnegative factors.
fn log_of_product(product: &Expr, facts: &Facts) -> Option<Expr> {
    let (weight, varying) = product.split_constant();
    let factors = varying.factors().1;
    let is_signed = factors.iter().all(|(base, _)| facts.knows(base, Relation::GreaterEq));
    (factors.len() > 1 && is_signed && facts.is_positive(&weight))
        .then(|| build::add(factors.iter().map(|(base, power)| LOG.of([base]) * i64::from(*power))) + LOG.of([&weight]))
}

/// `sqrt(x1^2 + 4*x2^2 + 1)` and `sqrt(x'*P*x)` are norms.
fn root_of_squares(sum: &Expr, facts: &Facts) -> Option<Expr> {
    if entrywise::as_function(sum).is_some_and(|(_, base)| base.is_affine() || !base.is_scalar()) {
        return None;
    }
    let root = |term: &Expr| {
        let (weight, core) = term.split_constant();
        let (inner, squares) = core.operand_of(&Linear::Total).map_or((1.into(), core.clone()), Expr::split_constant);
        let base = match (&squares.factors().1[..], core.args_of(&QUAD_FORM)) {
            (_, Some([x, matrix])) if facts.definiteness(&matrix.symmetric_part()) > Structure::Symmetric => {
                build::matmul([SQRTM.of([&matrix.symmetric_part()]), x.clone()])
            }
            ([], _) => 1.into(),
            ([(base, 2)], _) => base.clone(),
            _ => return None,
        };
        facts.is_nonnegative(&(&weight * &inner)).then(|| SQRT.of([&weight]) * SQRT.of([&inner]) * base)
    };
    let roots: Vec<Expr> = sum.terms().iter().map(root).collect::<Option<_>>()?;
    if sum.is_scalar() {
        return Some(NORM2.of([&build::column(roots.iter().map(flattened))]));
    }
    let rows = build::stack(vec![roots.iter().map(|root| root.broadcast(sum.shape())).collect()]);
    (sum.shape().is_column() && roots.iter().all(|root| root.is_scalar() || root.shape() == sum.shape()))
        .then(|| Lambda::on(&rows, Over::Rows, |row| NORM2.of([row])).at(&rows))
}

/// The total of `a .* (Q*a)`, which is how `a'*Q*a` is held.
fn quadratic_form(product: &Expr) -> Option<Expr> {
    let [(first, 1), (second, 1)] = &product.factors().1[..] else { return None };
    [(first, second), (second, first)].into_iter().find_map(|(vector, image)| {
        let Node::MatMul(chain) = image.node() else { return None };
        let own = if let Node::MatMul(own) = vector.node() { own.clone() } else { vec![vector.clone()] };
        let matrix = build::matmul(chain.strip_suffix(&own[..])?.iter().cloned());
        match matrix.args_of(&INV) {
            Some([inverted]) if !inverted.is_constant() && inverted.is_symmetric() => {
                Some(MATRIX_FRAC.of([vector, inverted]))
            }
            _ if !matrix.is_constant() => None,
            _ if vector.shape().is_column() => Some(QUAD_FORM.of([vector, &matrix])),
            _ => (Facts::default().definiteness(&matrix.symmetric_part()) > Structure::Symmetric)
                .then(|| total(&build::matmul([SQRTM.of([&matrix.symmetric_part()]), vector.clone()]).pow(2))),
        }
    })
}
