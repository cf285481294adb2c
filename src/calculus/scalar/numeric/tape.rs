//! Smooth formulas as flat lists of operations, with their derivatives.

use crate::atoms::{EXP, LAMBERT_W, POWER, wright_omega};
use crate::calculus::scalar::unfold::{is_smooth, template};
use crate::expr::{Atom, Expr, Node, Semantics};
use crate::prox::Piece;

/// Operands are the places of earlier operations.
#[derive(Clone, Copy, Debug)]
pub(super) enum Op {
    Variable,
    Constant(f64),
    Sum(usize, usize),
    Product(usize, usize),
    Whole(usize, i32),
    Power(usize, f64),
    Call(&'static Atom, usize),
    /// `lambert_w(exp(..))`, which is modest long after the exponential has overflowed.
    Omega(usize),
}

impl Op {
    fn with_operands(self, mut change: impl FnMut(usize) -> usize) -> Op {
        match self {
            Op::Variable | Op::Constant(_) => self,
            Op::Sum(a, b) => Op::Sum(change(a), change(b)),
            Op::Product(a, b) => Op::Product(change(a), change(b)),
            Op::Whole(a, power) => Op::Whole(change(a), power),
            Op::Power(a, power) => Op::Power(change(a), power),
            Op::Call(atom, a) => Op::Call(atom, change(a)),
            Op::Omega(a) => Op::Omega(change(a)),
        }
    }

    /// The value, given the variable and the earlier values. An operand that rounding left outside a domain is put back.
    #[inline]
    pub fn value(self, z: f64, earlier: &[f64]) -> f64 {
        match self {
            Op::Variable => z,
            Op::Constant(value) => value,
            Op::Sum(a, b) => earlier[a] + earlier[b],
            Op::Product(a, b) => earlier[a] * earlier[b],
            Op::Whole(a, power) => earlier[a].powi(power),
            Op::Power(a, power) => earlier[a].clamp(0.0, f64::INFINITY).abs().powf(power),
            Op::Call(atom, a) => match atom.semantics {
                Semantics::Entrywise(function) if !earlier[a].is_nan() => {
                    function(&[earlier[a].clamp(atom.domain.lower, atom.domain.upper)])
                }
                _ => f64::NAN,
            },
            Op::Omega(a) => wright_omega(earlier[a]),
        }
    }
}

/// Functions of one variable that share their parts. Each is known by its place.
#[derive(Clone, Debug)]
pub(in crate::calculus::scalar) struct Tape {
    pub(super) ops: Vec<Op>,
    /// The coefficients of each operation that is a quadratic.
    quadratics: Vec<Option<Piece>>,
}

/// A sum that is zero where it is all rounding.
pub(super) fn settled_sum(a: f64, b: f64) -> f64 {
    if (a + b).abs() < 4.0 * f64::EPSILON * a.abs() { 0.0 } else { a + b }
}

pub(super) fn plus(a: Piece, b: Piece) -> Piece {
    Piece {
        square: settled_sum(a.square, b.square),
        linear: settled_sum(a.linear, b.linear),
        constant: settled_sum(a.constant, b.constant),
    }
}

fn times(a: Piece, b: Piece) -> Option<Piece> {
    (a.square * b.square == 0.0 && a.square * b.linear == 0.0 && a.linear * b.square == 0.0).then_some(Piece {
        square: a.square * b.constant + a.linear * b.linear + a.constant * b.square,
        linear: a.linear * b.constant + a.constant * b.linear,
        constant: a.constant * b.constant,
    })
}

impl Tape {
    pub const VARIABLE: usize = 0;

    pub fn new() -> Self {
        Self { ops: vec![Op::Variable], quadratics: vec![Some(Piece { linear: 1.0, ..Piece::default() })] }
    }

    pub(super) fn quadratic(&self, place: usize) -> Option<Piece> {
        self.quadratics[place]
    }

    pub(super) fn as_constant(&self, place: usize) -> Option<f64> {
        if let Op::Constant(value) = self.ops[place] { Some(value) } else { None }
    }

