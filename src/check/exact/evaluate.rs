//! Evaluation with no rounding. What is not rational, not a polynomial of degree two or too large has no value.

use super::{Affine, Array, Quadratic, Rational, near, of_number};
use crate::expr::{Constraint, Expr, Interval, Linear, Node, Number, Symbol, Value};
use crate::model::Problem;
use std::cell::RefCell;
use std::collections::HashMap;

/// A number in a data file is the decimal that was written. One with more digits than this was computed.
const MOST_DIGITS: usize = 12;

#[derive(Default)]
pub struct Exact {
    known: RefCell<HashMap<Expr, Option<Array>>>,
}

fn written(entry: f64) -> Option<Quadratic> {
    let text = format!("{:e}", entry.abs());
    (text.find('e')? <= MOST_DIGITS + 1).then_some(())?;
    let size = of_number(Number::parse(&text)?)?;
    Some(if entry < 0.0 { -size } else { size }.into())
}

impl Exact {
    /// With the entries of `variables`, in order, given by `entry`. A symmetric matrix has its upper triangle.
    pub fn with(variables: &[Expr], entry: impl Fn(usize) -> Affine) -> Option<Self> {
        let (exact, mut first) = (Exact::default(), 0);
        for variable in variables {
            let (rows, cols) = variable.shape().sizes()?;
            let is_symmetric = variable.shape().is_matrix() && variable.is_symmetric();
            let place =
                |i: usize, j: usize| if is_symmetric { i.max(j) * (i.max(j) + 1) / 2 + i.min(j) } else { i + j * rows };
            exact.bind(variable, Array::from_fn(rows, cols, |i, j| Some(entry(first + place(i, j)).into()))?);
            first += place(rows - 1, cols - 1) + 1;
        }
        Some(exact)
    }

    pub fn at(variables: &[Expr], point: &[Rational]) -> Option<Self> {
        Exact::with(variables, |index| Affine::number(point[index].clone()))
    }

    /// At the simplest fractions within `distance` of `values`, which is a guess for the caller to check.
    pub fn near(values: &[(Expr, Value)], distance: f64) -> Option<Self> {
        let exact = Exact::default();
        for (variable, value) in values {
            let ((rows, cols), dense) = (variable.shape().sizes()?, value.dense().ok()?);
            let entry =
                |i: usize, j: usize| if variable.is_symmetric() { dense[(i.max(j), i.min(j))] } else { dense[(i, j)] };
            exact.bind(variable, Array::from_fn(rows, cols, |i, j| Some(near(entry(i, j), distance)?.into()))?);
        }
        Some(exact)
    }

    pub(super) fn bind(&self, symbol: &Expr, value: Array) {
        self.known.borrow_mut().insert(symbol.clone(), Some(value));
    }

    pub fn value(&self, expr: &Expr) -> Option<Array> {
        if let Some(known) = self.known.borrow().get(expr) {
            return known.clone();
        }
        let value = self.compute(expr);
        if matches!(expr.node(), Node::Symbol(_) | Node::Call(..)) {
            self.known.borrow_mut().insert(expr.clone(), value.clone());
        }
        value
    }

    pub fn number(&self, expr: &Expr) -> Option<Rational> {
        self.value(expr)?.entries.first()?.as_number().cloned()
    }

    /// The objective, if the point is feasible.
    pub fn objective(&self, problem: &Problem) -> Option<Rational> {
        problem.constraints.iter().try_for_each(|one| self.require(&one.constraint))?;
        self.number(&problem.objective)
    }

    fn require(&self, constraint: &Constraint) -> Option<()> {
        let excess = self.value(&constraint.excess())?;
        if constraint.is_semidefinite() {
            let vector = Array::from_fn(excess.rows, 1, |i, _| Some(Affine::unknown(i).into()))?;
            let form = vector.transposed()?.matmul(&excess.matmul(&vector)?)?;
            return form.entries[0].squares().iter().all(|(weight, _)| *weight < Rational::ZERO).then_some(());
        }
        excess.numbers()?.iter().all(|excess| holds(constraint, excess)).then_some(())
    }

    fn symbol(&self, symbol: &Symbol) -> Option<Array> {
        match (&symbol.definition, &symbol.value) {
            (Some(definition), _) => self.value(definition),
            (_, Some(value @ (Value::Scalar(_) | Value::Matrix(_)))) => {
                let (rows, cols) = value.shape();
                Array::from_fn(rows, cols, |_, _| Some(Quadratic::default()))?;
                let dense = value.dense().ok()?;
                Array::from_fn(rows, cols, |i, j| written(dense[(i, j)]))
            }
            _ => None,
        }
    }

