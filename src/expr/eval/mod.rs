//! Evaluation.

mod arrange;
mod function;
mod violation;

pub use violation::Violation;

use super::value::check_size;
use super::{Expr, Extremum, Linear, Node, Shape, Value};
use crate::linalg::{Dense, MAX_ENTRIES, Matrix, Sparse};
use std::cell::{Cell, RefCell};
use std::collections::HashMap;

/// How far outside a set or a domain, relative to the sizes of its terms, a point may be from rounding alone.
const ROUNDING: f64 = 1e-12;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum EvalError {
    #[error("`{0}` has no value")]
    NoValue(String),
    #[error("a {rows} by {cols} array is too large: the limit is {MAX_ENTRIES} entries")]
    TooLarge { rows: usize, cols: usize },
    #[error("kernel features have no entries: their weights `w` may appear only as `Phi*w` and `||w||^2`")]
    Features,
    #[error("{0}")]
    Invalid(String),
}

/// Solves the inner problems that evaluation meets.
pub trait InnerSolver {
    /// The value of `problem`, whose outer variables and parameters have their values in `outer`.
    ///
    /// # Errors
    /// If it cannot be solved.
    fn solve(&self, problem: &Extremum, outer: &Evaluator<'_>) -> Result<Value, EvalError>;
}

/// Evaluates expressions at one point, and remembers the costly parts.
pub struct Evaluator<'a> {
    bindings: HashMap<Expr, Value>,
    /// The parameters among the bindings, whose dependants must be computed again.
    overridden: Vec<Expr>,
    cache: RefCell<HashMap<Expr, Value>>,
    inner: Option<&'a dyn InnerSolver>,
    /// The relative violation up to which a point counts as inside a set or a domain.
    allowance: Cell<f64>,
    worst: Cell<Violation>,
    /// The least magnitude of a variable's entry, as a share of its largest entry.
    floor: f64,
    /// The least magnitudes of some variables' entries.
    least_sizes: HashMap<Expr, Value>,
}

impl Default for Evaluator<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'a> Evaluator<'a> {
    pub fn new() -> Self {
        Self {
            bindings: HashMap::new(),
            overridden: Vec::new(),
            cache: RefCell::default(),
            inner: None,
            allowance: Cell::new(ROUNDING),
            worst: Cell::default(),
            floor: 1.0,
            least_sizes: HashMap::new(),
        }
    }

    pub fn with_solver(self, inner: &'a dyn InnerSolver) -> Self {
        Self { inner: Some(inner), ..self }
    }

    /// Takes every point as inside every set and domain, and notes in [`Self::worst`] how far out it was.
    pub fn tolerant(self, floor: f64) -> Self {
        Self { allowance: Cell::new(f64::INFINITY), floor, ..self }
    }

    /// The opposite of [`Self::tolerant`]: only rounding is let pass.
    pub fn strict(self) -> Self {
        Self { allowance: Cell::new(ROUNDING), floor: 1.0, ..self }
    }

    /// The largest violation that was let pass since this was last asked.
    pub fn worst(&self) -> Violation {
        self.worst.take()
    }

    /// Gives a variable its value, or a parameter a new one.
    pub fn bind(&mut self, symbol: &Expr, value: Value) {
        if symbol.is_constant() {
            self.cache.get_mut().clear();
            if !self.overridden.contains(symbol) {
                self.overridden.push(symbol.clone());
            }
        } else if self.bindings.contains_key(symbol) {
            self.cache.get_mut().retain(|known, _| known.is_constant());
        }
        self.bindings.insert(symbol.clone(), value);
    }

    /// Says that a variable's entries, even those near zero, came from numbers of at least these sizes.
    pub fn set_least_sizes(&mut self, variable: &Expr, sizes: Value) {
        self.least_sizes.insert(variable.clone(), sizes);
    }

