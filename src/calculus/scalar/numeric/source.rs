//! A function with numbers for its parameters, compiled once for all entries.

use crate::atoms::POWER;
use crate::calculus::scalar::unfold::{is_smooth, unfold};
use crate::expr::{Atom, Constraint, EvalError, Evaluator, Expr, Lambda, Node, Relation};
use crate::linalg::Weights;
use std::collections::HashMap;

/// A comparison between the parts at two places.
pub(super) type Test = (usize, Relation, usize);

/// Operands are the places of earlier parts.
pub(super) enum Part {
    Variable,
    Constant(Weights),
    Sum(Vec<usize>),
    Product(f64, Vec<(usize, i32)>),
    Power(usize, Weights),
    Call(&'static Atom, usize),
    /// The first value whose tests all pass.
    Cases(Vec<(Vec<Test>, usize)>),
}

/// The parts of a function. The last is the whole.
pub(in crate::calculus::scalar) struct Source {
    pub(super) parts: Vec<Part>,
    /// How many entries the parameters that differ by entry have; 1 if there are none.
    pub entries: usize,
}

struct Compiler<'a> {
    source: Source,
    places: HashMap<Expr, usize>,
    formal: &'a Expr,
    parameters: &'a Evaluator<'a>,
}

impl Source {
    pub fn of(f: &Lambda, parameters: &Evaluator<'_>) -> Result<Self, EvalError> {
        let source = Source { parts: Vec::new(), entries: 1 };
        let mut compiler = Compiler { source, places: HashMap::new(), formal: &f.formal, parameters };
        let whole = compiler.place(&f.body)?;
        compiler.source.parts.push(Part::Sum(vec![whole]));
        Ok(compiler.source)
    }
}

impl Compiler<'_> {
    fn weights(&mut self, constant: &Expr) -> Result<Weights, EvalError> {
        let value = self.parameters.narrow(constant)?;
        self.source.entries = self.source.entries.max(value.shape().0 * value.shape().1);
        value.weights()
    }

    fn test(&mut self, condition: &Constraint) -> Result<Test, EvalError> {
        Ok((self.place(&condition.lhs)?, condition.relation, self.place(&condition.rhs)?))
    }

    fn place(&mut self, expr: &Expr) -> Result<usize, EvalError> {
        if let Some(place) = self.places.get(expr) {
            return Ok(*place);
        }
        let part = match expr.node() {
            _ if expr == self.formal => Part::Variable,
            _ if expr.is_constant() => Part::Constant(self.weights(expr)?),
            // A variable of an outer problem is a parameter here.
            Node::Symbol(_) => Part::Constant(self.weights(expr)?),
            Node::Add(terms) => Part::Sum(terms.iter().map(|term| self.place(term)).collect::<Result<_, _>>()?),
            Node::Product(number, factors) => {
                let factors = factors.iter().map(|(base, power)| Ok((self.place(base)?, *power)));
                Part::Product(number.value(), factors.collect::<Result<_, EvalError>>()?)
            }
            Node::Call(atom, args) if atom.name == POWER.name && args[1].is_constant() => {
                Part::Power(self.place(&args[0])?, self.weights(&args[1])?)
            }
            Node::Call(atom, args) if is_smooth(atom) && args.len() == 1 => Part::Call(atom, self.place(&args[0])?),
            Node::Piecewise(pieces) => {
                let case = |(conditions, value): &(Vec<Constraint>, Expr)| {
                    let tests = conditions.iter().map(|one| self.test(one)).collect::<Result<_, _>>()?;
                    Ok((tests, self.place(value)?))
                };
                Part::Cases(pieces.iter().map(case).collect::<Result<_, EvalError>>()?)
            }
            _ => match unfold(expr) {
                Some(unfolded) => Part::Sum(vec![self.place(&unfolded)?]),
                None if !expr.contains(self.formal) => Part::Constant(self.weights(expr)?),
                None => return Err(EvalError::Invalid(format!("`{expr}` does not act entry by entry"))),
            },
        };
        self.source.parts.push(part);
        self.places.insert(expr.clone(), self.source.parts.len() - 1);
        Ok(self.source.parts.len() - 1)
    }
}
