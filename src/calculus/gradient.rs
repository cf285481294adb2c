//! Gradients, by the chain rule from the outside in.

use super::spectral::{self, Spectral};
use crate::atoms::{POS, SIGN};
use crate::expr::build::{self, matmul, total, transpose};
use crate::expr::rows::{self, Sweep};
use crate::expr::{Applied, Atom, Expr, Lambda, Node, Over, Role, Shape, Substitution, Symbol, affine};

/// The gradient of the scalar `f` in the variable `x`, at the points where it has one.
///
/// At a kink of a convex function it gives a subgradient. `None` if some part has no formula.
pub fn gradient(f: &Expr, x: &Expr) -> Option<Expr> {
    let mut parts = Vec::new();
    back(f, &1.into(), x, &mut parts)?;
    let sum = build::add(parts).broadcast(x.shape());
    Some(spectral::named(&if x.shape().is_matrix() && x.is_symmetric() { sum.symmetric_part() } else { sum }))
}

/// Adds to `parts` the gradient of `dot(weight, expr)`, with `weight` held fixed.
fn back(expr: &Expr, weight: &Expr, x: &Expr, parts: &mut Vec<Expr>) -> Option<()> {
    if !expr.contains(x) || expr.as_set().is_some() {
        return Some(());
    }
    let weight = &if expr.is_scalar() { total(weight) } else { weight.broadcast(expr.shape()) };
    let mut through = |child: &Expr, slope: Expr| back(child, &(weight * slope).broadcast(expr.shape()), x, parts);
    match expr.node() {
        Node::Symbol(_) => parts.push(weight.clone()),
        Node::Add(terms) => terms.iter().try_for_each(|term| through(term, 1.into()))?,
        Node::Product(_, factors) => {
            for (base, power) in factors.iter().filter(|(base, _)| base.contains(x)) {
                let slope = expr.factors().0 * crate::expr::Number::integer((*power).into());
                let others = build::product(
                    slope,
                    factors.iter().map(|(other, own)| (other.clone(), if other == base { own - 1 } else { *own })),
                );
                // The kink of `pos(z)^2` is flat, and needs no step function.
                match base.node() {
                    Node::Call(atom, args) if *power > 1 && matches!(atom.name, "pos" | "neg" | "hinge") => {
                        through(&args[0], if atom.name == POS.name { others } else { -others })?;
                    }
                    _ => through(base, others)?,
                }
            }
        }
        Node::MatMul(chain) => {
            for place in (0..chain.len()).filter(|&place| chain[place].contains(x)) {
                let (before, after) =
                    (chain[..place].iter().rev().map(transpose), chain[place + 1..].iter().rev().map(transpose));
                back(&chain[place], &matmul(before.chain([weight.clone()]).chain(after)), x, parts)?;
            }
        }
        Node::Linear(..) | Node::Stack(_) => {
            if let Some(spectral) = Spectral::of(expr).filter(|_| expr.is_scalar()) {
                return of_spectrum(&spectral, weight, x, parts);
            }
            // The adjoint of the node alone: its operands are frozen as variables.
            let mut operands = Vec::new();
            let frozen = expr.map_children(&mut |child| {
                let variable =
                    if child.is_constant() { child.clone() } else { Expr::variable("z", child.shape().clone()) };
                operands.push((variable.clone(), child.clone()));
                variable
            });
            let mut found = Vec::new();
            affine::adjoint(&frozen, weight, &mut |variable, part| found.push((variable.clone(), part)));
            let operands: Substitution = operands.into_iter().filter(|(variable, _)| !variable.is_constant()).collect();
            found.iter().try_for_each(|(variable, part)| back(&operands.apply(variable), part, x, parts))?;
        }
        Node::Piecewise(pieces) => {
            let slopes = |(conditions, value): &(Vec<_>, Expr)| Some((conditions.clone(), entry_slope(value, expr)?));
            let (_, base) = crate::expr::entrywise::as_function(expr)?;
            through(&base, build::piecewise(pieces.iter().map(slopes).collect::<Option<_>>()?))?;
        }
        Node::Call(atom, args) => of_call(expr, atom, args, weight, x, parts)?,
        Node::Apply(applied) => of_applied(applied, weight, x, parts)?,
        _ => return None,
    }
    Some(())
}

