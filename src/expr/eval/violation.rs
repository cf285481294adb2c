//! How far a point is outside a constraint, beside the sizes of the terms that were added to find out.

use super::{EvalError, Evaluator, arrange, filled};
use crate::expr::{Constraint, Expr, Linear, Node, Relation, Semantics, Value, build};
use crate::linalg::{Dense, Matrix, factor};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Violation {
    /// In the user's units.
    pub absolute: f64,
    /// As a share of the terms' sizes, which no change of units alters.
    pub relative: f64,
}

impl Violation {
    pub fn of(absolute: f64, magnitude: f64) -> Self {
        match absolute {
            _ if absolute <= 0.0 => Self::default(),
            _ if absolute.is_finite() => Self { absolute, relative: absolute / magnitude.max(absolute) },
            _ => Self { absolute: f64::INFINITY, relative: f64::INFINITY },
        }
    }

    /// The worst over the entries.
    pub(super) fn among(amounts: &Value, magnitudes: &Value) -> Result<Self, EvalError> {
        let relative = amounts.zip(magnitudes, |amount, magnitude| Self::of(amount, magnitude).relative)?.largest()?;
        Ok(Self { absolute: amounts.largest()?, relative })
    }

    pub fn max(self, other: Self) -> Self {
        Self { absolute: self.absolute.max(other.absolute), relative: self.relative.max(other.relative) }
    }
}

/// The largest eigenvalue of the symmetric part, or 0 if that is more.
fn largest_eigenvalue(matrix: &Dense) -> f64 {
    let spectrum = factor::eigen(&((matrix + matrix.transpose()) / 2.0));
    spectrum.and_then(|(values, _)| values.last().copied()).unwrap_or(f64::INFINITY).max(0.0)
}

/// With each row and column in units of its own, which leaves the signs of the eigenvalues as they are.
fn balanced(matrix: &Dense, magnitudes: &Dense) -> Dense {
    let unit = |i: usize| {
        let implied = |j: usize| magnitudes[(i, j)].powi(2) / magnitudes[(j, j)].max(magnitudes[(i, j)]);
        (0..matrix.nrows()).map(implied).fold(f64::MIN_POSITIVE, f64::max).sqrt()
    };
    let units: Vec<f64> = (0..matrix.nrows()).map(unit).collect();
    Dense::from_fn(units.len(), units.len(), |i, j| matrix[(i, j)] / units[i] / units[j])
}