    fn push(&mut self, op: Op, quadratic: Option<Piece>) -> usize {
        let flat = quadratic.filter(|piece| piece.square == 0.0 && piece.linear == 0.0);
        self.ops.push(flat.map_or(op, |piece| Op::Constant(piece.constant)));
        self.quadratics.push(quadratic);
        self.ops.len() - 1
    }

    pub(super) fn constant(&mut self, constant: f64) -> usize {
        self.push(Op::Constant(constant), Some(Piece { constant, ..Piece::default() }))
    }

    pub(super) fn sum(&mut self, a: usize, b: usize) -> usize {
        match (self.as_constant(a), self.as_constant(b)) {
            (Some(0.0), _) => b,
            (_, Some(0.0)) => a,
            _ => self.push(Op::Sum(a, b), self.quadratics[a].zip(self.quadratics[b]).map(|(a, b)| plus(a, b))),
        }
    }

    pub(super) fn product(&mut self, a: usize, b: usize) -> usize {
        match (self.as_constant(a), self.as_constant(b)) {
            (Some(1.0), _) | (_, Some(0.0)) => b,
            (_, Some(1.0)) | (Some(0.0), _) => a,
            _ => {
                self.push(Op::Product(a, b), self.quadratics[a].zip(self.quadratics[b]).and_then(|(a, b)| times(a, b)))
            }
        }
    }

    pub(super) fn scaled(&mut self, a: usize, by: f64) -> usize {
        let by = self.constant(by);
        self.product(by, a)
    }

    pub(super) fn plus_quadratic(&mut self, a: usize, piece: Piece) -> usize {
        let square = self.unary(Op::Whole(Self::VARIABLE, 2));
        let terms = [self.scaled(square, piece.square), self.scaled(Self::VARIABLE, piece.linear)];
        let constant = self.constant(piece.constant);
        let added = terms.into_iter().fold(constant, |sum, term| self.sum(sum, term));
        self.sum(a, added)
    }

    /// An operation with one operand.
    pub(super) fn unary(&mut self, op: Op) -> usize {
        let mut operand = 0;
        let alone = op.with_operands(|a| std::mem::replace(&mut operand, a));
        if let Some(value) = self.as_constant(operand) {
            return self.constant(alone.value(0.0, &[value]));
        }
        match op {
            Op::Whole(_, 0) => self.constant(1.0),
            Op::Whole(a, 1) => a,
            Op::Whole(a, 2) => self.push(op, self.quadratics[a].and_then(|piece| times(piece, piece))),
            Op::Power(a, power) if power.fract() == 0.0 && power.abs() < 1e3 => self.unary(Op::Whole(a, power as i32)),
            Op::Call(atom, a) => {
                if let Some(exponent) = (atom.name == LAMBERT_W.name).then(|| self.logarithm(a)).flatten() {
                    return self.push(Op::Omega(exponent), None);
                }
                let is_same = |known: &Op| matches!(known, Op::Call(other, b) if *b == a && other.name == atom.name);
                self.ops[a..].iter().position(is_same).map_or_else(|| self.push(op, None), |later| a + later)
            }
            _ => self.push(op, None),
        }
    }

    /// The logarithm of a positive multiple of an exponential.
    fn logarithm(&mut self, place: usize) -> Option<usize> {
        match self.ops[place] {
            Op::Call(atom, exponent) if atom.name == EXP.name => Some(exponent),
            Op::Constant(value) if value > 0.0 => Some(self.constant(value.ln())),
            Op::Product(a, b) => {
                let (a, b) = (self.logarithm(a)?, self.logarithm(b)?);
                Some(self.sum(a, b))
            }
            _ => None,
        }
    }