    pub(super) fn values<'a>(&self, parts: impl IntoIterator<Item = &'a Expr>) -> Option<Vec<Array>> {
        parts.into_iter().map(|part| self.value(part)).collect()
    }

    fn compute(&self, expr: &Expr) -> Option<Array> {
        let (rows, cols) = expr.shape().sizes()?;
        match expr.node() {
            Node::Number(number) => Array::from_fn(rows, cols, |_, _| Some(of_number(*number)?.into())),
            Node::Symbol(symbol) => self.symbol(symbol),
            Node::Add(terms) => {
                let terms = self.values(terms)?;
                Array::from_fn(rows, cols, |i, j| Some(sum(terms.iter().map(|term| term.at(i, j)))))
            }
            Node::Product(number, factors) => {
                let (number, bases) = (of_number(*number)?, self.values(factors.iter().map(|(base, _)| base))?);
                Array::from_fn(rows, cols, |i, j| {
                    bases.iter().zip(factors).try_fold(number.clone().into(), |so_far, (base, (_, exponent))| {
                        let mut product = Quadratic::default();
                        product.add_product(&so_far, &power(base.at(i, j), *exponent)?).map(|()| product)
                    })
                })
            }
            Node::MatMul(chain) => {
                let mut factors = self.values(chain)?.into_iter().rev();
                let last = factors.next()?;
                factors.try_fold(last, |product, factor| factor.matmul(&product))
            }
            Node::Linear(map, operand) => self.linear(map, &self.value(operand)?, rows, cols),
            Node::Stack(_) => {
                let mut whole = Array::from_fn(rows, cols, |_, _| Some(Quadratic::default()))?;
                for cell in crate::expr::build::cells(expr)? {
                    let block = self.value(&cell.block)?;
                    for (place, entry) in block.entries.into_iter().enumerate() {
                        whole.entries[cell.row + place % block.rows + (cell.col + place / block.rows) * rows] = entry;
                    }
                }
                Some(whole)
            }
            Node::Identity => Array::from_fn(rows, cols, |i, j| Some(Rational::from(u8::from(i == j)).into())),
            Node::Call(atom, args) => self.call(expr, atom, args),
            Node::Apply(applied) => self.applied(applied, rows, cols),
            Node::Piecewise(pieces) => self.piecewise(pieces, rows, cols),
            Node::Indicator(all) => {
                all.iter().try_for_each(|one| self.require(one)).map(|()| Array::scalar(Rational::ZERO))
            }
            Node::Unspecified(..) | Node::Extremum(_) => None,
        }
    }

    fn linear(&self, map: &Linear, of: &Array, rows: usize, cols: usize) -> Option<Array> {
        let offset = |expr: &Expr| usize::try_from(self.number(expr)?.numerator()).ok();
        let (top, left) = if let Linear::Slice { row, col } = map { (offset(row)?, offset(col)?) } else { (0, 0) };
        Array::from_fn(rows, cols, |i, j| {
            Some(match map {
                Linear::Transpose => of.at(j, i).clone(),
                Linear::Total => sum(&of.entries),
                Linear::Slice { .. } => of.entries.get(top + i + (left + j) * of.rows)?.clone(),
                Linear::DiagonalMatrix if i == j => of.entries[i].clone(),
                Linear::DiagonalMatrix => Quadratic::default(),
                Linear::Diagonal => of.at(i, i).clone(),
                Linear::Diff => {
                    let mut step = of.at(i + 1, j).clone();
                    step.add_scaled(&Rational::NEG_ONE, of.at(i, j));
                    step
                }
                Linear::Cumsum => sum((0..=i).map(|above| of.at(above, j))),
                Linear::Reshape => of.entries[i + j * rows].clone(),
            })
        })
    }
}

/// Whether an entry of `constraint` holds, given its smaller side less its larger.
pub(super) fn holds(constraint: &Constraint, excess: &Rational) -> bool {
    Interval::point(super::float(&excess.signum())).is(constraint.ascending().relation)
}

fn sum<'a>(parts: impl IntoIterator<Item = &'a Quadratic>) -> Quadratic {
    let mut sum = Quadratic::default();
    parts.into_iter().for_each(|part| sum.add_scaled(&Rational::ONE, part));
    sum
}

fn power(base: &Quadratic, exponent: i32) -> Option<Quadratic> {
    match (base.as_number(), exponent) {
        (_, 1) => Some(base.clone()),
        (Some(number), -64..=64) if exponent > 0 || !number.is_zero() => Some(number.pow(exponent as isize).into()),
        (None, 2) => base.as_affine().map(|form| form.times(form)),
        _ => None,
    }
}