impl Evaluator<'_> {
    /// Whether `violation` is let pass, in which case it is noted.
    pub(super) fn allows(&self, violation: Violation) -> bool {
        let allowed = violation.relative <= self.allowance.get() && violation.relative.is_finite();
        if allowed {
            self.worst.set(self.worst.get().max(violation));
        }
        allowed
    }

    /// Whether `constraint` holds, to within the allowance. A strict one must hold strictly.
    ///
    /// # Errors
    /// As for [`Self::value`].
    pub fn admits(&self, constraint: &Constraint) -> Result<bool, EvalError> {
        let test = match constraint.ascending().relation {
            Relation::Less => |excess: f64| excess < 0.0,
            Relation::NotEqual => |excess: f64| excess != 0.0,
            _ => return Ok(self.allows(self.violation(constraint)?)),
        };
        self.excess(constraint)?.fold(true, |all, excess| all && test(excess))
    }

    /// # Errors
    /// As for [`Self::value`].
    pub fn admits_all(&self, constraints: &[Constraint]) -> Result<bool, EvalError> {
        constraints.iter().try_fold(true, |inside, one| Ok(inside && self.admits(one)?))
    }

    /// The smaller side less the larger, entry by entry.
    ///
    /// # Errors
    /// As for [`Self::value`].
    pub fn excess(&self, constraint: &Constraint) -> Result<Value, EvalError> {
        let Constraint { lhs, rhs, .. } = constraint.ascending();
        self.value(&lhs)?.zip(&self.value(&rhs)?, |lhs, rhs| if lhs == rhs { 0.0 } else { lhs - rhs })
    }

    /// # Errors
    /// As for [`Self::value`].
    pub fn violation(&self, constraint: &Constraint) -> Result<Violation, EvalError> {
        let excess = self.excess(constraint)?;
        let amounts = match constraint.relation {
            _ if excess.fold(false, |any, entry| any || entry.is_nan())? => Value::Scalar(f64::INFINITY),
            Relation::Equal => excess.map(f64::abs)?,
            _ if constraint.is_semidefinite() => Value::Scalar(largest_eigenvalue(&*excess.dense()?)),
            _ => excess.map(|entry| entry.max(0.0))?,
        };
        if let (true, 0.0, Value::Scalar(absolute)) = (constraint.is_semidefinite(), self.floor, &amounts) {
            let magnitudes = self.magnitude(&constraint.lhs)?.plus(&self.magnitude(&constraint.rhs)?)?;
            let relative = largest_eigenvalue(&balanced(&*excess.dense()?, &*magnitudes.dense()?)).min(1.0);
            return Ok(Violation { absolute: *absolute, relative });
        }
        if amounts.largest()? == 0.0 {
            return Ok(Violation::default());
        }
        // The sides' own sizes are a cheap floor under their magnitudes, and are enough for mere rounding.
        let sizes = self.value(&constraint.lhs)?.zip(&self.value(&constraint.rhs)?, |a, b| a.abs().min(b.abs()))?;
        let beside = |magnitudes: &Value| match amounts {
            Value::Scalar(amount) => Ok(Violation::of(amount, magnitudes.largest()?)),
            _ => Violation::among(&amounts, magnitudes),
        };
        match beside(&sizes)? {
            rounding if rounding.relative <= super::ROUNDING => Ok(rounding),
            _ => beside(&self.magnitude(&constraint.lhs)?.plus(&self.magnitude(&constraint.rhs)?)?),
        }
    }

    /// The magnitude of a named matrix times a vector, without the copy that the matrix's own magnitude would be.
    fn image_magnitude(&self, chain: &[Expr]) -> Result<Option<Value>, EvalError> {
        let [factor, vector] = chain else { return Ok(None) };
        let (named, transposed) = factor.operand_of(&Linear::Transpose).map_or((factor, false), |inner| (inner, true));
        if !(named.as_symbol().is_some() && named.is_constant() && vector.shape().is_column()) {
            return Ok(None);
        }
        let (Value::Matrix(matrix), sizes @ Value::Matrix(_)) = (self.value(named)?, self.magnitude(vector)?) else {
            return Ok(None);
        };
        let image = matrix.absolute_product(transposed, sizes.dense()?.as_slice());
        Ok(image.filter(|image| image.iter().all(|entry| entry.is_finite())).map(Value::vector))
    }

    /// What `expr` would be, entry by entry, if no term in it cancelled another.
    ///
    /// # Errors
    /// As for [`Self::value`].
    pub fn magnitude(&self, expr: &Expr) -> Result<Value, EvalError> {
        let whole = |part: &Expr| self.magnitude(part);
        let size = || match self.value(expr)? {
            implicit @ (Value::Matrix(Matrix::Kernel(_)) | Value::Features(_) | Value::Span(..)) => Ok(implicit),
            value => value.map(|entry| if entry.is_finite() { entry.abs() } else { 0.0 }),
        };
        let narrow = match expr.node() {
            Node::Symbol(_) if expr.is_variable() => match size()? {
                span @ Value::Span(..) => span,
                sizes => {
                    let least =
                        self.least_sizes.get(expr).cloned().unwrap_or(Value::Scalar(self.floor * sizes.largest()?));
                    sizes.zip(&least, f64::max)?
                }
            },
            Node::Add(terms) => terms[1..].iter().try_fold(whole(&terms[0])?, |sum, term| sum.plus(&whole(term)?))?,
            Node::Product(number, factors) => {
                factors.iter().try_fold(Value::Scalar(number.value().abs()), |product, (base, power)| {
                    let base = if *power > 0 { whole(base)? } else { self.narrow(base)? };
                    product.times(&if *power == 1 { base } else { base.map(|entry| entry.abs().powi(*power))? })
                })?
            }
            Node::MatMul(chain) => match self.image_magnitude(chain)?.map_or_else(|| self.chain(chain, &whole), Ok)? {
                span @ Value::Span(..) => span,
                product => product.map(f64::abs)?,
            },
            Node::Linear(Linear::Diff, operand) => {
                let part = |start: i64| whole(&build::slice(operand, &start.into(), &0.into(), expr.shape()));
                part(0)?.plus(&part(1)?)?
            }
            Node::Linear(map, operand) => match whole(operand) {
                Err(EvalError::Features) => size()?,
                operand => self.linear(map, &operand?, expr.shape())?,
            },
            Node::Stack(rows) => arrange::stack(rows, &whole)?,
            Node::Call(atom, args) if matches!(atom.semantics, Semantics::Defined) => whole(&args[args.len() - 1])?,
            // Errors in the argument of a function of degree one pass through at their own size.
            Node::Call(atom, args) if atom.homogeneous == Some(1) => {
                let inner = whole(&args[0])?;
                size()?.zip(&if atom.is_entrywise() { inner } else { Value::Scalar(inner.largest()?) }, f64::max)?
            }
            // A logarithm turns a relative error into an absolute one.
            Node::Call(atom, _) if atom.name.starts_with("log") => size()?.map(|entry| entry.max(1.0))?,
            _ => size()?,
        };
        filled(narrow, expr.shape())
    }
}
