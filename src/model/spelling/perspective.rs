//! Perspectives, told by their degree.

use crate::expr::{Expr, Facts, Lambda, Node, Over, Relation, Substitution, build, entrywise};

/// `s*f(x/s)` however it is multiplied out, as in `x^2/y`: a term of degree one whose divisor is known to be nonnegative.
pub(super) fn perspective(expr: &Expr, facts: &Facts) -> Option<Expr> {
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
    // The scale in front may be a multiple of the one that divides, as in `(2 - s/4)*f(x/(8 - s))`.
    let multiple = |(base, power): &(Expr, i32)| {
        let related = |divisor: &Expr| Some((entrywise::relate(base, divisor)?, divisor.clone()));
        let mut found = divisors.iter().filter(|divisor| *divisor != base && !base.is_constant()).filter_map(related);
        let ((slope, _), divisor) =
            found.find(|((slope, offset), _)| *power == 1 && offset.is_zero() && slope.as_number().is_some())?;
        Some((base.clone(), slope, divisor))
    };
    if let Some((base, slope, divisor)) =
        factors.iter().find_map(multiple).filter(|(base, ..)| base.is_affine() && !divisors.contains(base))
    {
        return perspective(&(expr / base * slope * divisor), facts);
    }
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
    if let Some((function, one)) = of_constants(&core, &scale, sign).filter(|_| !scale.is_constant()) {
        return Some(weight * build::apply(function, one, Some(scale * sign)));
    }
    (degree(&core, &scale)? == 1).then_some(())?;
    let at_unit = |expr: &Expr| {
        expr.rewrite(&mut |part| {
            let (number, factors) = matches!(part.node(), Node::Product(..)).then(|| part.factors())?;
            let unit = |(base, power): (Expr, i32)| (if base == scale { Expr::from(sign) } else { base }, power);
            Some(build::product(number, factors.into_iter().map(unit)).broadcast(part.shape()))
        })
    };
    if let (inner_weight, rows) = at_unit(&core).split_constant()
        && let Node::Apply(applied) = rows.node()
        && applied.function.over == Over::Rows
    {
        return Some(
            weight * inner_weight * build::apply(applied.function.clone(), applied.arg.clone(), Some(scale * sign)),
        );
    }
    // Shifts inside the function are in units of the scale, so they stay out of its argument.
    let mut leaves = Vec::new();
    ratios(&core, &scale, &mut leaves);
    let arg = leaves.first()?;
    let formal = Expr::variable_like("z", arg);
    let in_formal = |leaf: &Expr| {
        let (slope, _) =
            entrywise::relate(leaf, arg).filter(|(_, offset)| offset.is_zero() && leaf.shape() == arg.shape())?;
        Some((leaf.clone(), slope * &formal))
    };
    let (inner_weight, body) = at_unit(
        &leaves
            .iter()
            .map(in_formal)
            .chain([Some((scale.clone(), scale.clone()))])
            .collect::<Option<Substitution>>()?
            .apply(&core),
    )
    .split_constant();
    (body.variables() == [formal.clone()]).then_some(())?;
    let whole =
        || scale.is_scalar().then(|| Lambda::new(&formal, body.clone(), Over::Whole)).filter(|_| body.is_scalar());
    let function = entrywise::function_of(&body, &formal).or_else(whole)?;
    Some(weight * inner_weight * build::apply(function, arg.clone(), Some(scale * sign)))
}

/// `s*f(c/s)`, with only constants over `s`, as a function of `1/s`, and the ones that it is applied to.
fn of_constants(core: &Expr, scale: &Expr, sign: i64) -> Option<(Lambda, Expr)> {
    let formal = Expr::variable("z", scale.shape().clone());
    core.factors().1.contains(&(scale.clone(), 1)).then_some(())?;
    let body = core.replace(scale, &(formal.pow(-1) * sign)) * &formal;
    let divides = |part: &Expr| part.factors().1.iter().any(|(base, power)| *power < 0 && !base.is_constant());
    (body.variables() == [formal.clone()] && !body.any(&mut |part| divides(part)) && !body.is_affine()).then_some(())?;
    let whole = || (scale.is_scalar() && body.is_scalar()).then(|| Lambda::new(&formal, body.clone(), Over::Whole));
    Some((entrywise::function_of(&body, &formal).or_else(whole)?, Expr::ones(scale.shape())))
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
    let has_ratio = || expr.any(&mut |part| part.factors().1.iter().any(|(base, power)| base == scale && *power < 0));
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
