//! The exact values of the functions that take fractions to fractions.

use super::evaluate::holds;
use super::{Array, Exact, Rational, abs, square_root};
use crate::expr::{Applied, Atom, Constraint, Expr, Over};

/// The sum of the `count` largest entries, of which the last may be a share.
fn sum_largest(mut entries: Vec<Rational>, count: &Rational) -> Rational {
    entries.sort_by(|a, b| b.cmp(a));
    let share = |place: usize| (count - Rational::from(place)).clamp(Rational::ZERO, Rational::ONE);
    entries.iter().enumerate().fold(Rational::ZERO, |sum, (place, entry)| sum + share(place) * entry)
}

/// The few places at which a function that is not algebraic has a rational value.
fn special(name: &str, at: &Rational) -> Option<Rational> {
    match name {
        "sqrt" => square_root(at),
        "exp" if at.is_zero() => Some(Rational::ONE),
        "log" | "entr" if at.is_one() => Some(Rational::ZERO),
        "entr" if at.is_zero() => Some(Rational::ZERO),
        _ => None,
    }
}

impl Exact {
    pub(super) fn call(&self, call: &Expr, atom: &Atom, args: &[Expr]) -> Option<Array> {
        if let Some(definition) = call.definition() {
            return self.value(definition);
        }
        if atom.is_entrywise() && atom.definition.starts_with("piecewise") {
            return self.value(&atom.defined_at(args).ok()?.broadcast(call.shape()));
        }
        let first = self.value(args.first()?)?;
        if atom.name == "quad_form" {
            return first.transposed()?.matmul(&self.value(&args[1])?.matmul(&first)?);
        }
        let entries = first.numbers()?;
        let scalar = match atom.name {
            "pinv" => return first.pseudo_inverse().map(|(inverse, _)| inverse),
            "inv" => return first.pseudo_inverse().filter(|(_, rank)| *rank == first.rows).map(|(inverse, _)| inverse),
            "max" => entries.into_iter().max(),
            "norm_inf" => entries.iter().map(abs).max(),
            "norm2" => square_root(&entries.iter().fold(Rational::ZERO, |sum, entry| sum + entry.sqr())),
            "sum_largest" => Some(sum_largest(entries, &self.number(&args[1])?)),
            name => {
                let entry = |i: usize, j: usize| Some(special(name, &entries[i + j * first.rows])?.into());
                return Array::from_fn(first.rows, first.cols, entry);
            }
        };
        scalar.map(Array::scalar)
    }

    pub(super) fn piecewise(&self, pieces: &[(Vec<Constraint>, Expr)], rows: usize, cols: usize) -> Option<Array> {
        let evaluated = |(conditions, value): &(Vec<Constraint>, Expr)| {
            let excesses: Option<Vec<Array>> = conditions.iter().map(|one| self.value(&one.excess())).collect();
            (excesses, self.value(value))
        };
        let values: Vec<_> = pieces.iter().map(evaluated).collect();
        Array::from_fn(rows, cols, |i, j| {
            for ((conditions, _), (excesses, value)) in pieces.iter().zip(&values) {
                let mut tests = conditions.iter().zip(excesses.as_ref()?);
                if tests.try_fold(true, |all, (one, excess)| Some(all && holds(one, excess.at(i, j).as_number()?)))? {
                    return Some(value.as_ref()?.at(i, j).clone());
                }
            }
            None
        })
    }

    /// A named function of a constant, or its perspective at a positive scale or at the origin.
    pub(super) fn applied(&self, applied: &Applied, rows: usize, cols: usize) -> Option<Array> {
        let Applied { function, arg, scale } = applied;
        let Some(scale) = scale else {
            return (function.over != Over::Rows).then(|| self.value(&function.at(arg)))?;
        };
        let (arg, scale) = (self.value(arg)?, self.value(scale)?);
        Array::from_fn(rows, cols, |i, j| {
            let group = match function.over {
                Over::Entries => Array::scalar(arg.at(i, j).clone()),
                Over::Rows => Array::from_fn(arg.cols, 1, |col, _| Some(arg.at(i, col).clone()))?,
                Over::Whole => arg.clone(),
            };
            let (entries, scale) = (group.numbers()?, scale.at(i, j).as_number()?);
            if *scale <= Rational::ZERO {
                return (scale.is_zero() && entries.iter().all(Rational::is_zero)).then(|| Rational::ZERO.into());
            }
            let shrunk = |row: usize, col: usize| Some((&entries[row + col * group.rows] / scale).into());
            let inner = Exact::default();
            inner.bind(&function.formal, Array::from_fn(group.rows, group.cols, shrunk)?);
            Some((inner.value(&function.body)?.at(i, j).as_number()? * scale).into())
        })
    }
}
