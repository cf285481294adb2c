//! Products of powers.

use crate::atoms::{EXP, GEO_MEAN, LOG, POWER, SQRT};
use crate::expr::{Expr, Facts, Lambda, Node, Number, Over, Relation, build};

/// A product of powers of several nonnegative things: a geometric mean, a Cobb-Douglas utility, or `1/(x*y)`.
pub(super) fn monomial(expr: &Expr, facts: &Facts) -> Option<Expr> {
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
