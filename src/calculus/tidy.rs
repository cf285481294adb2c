//! The last touches to a result, some of which need the signs of parameters.

use super::spectral;
use crate::atoms::{ABS, NORM_INF, POS};
use crate::expr::{Applied, Constraint, Expr, Facts, Node, Relation, build};
use std::collections::HashSet;

/// With weights outside norms, signs that are known used, linear terms multiplied out, and matrix functions named.
pub fn tidy(expr: &Expr, facts: &Facts) -> Expr {
    let signed = |of: &Expr| [1, -1].into_iter().find(|sign| facts.is_nonnegative(&(of * *sign)));
    let plainer = expr.rewrite(&mut |part| {
        let Node::Call(atom, args) = part.node() else {
            return (part != expr)
                .then(|| factored(part))
                .flatten()
                .or_else(|| by_diagonal(part))
                .or_else(|| Some(part.positive_first()));
        };
        if args[0].is_constant() && atom.name == ABS.name {
            return Some(&args[0] * signed(&args[0])?);
        }
        if args[0].is_constant() && atom.name == POS.name {
            return Some(if signed(&args[0])? > 0 { args[0].clone() } else { Expr::zeros(part.shape()) });
        }
        let (weight, rest) = args[0].split_factors(|factor| factor.is_constant() && factor.is_scalar());
        let degree = atom
            .homogeneous
            .filter(|_| weight.as_number().is_none() && !rest.is_constant() && part.definition().is_none())?;
        let sign = [1, -1].into_iter().find(|sign| facts.is_positive(&(&weight * *sign)))?;
        Some(
            (weight * sign).pow(degree)
                * build::call(atom, [&[(rest * sign).broadcast(args[0].shape())], &args[1..]].concat()),
        )
    });
    let is_stack = |part: &Expr| matches!(part.node(), Node::Stack(_)) && part.shape().is_matrix();
    let is_sum = |part: &Expr| {
        matches!(part.node(), Node::Add(_)) && !part.is_constant() && !part.any(&mut |inner| is_stack(inner))
    };
    let open = |term: Expr| {
        if term.is_affine() && term.any(&mut |part| is_sum(part)) && term.is_scalar() {
            build::expand(&term)
        } else {
            term
        }
    };
    let named = spectral::named(&plainer);
    let opened = build::add(named.terms().into_iter().map(open)).broadcast(expr.shape());
    // Multiplying out is for collecting like terms.
    if named.terms().len() > 1 && opened.size() <= named.size() + 1 { opened } else { named }
}

/// `X .* (v*ones(1, n))` as `diag(v)*X`.
fn by_diagonal(product: &Expr) -> Option<Expr> {
    let (number, mut factors) = matches!(product.node(), Node::Product(..)).then(|| product.factors())?;
    let per_row = |(base, power): &(Expr, i32)| match base.node() {
        Node::MatMul(chain) if chain.len() == 2 && chain[1].is_one() && chain[0].shape().is_column() => {
            Some(chain[0].pow(*power))
        }
        _ => None,
    };
    let (place, weights) = factors.iter().enumerate().find_map(|(place, factor)| Some((place, per_row(factor)?)))?;
    factors.remove(place);
    let rest = Some(build::product(number, factors)).filter(|rest| rest.shape().is_matrix() && rest.is_affine())?;
    crate::expr::rows::needs_index(&weights).then(|| build::matmul([build::diagonal_matrix(&weights), rest]))
}

/// `A*u - A*v` as `A*(u - v)`.
fn factored(sum: &Expr) -> Option<Expr> {
    let Node::Add(terms) = sum.node() else { return None };
    let apart = |term: &Expr| {
        let (weight, product) = term.split_scalar();
        let Node::MatMul(chain) = product.node() else { return None };
        Some((chain[0].clone(), weight * build::matmul(chain[1..].iter().cloned())))
    };
    let (matrices, vectors): (Vec<Expr>, Vec<Expr>) =
        terms.iter().map(apart).collect::<Option<Vec<_>>>()?.into_iter().unzip();
    (matrices[0].is_constant() && matrices.iter().all(|matrix| *matrix == matrices[0]))
        .then(|| build::matmul([matrices[0].clone(), build::add(vectors)]))
}

/// Each constraint as a person would write it, less those that the parameters or the plain bounds make true.
pub fn tidy_constraints(constraints: &[Constraint], facts: &Facts) -> Vec<Constraint> {
    let all: Vec<Constraint> = constraints
        .iter()
        .map(spectral::named_constraint)
        .flat_map(|one| entries(&one))
        .map(|one| shaped(&one, facts))
        .collect();
    let is_bound = |one: &Constraint| one.lhs.is_variable() && one.rhs.is_constant();
    let mut bounded = facts.clone();
    all.iter().filter(|one| is_bound(one)).for_each(|one| bounded.assume(one));
    let is_implied = |one: &Constraint| match one.ascending().relation {
        _ if one.is_semidefinite() => one.excess().is_zero(),
        relation if one.is_constant() => facts.holds(&one.excess(), relation),
        // A function's domain is part of what a constraint on it says.
        relation => {
            !is_bound(one)
                && super::structure::is_finite_everywhere(&one.excess())
                && bounded.knows(&one.excess(), relation)
        }
    };
    let mut seen = HashSet::new();
    all.into_iter()
        .filter(|one| {
            !is_implied(one) && seen.insert((one.excess(), one.relation == Relation::Equal, one.is_semidefinite()))
        })
        .collect()
}

/// A constraint on a written-out vector, as one on each of its parts.
fn entries(constraint: &Constraint) -> Vec<Constraint> {
    let excess = constraint.excess();
    let (shift, stack) = excess.partition(Expr::is_scalar);
    match stack.node() {
        Node::Stack(rows) if !constraint.is_semidefinite() && !stack.is_constant() && stack.shape().is_column() => {
            rows.iter().map(|row| Constraint::new(&row[0] + &shift, constraint.ascending().relation, 0)).collect()
        }
        _ => vec![constraint.clone()],
    }
}

fn shaped(constraint: &Constraint, facts: &Facts) -> Constraint {
    let constraint = constraint.map(|side| tidy(side, facts)).balanced();
    // A weight in front of the one thing that is bounded reads better on the other side.
    let (weight, subject) = constraint.lhs.split_factors(|factor| factor.is_constant() && factor.is_scalar());
    let is_divisor =
        weight.factors().1.iter().all(|(_, power)| *power < 0) && weight.factors().0.parts().0.value() == 1.0;
    let moves =
        !subject.is_constant() && !weight.is_one() && (is_divisor || constraint.rhs.is_zero() || !subject.is_affine());
    let constraint = match moves && facts.is_positive(&weight) {
        true => {
            Constraint::new(subject.broadcast(constraint.lhs.shape()), constraint.relation, &constraint.rhs / weight)
        }
        false => constraint,
    };
    match constraint.lhs.args_of(&ABS) {
        Some([inner]) if constraint.relation == Relation::LessEq && constraint.rhs.is_scalar() => {
            Constraint { lhs: NORM_INF.of([inner]), ..constraint }
        }
        _ => constraint,
    }
}

/// With a constraint for each perspective whose scale the others do not plainly make nonnegative.
///
/// A perspective prints as `s*f(y/s)`, which reads back as one only where `s >= 0` is known.
pub fn with_signs_of_scales(objective: &Expr, mut constraints: Vec<Constraint>, facts: &Facts) -> Vec<Constraint> {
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
