//! Paper spellings: formulas that are plainly convex as a whole, though not part by part.

use crate::atoms::{
    ENTR, EXP, GEO_MEAN, INV, INV_POS, LOG, LOG_SUM_EXP, LOGISTIC, MATRIX_FRAC, NORM2, POWER, QUAD_FORM, SQRT, SQRTM,
    TR_INV,
};
use crate::expr::build::{self, total};
use crate::expr::{Expr, Facts, Lambda, Linear, Node, Number, Over, Relation, Structure, entrywise};
use crate::syntax::Span;
use std::collections::HashMap;

/// `expr` with each spelling replaced by the function that it means, given `facts`. `spans` follows the changes.
pub fn read(expr: &Expr, facts: &Facts, spans: &mut HashMap<Expr, Span>) -> Expr {
    if expr.is_affine() {
        return expr.clone();
    }
    let rebuild = |expr: &Expr, spans: &mut HashMap<Expr, Span>| match expr.node() {
        Node::Apply(applied) => {
            let function = Lambda { body: read(&applied.function.body, facts, spans), ..applied.function.clone() };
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
            rule(&inner, facts).unwrap_or(inner)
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

/// `s*f(x/s)` however it is multiplied out, as in `x^2/y`: a term of degree one whose divisor is known to be nonnegative.
fn perspective(expr: &Expr, facts: &Facts) -> Option<Expr> {
    let (_, factors) = matches!(expr.node(), Node::Product(..)).then(|| expr.factors())?;
    let mut divisors = Vec::new();
    expr.any(&mut |part| {
        if let Node::Product(_, inner) = part.node() {
            divisors.extend(
                inner.iter().filter(|(base, power)| *power < 0 && base.is_affine()).map(|(base, _)| base.clone()),
            );
        }
        false
    });
    let may_vanish = |scale: &Expr| {
        !scale.is_constant()
            || (scale.as_number().is_none()
                && facts.range(scale).lower == 0.0
                && !facts.knows(scale, Relation::Greater))
    };
    let scale =
        divisors.into_iter().find(|scale| factors.iter().any(|(base, _)| base == scale) && may_vanish(scale))?;
    let sign = [1, -1].into_iter().find(|sign| facts.knows(&(&scale * *sign), Relation::GreaterEq))?;
    let (weight, core) = expr.split_factors(|base| base.is_constant() && *base != scale);
    (degree(&core, &scale)? == 1).then_some(())?;
    let at_unit = core.rewrite(&mut |part| {
        let (number, factors) = matches!(part.node(), Node::Product(..)).then(|| part.factors())?;
        let unit = |(base, power): (Expr, i32)| (if base == scale { Expr::from(sign) } else { base }, power);
        Some(build::product(number, factors.into_iter().map(unit)).broadcast(part.shape()))
    });
    let (inner_weight, at_unit) = at_unit.split_constant();
    let (function, arg) = match at_unit.node() {
        Node::Apply(applied) if applied.function.over == Over::Rows => (applied.function.clone(), applied.arg.clone()),
        _ => {
            // Shifts inside the function are in units of the scale, so they stay out of its argument.
            let mut leaves = Vec::new();
            ratios(&core, &scale, &mut leaves);
            let arg = leaves.first().filter(|first| leaves.iter().all(|leaf| leaf == *first))?.clone();
            let whole = || {
                scale
                    .is_scalar()
                    .then(|| Lambda::on(&arg, Over::Whole, |z| at_unit.replace(&arg, z)))
                    .filter(|whole| whole.body.variables() == [whole.formal.clone()])
            };
            (entrywise::function_of(&at_unit, &arg).or_else(whole)?, arg)
        }
    };
    Some(weight * inner_weight * build::apply(function, arg, Some(scale * sign)))
}

/// The affine expressions that are divided by `scale`, or raised to a power beside it.
fn ratios(expr: &Expr, scale: &Expr, found: &mut Vec<Expr>) {
    match expr.node() {
        _ if expr == scale || expr.is_constant() => {}
        Node::Product(_, factors) if factors.iter().any(|(base, _)| base == scale) => {
            factors.iter().for_each(|(base, _)| ratios(base, scale, found))
        }
        _ if expr.is_affine() && !expr.any(&mut |part| part.factors().1.contains(&(scale.clone(), -1))) => {
            found.push(expr.clone())
        }
        Node::Apply(applied) => ratios(&applied.arg, scale, found),
        node => node.for_each_child(&mut |child| ratios(child, scale, found)),
    }
}

/// The `k` in `f(t*x, t*s) = t^k*f(x, s)`, where `x` is each affine part and `s` is `scale`.
fn degree(expr: &Expr, scale: &Expr) -> Option<i32> {
    let has_ratio = || {
        expr.any(&mut |part| matches!(part.node(), Node::Product(_, factors) if factors.iter().any(|(base, power)| base == scale && *power < 0)))
    };
    let mut parts = Vec::new();
    match expr.node() {
        _ if expr == scale => return Some(1),
        _ if expr.is_affine() && !has_ratio() => return Some(i32::from(!expr.is_constant())),
        Node::Product(_, factors) => {
            return factors.iter().map(|(base, power)| degree(base, scale)?.checked_mul(*power)).sum();
        }
        Node::MatMul(chain) => return chain.iter().map(|factor| degree(factor, scale)).sum(),
        Node::Linear(_, operand) => return degree(operand, scale),
        Node::Call(atom, args) if atom.homogeneous.is_some() && args[1..].iter().all(Expr::is_constant) => {
            return Some(atom.homogeneous? * degree(&args[0], scale)?);
        }
        Node::Apply(applied) if applied.scale.is_none() => parts.push(&applied.arg),
        node => node.for_each_child(&mut |child| parts.push(child)),
    }
    let degrees: Vec<i32> = parts.into_iter().map(|part| degree(part, scale)).collect::<Option<_>>()?;
    let is_sum = matches!(expr.node(), Node::Add(_) | Node::Stack(_));
    degrees.iter().all(|degree| *degree == if is_sum { degrees[0] } else { 0 }).then(|| degrees[0])
}

/// A product of powers of several nonnegative things: a geometric mean, a Cobb-Douglas utility, or `1/(x*y)`.
fn monomial(expr: &Expr, facts: &Facts) -> Option<Expr> {
    fn gather(expr: &Expr, exponent: Number, found: &mut Vec<(Expr, Number)>) -> Option<()> {
        match (expr.node(), expr.args_of(&SQRT), expr.args_of(&POWER)) {
            _ if expr.is_constant() => found.push((expr.clone(), exponent)),
            (Node::Product(number, factors), ..) => {
                found.push(((*number).into(), exponent));
                factors
                    .iter()
                    .try_for_each(|(base, power)| gather(base, exponent * Number::integer((*power).into()), found))?;
            }
            (_, Some([inner]), _) => gather(inner, exponent * Number::fraction(1, 2), found)?,
            (_, _, Some([inner, power])) => {
                let power =
                    power.as_number().or_else(|| crate::expr::Evaluator::new().scalar(power).ok().map(Number::from))?;
                gather(inner, exponent * power, found)?;
            }
            _ => found.push((expr.clone(), exponent)),
        }
        Some(())
    }
    let mut found = Vec::new();
    gather(expr, Number::ONE, &mut found)?;
    let (constant, varying): (Vec<_>, Vec<_>) = found.into_iter().partition(|(base, _)| base.is_constant());
    // A fractional power of one factor has that factor's sign as its own domain.
    let is_own_domain = |base: &Expr| {
        expr.any(&mut |part| [&SQRT, &POWER].iter().any(|atom| part.args_of(atom).is_some_and(|args| args[0] == *base)))
    };
    let is_nonnegative = |(base, _): &(Expr, Number)| {
        base.is_affine() && (facts.knows(base, Relation::GreaterEq) || is_own_domain(base))
    };
    if varying.len() < 2 || !varying.iter().all(is_nonnegative) {
        return None;
    }
    let weight =
        build::product(Number::ONE, constant.iter().map(|(base, power)| (POWER.of([base, &(*power).into()]), 1)));
    if varying.iter().all(|(_, power)| power.is_negative()) {
        return Some(weight * EXP.of([&build::add(varying.iter().map(|(base, power)| LOG.of([base]).scaled(*power)))]));
    }
    let sum = varying.iter().fold(Number::ZERO, |sum, (_, power)| sum + *power);
    let sum = if (sum.value() - 1.0).abs() < 1e-14 { Number::ONE } else { sum };
    let mean = match &varying[..] {
        _ if sum.value() > 1.0 || varying.iter().any(|(_, power)| power.is_negative()) => return None,
        all if expr.is_scalar() && all.iter().all(|(_, power)| *power == all[0].1) => {
            GEO_MEAN.of([&build::column(all.iter().map(|(base, _)| base.clone()))])
        }
        [(first, power), (second, _)] => {
            let share = Expr::from(*power * sum.recip());
            -build::apply(
                Lambda::on(first, Over::Entries, |z| -POWER.of([z, &share])),
                first.clone(),
                Some(second.clone()),
            )
        }
        all if expr.is_scalar() => {
            // Repeating entries gives a geometric mean its weights.
            let shares = |copies: i64| {
                all.iter()
                    .map(|(_, power)| (*power * sum.recip() * Number::integer(copies)).as_integer())
                    .collect::<Option<Vec<_>>>()
            };
            let copies = (1..=200).find_map(shares)?;
            GEO_MEAN.of([&build::column(
                all.iter().zip(copies).flat_map(|((base, _), copies)| vec![base.clone(); copies as usize]),
            )])
        }
        _ => return None,
    };
    Some(weight * POWER.of([&mean, &sum.into()]))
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
    if entrywise::as_function(sum).is_some_and(|(_, base)| base.is_affine()) {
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