/// The derivative of `value`, a piece of `whole`, in the one argument that `whole` has.
fn entry_slope(value: &Expr, whole: &Expr) -> Option<Expr> {
    let (_, base) = crate::expr::entrywise::as_function(whole)?;
    let function = crate::expr::entrywise::function_of(value, &base)?;
    Some(derivative(&function, &base)?.narrowed())
}

/// The derivative of a function over entries, at each entry of `arg`.
fn derivative(function: &Lambda, arg: &Expr) -> Option<Expr> {
    let each = Expr::variable("z", Shape::of_all([arg, &function.body]));
    let slopes = if function.body.is_scalar() {
        gradient(&function.body, &function.formal)?.replace(&function.formal, arg)
    } else {
        gradient(&total(&function.at(&each)), &each)?.replace(&each, &arg.broadcast(each.shape()))
    };
    Some(slopes)
}

fn of_call(
    expr: &Expr,
    atom: &'static Atom,
    args: &[Expr],
    weight: &Expr,
    x: &Expr,
    parts: &mut Vec<Expr>,
) -> Option<()> {
    let own = &args[..atom.params.len()];
    let is_plain = own[1..].iter().all(Expr::is_constant);
    if atom.derivative.is_empty() || !is_plain {
        return match (expr.definition(), Spectral::of(expr)) {
            (Some(definition), _) => back(definition, weight, x, parts),
            (None, Some(spectral)) if expr.is_scalar() => of_spectrum(&spectral, weight, x, parts),
            _ if matches!(atom.name, "maximum" | "minimum") => {
                let first = (SIGN.of([&((&args[0] - &args[1]) * atom.orientation())]) + 1) / 2;
                back(&args[0], &(weight * &first), x, parts).and(back(&args[1], &(weight * (-first + 1)), x, parts))
            }
            _ if atom.is_entrywise() && !atom.definition.is_empty() => {
                back(&atom.defined_at(own).ok()?, weight, x, parts)
            }
            _ => None,
        };
    }
    let slope = atom.formula_by_entry(atom.derivative, own, &[]).ok()?;
    back(&args[0], &(weight * slope).broadcast(&Shape::of_all([&args[0], expr])), x, parts)
}

fn of_spectrum(spectral: &Spectral, weight: &Expr, x: &Expr, parts: &mut Vec<Expr>) -> Option<()> {
    let slopes = spectral.at(&gradient(&spectral.function, &spectral.values)?, &spectral.values, &spectral.matrix);
    back(&spectral.matrix, &(weight * spectral.rebuilt(&spectral.matrix, &slopes)), x, parts)
}

fn of_applied(
    Applied { function, arg, scale }: &Applied,
    weight: &Expr,
    x: &Expr,
    parts: &mut Vec<Expr>,
) -> Option<()> {
    match (function.over, scale) {
        (Over::Rows, None) => {
            let index = Expr::from(Symbol::new("i", Role::Size, Shape::SCALAR));
            let row = gradient(&function.body, &function.formal)?.replace(&function.formal, &rows::row_of(arg, &index));
            let slopes = rows::stack_over(&row, &Sweep { index: &index, first: &1.into(), count: &arg.shape().rows })
                .filter(|all| !rows::is_unwritable(all))?;
            back(arg, &(slopes * rows::spread(&weight.narrowed(), arg.shape())), x, parts)
        }
        (Over::Rows, Some(_)) => None,
        (Over::Entries, None) => back(arg, &(weight * derivative(function, arg)?), x, parts),
        (Over::Whole, None) => back(&function.at(arg), weight, x, parts),
        (_, Some(scale)) => back(&(function.at(&(arg / scale)) * scale), weight, x, parts),
    }
}