    /// A new evaluator with the same parameters and settings, and no variables.
    pub fn with_same_parameters(&self) -> Evaluator<'a> {
        let bindings = self.overridden.iter().map(|symbol| (symbol.clone(), self.bindings[symbol].clone())).collect();
        let (overridden, allowance) = (self.overridden.clone(), self.allowance.clone());
        Evaluator { bindings, overridden, allowance, inner: self.inner, floor: self.floor, ..Evaluator::new() }
    }

    /// # Errors
    /// If a name has no value, or an array is too large.
    pub fn value(&self, expr: &Expr) -> Result<Value, EvalError> {
        filled(self.narrow(expr)?, expr.shape())
    }

    /// # Errors
    /// As for [`Self::value`], and if the value is not a single number.
    pub fn scalar(&self, expr: &Expr) -> Result<f64, EvalError> {
        self.value(expr)?.as_scalar().ok_or_else(|| EvalError::Invalid(format!("`{expr}` is not a scalar")))
    }

    /// The value, or one number where every entry is plainly that number.
    ///
    /// # Errors
    /// As for [`Self::value`].
    pub fn narrow(&self, expr: &Expr) -> Result<Value, EvalError> {
        let is_costly = match expr.node() {
            Node::MatMul(_) | Node::Extremum(_) => true,
            Node::Call(atom, _) => !atom.is_entrywise() && !expr.is_scalar(),
            Node::Symbol(symbol) => symbol.definition.is_some() && !self.overridden.is_empty(),
            _ => false,
        };
        if !is_costly {
            return self.compute(expr);
        }
        if let Some(known) = self.cache.borrow().get(expr) {
            return Ok(known.clone());
        }
        let value = self.compute(expr)?;
        self.cache.borrow_mut().insert(expr.clone(), value.clone());
        Ok(value)
    }

    fn compute(&self, expr: &Expr) -> Result<Value, EvalError> {
        match expr.node() {
            Node::Number(number) => Ok(Value::Scalar(number.value())),
            Node::Symbol(symbol) => match (self.bindings.get(expr), &symbol.definition, &symbol.value) {
                (Some(value), ..) => Ok(value.clone()),
                (_, Some(definition), _) if self.is_overridden(definition) => self.value(definition),
                (.., Some(value)) => Ok(value.clone()),
                _ => Err(EvalError::NoValue(symbol.name.clone())),
            },
            Node::Add(terms) => {
                // Outside a set, the other terms need have no value.
                for set in terms.iter().filter(|term| term.as_set().is_some()) {
                    if let Some(outside) = self.narrow(set)?.as_scalar().filter(|value| value.is_infinite()) {
                        return Ok(Value::Scalar(outside));
                    }
                }
                let mut others = terms.iter().filter(|term| term.as_set().is_none()).map(|term| self.narrow(term));
                let first = others.next().unwrap_or(Ok(Value::Scalar(0.0)))?;
                others.try_fold(first, |sum, term| sum.plus(&term?))
            }
            Node::Product(number, factors) => {
                factors.iter().try_fold(Value::Scalar(number.value()), |product, (base, power)| {
                    let base = self.narrow(base)?;
                    // Adding zero turns -0 into 0, so that 1/x is +inf at the edge of x >= 0.
                    product.times(&if *power == 1 { base } else { base.map(|entry| (entry + 0.0).powi(*power))? })
                })
            }
            Node::MatMul(chain) => self.chain(chain, &|factor| self.value(factor)),
            Node::Linear(Linear::Total, operand) => self.total(operand),
            Node::Linear(map, operand) => self.linear(map, &self.value(operand)?, expr.shape()),
            Node::Stack(rows) => arrange::stack(rows, &|block| self.value(block)),
            Node::Identity => {
                let size = sizes(expr.shape())?.0;
                check_size(size, 1)?;
                Ok(Sparse::diagonal(&vec![1.0; size]).into())
            }
            Node::Call(atom, args) => self.call(atom, args),
            Node::Apply(applied) => self.apply(applied),
            Node::Unspecified(function, _) => Err(EvalError::NoValue(function.name.clone())),
            Node::Piecewise(pieces) => self.piecewise(pieces),
            Node::Indicator(constraints) => {
                Ok(Value::Scalar(if self.admits_all(constraints)? { 0.0 } else { f64::INFINITY }))
            }
            Node::Extremum(inner) => self.extremum(inner),
        }
    }

    pub(crate) fn is_overridden(&self, definition: &Expr) -> bool {
        !self.overridden.is_empty()
            && definition.any(&mut |part| {
                let inner = part.as_symbol().and_then(|symbol| symbol.definition.as_ref());
                self.overridden.contains(part) || inner.is_some_and(|inner| self.is_overridden(inner))
            })
    }

    fn total(&self, operand: &Expr) -> Result<Value, EvalError> {
        let sum = |value: Value| Ok(Value::Scalar(value.fold(0.0, |sum, entry| sum + entry)?));
        let [(base, 2)] = &operand.factors().1[..] else { return sum(self.value(operand)?) };
        match self.value(base)? {
            Value::Span(kernel, coefficients) => {
                let coefficients = Value::from(Matrix::Dense(coefficients));
                sum(Value::from(Matrix::Kernel(kernel)).matmul(false, &coefficients)?.times(&coefficients)?)
            }
            base => Ok(Value::Scalar(base.fold(0.0, |sum, entry| sum + entry * entry)?)),
        }
    }

    /// A matrix product, from whichever end is narrower, with no copy of a transposed factor.
    fn chain(&self, chain: &[Expr], value: &dyn Fn(&Expr) -> Result<Value, EvalError>) -> Result<Value, EvalError> {
        let peeled = |factor: &Expr| match factor.operand_of(&Linear::Transpose) {
            Some(inner) => Ok((value(inner)?, true)),
            None => Ok((value(factor)?, false)),
        };
        let mut factors: Vec<(Value, bool)> = chain.iter().map(peeled).collect::<Result<_, EvalError>>()?;
        let from_left = chain[0].shape().is_row();
        if from_left {
            factors.iter_mut().for_each(|(_, transposed)| *transposed ^= true);
        } else {
            factors.reverse();
        }
        let first = if factors[0].1 { factors[0].0.transpose()? } else { factors[0].0.clone() };
        let product = factors[1..]
            .iter()
            .try_fold(first, |product, (factor, transposed)| factor.matmul(*transposed, &product))?;
        if from_left { product.transpose() } else { Ok(product) }
    }
}

/// With a single number repeated to fill `shape`.
fn filled(value: Value, shape: &Shape) -> Result<Value, EvalError> {
    match value {
        Value::Scalar(each) if !shape.is_scalar() => {
            let (rows, cols) = sizes(shape)?;
            check_size(rows, cols)?;
            Ok(Dense::from_element(rows, cols, each).into())
        }
        value => Ok(value),
    }
}

fn sizes(shape: &Shape) -> Result<(usize, usize), EvalError> {
    let size = |dim: &super::Dim| dim.value().ok_or_else(|| EvalError::NoValue(dim.to_string()));
    Ok((size(&shape.rows)?, size(&shape.cols)?))
}