    /// Adds the smooth `expr`, with `arg` in place of its variable.
    pub fn add(&mut self, expr: &Expr, arg: usize, constant: &dyn Fn(&Expr) -> Option<f64>) -> Option<usize> {
        match expr.node() {
            _ if expr.is_constant() => Some(self.constant(constant(expr)?)),
            Node::Symbol(_) => Some(arg),
            Node::Add(terms) => terms.iter().try_fold(self.constant(0.0), |sum, term| {
                let term = self.add(term, arg, constant)?;
                Some(self.sum(sum, term))
            }),
            Node::Product(number, factors) => {
                factors.iter().try_fold(self.constant(number.value()), |product, (base, power)| {
                    let base = self.add(base, arg, constant)?;
                    let factor = self.unary(Op::Whole(base, *power));
                    Some(self.product(product, factor))
                })
            }
            Node::Call(atom, args) if is_smooth(atom) => {
                let a = self.add(&args[0], arg, constant)?;
                let op = if atom.name == POWER.name { Op::Power(a, constant(&args[1])?) } else { Op::Call(atom, a) };
                Some(self.unary(op))
            }
            _ => None,
        }
    }

    /// Adds the derivative of the function at `place`, by the chain rule from the variable forwards.
    pub(super) fn derivative(&mut self, place: usize) -> usize {
        let needed = self.needed(&[place]);
        let mut slopes = vec![0; place + 1];
        for at in (0..=place).filter(|at| needed[*at]) {
            let (outer, inner) = match self.ops[at] {
                Op::Variable | Op::Constant(_) => {
                    slopes[at] = self.constant(f64::from(u8::from(at == Self::VARIABLE)));
                    continue;
                }
                Op::Sum(a, b) => {
                    slopes[at] = self.sum(slopes[a], slopes[b]);
                    continue;
                }
                Op::Product(a, b) => {
                    let (left, right) = (self.product(slopes[a], b), self.product(a, slopes[b]));
                    slopes[at] = self.sum(left, right);
                    continue;
                }
                Op::Whole(a, power) => {
                    let lowered = self.unary(Op::Whole(a, power.saturating_sub(1)));
                    (self.scaled(lowered, power.into()), a)
                }
                Op::Power(a, power) => {
                    let lowered = self.unary(Op::Power(a, power - 1.0));
                    (self.scaled(lowered, power), a)
                }
                Op::Omega(a) => {
                    let (one, inverse) = (self.constant(1.0), self.unary(Op::Whole(at, -1)));
                    let below = self.sum(one, inverse);
                    (self.unary(Op::Whole(below, -1)), a)
                }
                Op::Call(atom, a) => {
                    let literal = |expr: &Expr| Some(expr.as_number()?.value());
                    let slope = template(atom, atom.derivative).and_then(|slope| self.add(&slope.body, a, &literal));
                    (slope.unwrap_or_else(|| self.constant(f64::NAN)), a)
                }
            };
            slopes[at] = self.product(outer, slopes[inner]);
        }
        slopes[place]
    }

    fn needed(&self, places: &[usize]) -> Vec<bool> {
        let mut needed = vec![false; self.ops.len()];
        places.iter().chain([&Self::VARIABLE]).for_each(|place| needed[*place] = true);
        for at in (0..needed.len()).rev() {
            if needed[at] {
                self.ops[at].with_operands(|a| {
                    needed[a] = true;
                    a
                });
            }
        }
        needed
    }

    /// A tape with only these functions, and their places on it.
    pub(super) fn only<const N: usize>(&self, places: [usize; N]) -> (Tape, [usize; N]) {
        let mut short = Tape { ops: Vec::new(), quadratics: Vec::new() };
        let mut moved = vec![0; self.ops.len()];
        for (at, _) in self.needed(&places).into_iter().enumerate().filter(|(_, needed)| *needed) {
            moved[at] = short.push(self.ops[at].with_operands(|a| moved[a]), self.quadratics[at]);
        }
        (short, places.map(|place| moved[place]))
    }

    /// The functions at `places`, at `z`.
    #[inline]
    pub(super) fn values<const N: usize>(&self, places: [usize; N], z: f64) -> [f64; N] {
        let count = places.into_iter().max().unwrap_or(0) + 1;
        let (mut few, mut many) = ([0.0; 48], Vec::new());
        let values = few.get_mut(..count).unwrap_or_else(|| {
            many.resize(count, 0.0);
            &mut many
        });
        for (at, op) in self.ops[..count].iter().enumerate() {
            values[at] = op.value(z, values);
        }
        places.map(|place| values[place])
    }

    pub(super) fn value(&self, place: usize, z: f64) -> f64 {
        self.values([place], z)[0]
    }
}
