//! Seeing an expression as a function that acts entry by entry on one argument.

use super::{Expr, Lambda, Node, Over, Shape, Substitution, build};

/// Whether each entry of this node comes from the same entry of each operand.
pub fn is_entrywise(expr: &Expr) -> bool {
    match expr.node() {
        Node::Add(_) | Node::Product(..) | Node::Piecewise(_) => true,
        Node::Call(atom, _) => atom.is_entrywise(),
        Node::Apply(applied) => applied.function.over == Over::Entries && applied.function.body.is_scalar(),
        _ => false,
    }
}

/// An entrywise node over changed operands, whose shape may be new.
pub fn map_operands(expr: &Expr, change: &mut dyn FnMut(&Expr) -> Expr) -> Option<Expr> {
    is_entrywise(expr).then(|| expr.rebuilt(change))
}

/// The distinct largest parts that hold variables and are affine, or are not entrywise.
pub fn arguments(expr: &Expr) -> Vec<Expr> {
    fn collect(expr: &Expr, found: &mut Vec<Expr>) {
        match expr.node() {
            _ if expr.is_constant() => {}
            Node::Apply(applied) if is_entrywise(expr) => {
                [&applied.arg].into_iter().chain(&applied.scale).for_each(|part| collect(part, found));
            }
            Node::Indicator(all) if all.iter().all(|one| !one.is_semidefinite()) => {
                expr.node().for_each_child(&mut |child| collect(child, found));
            }
            Node::Add(_) if !expr.is_affine() => {
                let (line, rest) = split_line(expr);
                rest.terms().iter().chain([&line]).for_each(|part| collect(part, found));
            }
            node if !expr.is_affine() && is_entrywise(expr) => node.for_each_child(&mut |child| collect(child, found)),
            _ => found.push(expr.clone()),
        }
    }
    let mut found = Vec::new();
    collect(expr, &mut found);
    let mut seen = std::collections::HashSet::new();
    found.retain(|argument| seen.insert(argument.clone()));
    found
}

/// The terms of a sum that are linear in the variables, which together are one argument, and the other terms.
fn split_line(sum: &Expr) -> (Expr, Expr) {
    sum.partition(|term| term.is_affine() && !term.is_constant())
}

/// Constants `(a, b)` with `expr == a .* base + b`, found without dividing by anything that may be zero.
pub fn relate(expr: &Expr, base: &Expr) -> Option<(Expr, Expr)> {
    if expr == base {
        return Some((1.into(), 0.into()));
    }
    let (unit, core) = base.terms().iter().find(|term| !term.is_constant())?.split_constant();
    let weights = expr.terms().into_iter().map(|term| term.split_constant()).filter(|(_, other)| *other == core);
    let weight = build::add(weights.map(|(weight, _)| weight));
    let slope = (&weight / unit).narrowed();
    let divisors = |of: &Expr| {
        of.factors().1.into_iter().filter(|(_, power)| *power < 0).map(|(base, _)| base).collect::<Vec<_>>()
    };
    let allowed = divisors(&weight);
    if slope.is_zero() || !divisors(&slope).iter().all(|divisor| allowed.contains(divisor)) {
        return None;
    }
    let offset =
        Some(expr - &slope * base).filter(Expr::is_constant).unwrap_or_else(|| build::expand(&(expr - &slope * base)));
    offset.is_constant().then(|| (slope, offset.narrowed()))
}

/// `expr` as an entrywise function of `base`, if every variable in it enters through `base`.
pub fn function_of(expr: &Expr, base: &Expr) -> Option<Lambda> {
    let formal = Expr::variable("z", Shape::SCALAR);
    let in_formal = |argument: Expr| {
        let (slope, offset) =
            relate(&argument, base).or_else(|| relate(&build::expand(&argument), &build::expand(base)))?;
        (argument.is_scalar() == base.is_scalar() || base.is_scalar()).then(|| (argument, slope * &formal + offset))
    };
    let replacements: Substitution = arguments(expr).into_iter().map(in_formal).collect::<Option<_>>()?;
    Some(Lambda::new(&formal, narrow(expr, &replacements), Over::Entries))
}

/// Substitutes, and lets each node shrink to a scalar where its operands have.
fn narrow(expr: &Expr, replacements: &Substitution) -> Expr {
    match replacements.get(expr) {
        Some(new) => new.clone(),
        None if expr.is_constant() => expr.narrowed(),
        None if matches!(expr.node(), Node::Add(_)) && !expr.is_affine() => {
            let (line, rest) = split_line(expr);
            build::add(rest.terms().iter().chain([&line]).map(|part| narrow(part, replacements))).narrowed()
        }
        None => expr.rebuilt(&mut |child| narrow(child, replacements)).narrowed(),
    }
}

/// `expr` as an entrywise function of one argument, which is chosen to keep data out of the function.
pub fn as_function(expr: &Expr) -> Option<(Lambda, Expr)> {
    let mut candidates = arguments(expr);
    let varying = candidates.first()?.partition(Expr::is_constant).1;
    let bare = varying.split_constant().1;
    // Several shifts of one thing, as in `abs(x + 1) + abs(x - 2)`, read best as a function of that thing.
    let place = if candidates.len() > 1 { 0 } else { 1 };
    candidates.truncate(2);
    candidates.splice(place..place, [varying, bare]);
    let mut fitting = candidates.into_iter().filter_map(|base| Some((function_of(expr, &base)?, base)));
    let first = fitting.next()?;
    if first.0.body.is_scalar() {
        Some(first)
    } else {
        fitting.find(|(function, _)| function.body.is_scalar()).or(Some(first))
    }
}

/// The scalar `expr` as a function of the whole of one affine argument.
pub fn as_whole_function(expr: &Expr) -> Option<(Lambda, Expr)> {
    let mut leaves = Vec::new();
    affine_leaves(expr, &mut leaves);
    let first = leaves.first().filter(|_| expr.is_scalar())?;
    let bases = [first.clone(), first.partition(Expr::is_constant).1];
    let is_shifted = leaves.iter().any(|leaf| leaf != first);
    bases.into_iter().skip(usize::from(is_shifted)).find_map(|base| {
        let formal = Expr::variable_like("z", &base);
        let in_formal = |leaf: &Expr| {
            let (slope, offset) = relate(leaf, &base).filter(|_| leaf.shape() == base.shape())?;
            Some((leaf.clone(), slope * &formal + offset))
        };
        let body = leaves.iter().map(in_formal).collect::<Option<Substitution>>()?.apply(expr);
        Some((Lambda::new(&formal, body, Over::Whole), base))
    })
}

/// The largest affine parts that hold variables.
pub fn affine_leaves(expr: &Expr, found: &mut Vec<Expr>) {
    match expr.node() {
        _ if expr.is_constant() => {}
        _ if expr.is_affine() => found.push(expr.clone()),
        Node::Apply(applied) => {
            [&applied.arg].into_iter().chain(&applied.scale).for_each(|part| affine_leaves(part, found))
        }
        node => node.for_each_child(&mut |child| affine_leaves(child, found)),
    }
}

/// With every named function written out.
pub fn inlined(expr: &Expr) -> Expr {
    let is_named = |part: &Expr| matches!(part.node(), Node::Apply(applied) if applied.function.name.is_some());
    if !expr.any(&mut |part| is_named(part)) {
        return expr.clone();
    }
    expr.rewrite(&mut |part| {
        let Node::Apply(applied) = part.node() else { return None };
        let function = Lambda { name: None, body: inlined(&applied.function.body), ..applied.function.clone() };
        Some(build::apply(function, applied.arg.clone(), applied.scale.clone()))
    })
}
