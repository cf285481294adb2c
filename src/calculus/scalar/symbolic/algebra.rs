//! Derivatives, coefficients and other algebra that needs no facts.

use super::Reasoner;
use crate::atoms::SQRT;
use crate::calculus::scalar::unfold::{instantiate, is_smooth};
use crate::expr::{Expr, Node, Number, build};

/// `inf` or `-inf`.
pub fn infinity(sign: i64) -> Expr {
    Number::Float(f64::INFINITY.copysign(sign as f64)).into()
}

pub fn is_infinite(expr: &Expr) -> bool {
    expr.as_number().is_some_and(|number| number.value().is_infinite())
}

/// With no sum that starts with a minus sign where another order avoids it, and with `1 + t` for `t + 1`.
fn arranged(expr: &Expr) -> Expr {
    expr.rewrite(&mut |part| {
        let mut terms = matches!(part.node(), Node::Add(_)).then(|| part.terms())?;
        let is_weight = part.is_constant() && !terms.iter().any(Expr::leads_with_minus);
        let first = terms.iter().position(|term| if is_weight { term.is_one() } else { !term.leads_with_minus() })?;
        terms[..=first].rotate_right(1);
        Some(build::add(terms))
    })
}

/// Of several ways to write one thing, the first that prints shortest.
pub fn shortest(ways: impl IntoIterator<Item = Expr>) -> Option<Expr> {
    let mut ways: Vec<Expr> = ways.into_iter().collect();
    ways.dedup();
    if ways.len() > 1 {
        ways.sort_by_cached_key(|way| way.to_string().len() + if has_nested_fraction(way) { 8 } else { 0 });
    }
    ways.first().map(arranged)
}

fn has_nested_fraction(expr: &Expr) -> bool {
    let divisors = |part: &Expr| part.factors().1.into_iter().filter(|(_, power)| *power < 0).map(|(base, _)| base);
    expr.any(&mut |part| {
        divisors(part).any(|divisor| divisor.terms().iter().any(|term| divisors(term).next().is_some()))
    })
}

impl Reasoner<'_> {
    /// The derivative of a smooth formula.
    pub fn derivative(&self, expr: &Expr) -> Option<Expr> {
        match expr.node() {
            _ if expr.is_constant() => Some(0.into()),
            _ if *expr == self.z => Some(1.into()),
            Node::Add(terms) => {
                Some(build::add(terms.iter().map(|term| self.derivative(term)).collect::<Option<Vec<_>>>()?))
            }
            Node::Product(number, factors) => {
                let varying = factors.iter().enumerate().filter(|(_, (base, _))| !base.is_constant());
                let terms = varying.map(|(place, (base, power))| {
                    let mut lowered = factors.clone();
                    lowered[place].1 = power.checked_sub(1)?;
                    lowered.retain(|(_, power)| *power != 0);
                    lowered.push((self.derivative(base)?, 1));
                    Some(build::product(*number * Number::integer((*power).into()), lowered))
                });
                Some(build::add(terms.collect::<Option<Vec<_>>>()?))
            }
            Node::Call(atom, args) if is_smooth(atom) && args[1..].iter().all(Expr::is_constant) => {
                Some(instantiate(atom, atom.derivative, args)? * self.derivative(&args[0])?)
            }
            _ => None,
        }
    }

    /// `[c, b, a]`, if the formula is `a*z^2 + b*z + c`.
    pub fn quadratic(&self, expr: &Expr) -> Option<[Expr; 3]> {
        let constant = |value: Expr| [value, 0.into(), 0.into()];
        match expr.node() {
            _ if expr.is_constant() => Some(constant(expr.clone())),
            _ if *expr == self.z => Some([0.into(), 1.into(), 0.into()]),
            Node::Add(terms) => {
                let terms: Vec<[Expr; 3]> = terms.iter().map(|term| self.quadratic(term)).collect::<Option<_>>()?;
                Some([0, 1, 2].map(|degree| build::add(terms.iter().map(|term| term[degree].clone()))))
            }
            Node::Product(..) => {
                let (weight, varying) = expr.split_constant();
                let unweighted = match &varying.factors().1[..] {
                    [(only, 1)] => self.quadratic(only)?,
                    [(first, 2)] | [(first, 1), (_, 1)] if first.is_affine() => {
                        let second = Some(&varying / first).filter(Expr::is_affine)?;
                        let ([a, b, _], [c, d, _]) = (self.quadratic(first)?, self.quadratic(&second)?);
                        [&a * &c, a * &d + &b * c, b * d]
                    }
                    _ => return None,
                };
                Some(unweighted.map(|coefficient| &weight * coefficient))
            }
            _ => None,
        }
    }

    /// With the square completed under each root, where that is shorter.
    pub fn with_completed_squares(&self, expr: &Expr) -> Expr {
        expr.rewrite(&mut |part| {
            let radicand = &part.args_of(&SQRT)?[0];
            let [c, b, a] = self.quadratic(radicand)?.map(|coefficient| self.neat(&coefficient));
            let shift = self.neat(&(b / (Some(&a).filter(|a| a.as_number().is_some() && !a.is_zero())? * 2)));
            let completed = &a * (&self.z + &shift).pow(2) + self.neat(&(c - &a * shift.pow(2)));
            Some(SQRT.of([&shortest([radicand.clone(), completed])?]))
        })
    }

    /// `(slope, offset)` of an affine formula.
    pub fn line(&self, expr: &Expr) -> Option<(Expr, Expr)> {
        let [offset, slope, _] = expr.is_affine().then(|| self.quadratic(expr))??;
        Some((slope, offset))
    }

    /// The formula with `arg` for its variable.
    pub fn at(&self, expr: &Expr, arg: &Expr) -> Expr {
        expr.replace(&self.z, arg)
    }
}
