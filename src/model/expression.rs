//! Names, arithmetic and comparisons, with their shapes checked.

use super::scope::{Read, Scope, nearest};
use crate::atoms::{self, ABS, EXP, LOG, POWER};
use crate::expr::{Assumption, Constraint, Evaluator, Expr, Number, Relation, Shape, Value, build};
use crate::syntax::Diagnostic;
use crate::syntax::ast::{self, Comparison, ExprKind, NormKind, ProductOp};

pub(super) fn mismatch(verb: &str, left: &Expr, right: &Expr) -> Diagnostic {
    let error = Diagnostic::new(format!("cannot {verb} {} and {}", described(left), described(right)));
    match left.shape().transposed() == *right.shape() {
        true => error.help("transpose one of them with `'`"),
        false => error.help("their shapes must be equal, or one must be a scalar"),
    }
}

/// "`A`, a 2 by 3 matrix,": short enough for a message.
pub(super) fn described(expr: &Expr) -> String {
    if expr.size() <= 20 { format!("`{expr}` ({})", expr.shape()) } else { expr.shape().to_string() }
}

pub(super) fn joined(verb: &str, left: &Expr, right: &Expr) -> Read<Shape> {
    left.shape().joined(right.shape()).ok_or_else(|| mismatch(verb, left, right))
}

impl Scope {
    pub(super) fn expression(&mut self, tree: &ast::Expr) -> Read<Expr> {
        self.unplaced(tree).and_then(|expr| self.admit(expr, tree.span)).map_err(|error| error.at(tree.span))
    }

    fn unplaced(&mut self, tree: &ast::Expr) -> Read<Expr> {
        match &tree.kind {
            ExprKind::Number(text) => {
                Number::parse(text).map(Expr::from).ok_or_else(|| Diagnostic::new(format!("`{text}` is not a number")))
            }
            ExprKind::Text(_) => Err(Diagnostic::new("text in quotes belongs only in `load(...)`")),
            ExprKind::Name(name) => self.name(name),
            ExprKind::Negate(inner) => Ok(-self.expression(inner)?),
            ExprKind::Sum(terms) => {
                let mut parts: Vec<Expr> = Vec::with_capacity(terms.len());
                let mut widest: Option<Expr> = None;
                for (is_subtracted, term) in terms {
                    let part = self.expression(term)?;
                    match &widest {
                        Some(widest) => drop(joined("add", widest, &part).map_err(|error| error.at(term.span))?),
                        None if !part.is_scalar() => widest = Some(part.clone()),
                        None => {}
                    }
                    parts.push(if *is_subtracted { -part } else { part });
                }
                Ok(build::add(parts))
            }
            ExprKind::Product(first, rest) => {
                rest.iter().try_fold(self.expression(first)?, |left, (operator, right)| {
                    multiply(&left, *operator, &self.expression(right)?)
                        .map_err(|error| error.at(first.span.to(right.span)))
                })
            }
            ExprKind::Power { base, exponent, entrywise } => {
                let (base, exponent) = (self.expression(base)?, self.expression(exponent)?);
                if base.shape().is_matrix() && !entrywise {
                    return Err(Diagnostic::new("`^` on a matrix has two readings").help(
                        "write `.^` for a power of each entry, `A*A` for a product, or `inv(A)` for the inverse",
                    ));
                }
                self.power(&base, &exponent)
            }
            ExprKind::Transpose(inner) => Ok(build::transpose(&self.expression(inner)?)),
            ExprKind::Index(inner, indices) => self.index(inner, indices),
            ExprKind::Literal(rows) => self.literal(rows),
            ExprKind::Abs(inner) => Ok(ABS.of([&self.expression(inner)?])),
            ExprKind::Norm(inner, kind) => {
                let inner = self.expression(inner)?;
                match kind {
                    NormKind::Bare => self.builtin(&atoms::NORM, vec![inner]),
                    NormKind::Frobenius => self.builtin(&atoms::NORM_FRO, vec![inner]),
                    NormKind::Nuclear => self.builtin(&atoms::NORM_NUC, vec![inner]),
                    NormKind::Order(order) => {
                        let order = self.expression(order)?;
                        self.builtin(&atoms::NORM, vec![inner, order])
                    }
                }
            }
            ExprKind::Call { name, args, options } => self.call(name, args, options),
            ExprKind::Conjugate { name, arg } => self.conjugate(name, arg),
            ExprKind::Indexed { name, body, ranges } => self.indexed(name, body, ranges),
            ExprKind::Indicator(comparisons) => Ok(build::indicator(self.comparisons(comparisons)?)),
            ExprKind::Piecewise(pieces) => self.piecewise(pieces),
            ExprKind::Extremum { sense, body, over, conditions } => self.extremum(Some(*sense), body, over, conditions),
            ExprKind::Argmin { body, over, conditions } => self.extremum(None, body, over, conditions),
        }
    }

    fn name(&self, name: &str) -> Read<Expr> {
        match (self.find(name), name) {
            (Some(value), _) => return Ok(value.clone()),
            (_, "inf") => return Ok(Expr::infinity()),
            (_, "pi") => return Ok(Number::Float(std::f64::consts::PI).into()),
            _ if self.broken.contains(name) => return Err(Diagnostic::new("")),
            _ => {}
        }
        let known = || self.values.keys().chain(self.locals.iter().map(|(local, _)| local)).map(String::as_str);
        let mut halves = name.char_indices().skip(1).map(|(place, _)| name.split_at(place));
        let help = match (
            halves.find(|(left, right)| self.find(left).is_some() && self.find(right).is_some()),
            nearest(name, known()),
        ) {
            (Some((left, right)), _) => format!("for a product, write `{left}*{right}`"),
            _ if self.functions.contains_key(name) || atoms::find(name).is_some() => {
                format!("it is a function: write `{name}(...)`")
            }
            (_, Some(closest)) => format!("did you mean `{closest}`?"),
            _ if name == "e" => "for Euler's number, write `exp(1)`".into(),
            _ => format!("declare it first, with `var {name}` or `param {name} = ...`"),
        };
        Err(Diagnostic::new(format!("unknown name `{name}`")).help(help))
    }

    pub(super) fn power(&mut self, base: &Expr, exponent: &Expr) -> Read<Expr> {
        joined("take the power of", base, exponent)?;
        if !exponent.is_constant() {
            return match base.is_constant() && self.facts.is_positive(base) {
                true => Ok(EXP.of([&(exponent * LOG.of([base]))])),
                false => Err(Diagnostic::new("a variable exponent needs a positive constant as its base")),
            };
        }
        // A whole power holds on the whole line, which a power with a name does not.
        let whole =
            Evaluator::new().scalar(exponent).ok().map(Number::from).filter(|number| number.as_integer().is_some());
        match whole.filter(|_| {
            exponent.as_number().is_none() && !self.is_template && !self.facts.knows(base, Relation::GreaterEq)
        }) {
            Some(whole) => {
                self.facts.record(Assumption::Holds(Constraint::new(exponent, Relation::Equal, whole)));
                Ok(POWER.of([base, &whole.into()]))
            }
            None => Ok(POWER.of([base, exponent])),
        }
    }

    fn piecewise(&mut self, pieces: &[(Option<Comparison>, ast::Expr)]) -> Read<Expr> {
        let mut read = Vec::new();
        let mut widest = Expr::from(0);
        for (condition, value) in pieces {
            let conditions = self.comparisons(condition.as_slice())?;
            let value = self.expression(value)?;
            if conditions.iter().any(Constraint::is_semidefinite) {
                return Err(Diagnostic::new(
                    "the condition of a piece compares entries, so it cannot use `>>` or `<<`",
                ));
            }
            for part in conditions.iter().flat_map(|one| [&one.lhs, &one.rhs]).chain([&value]) {
                widest = widest.broadcast(&joined("make pieces of", &widest, part)?);
            }
            read.push((conditions, value));
        }
        Ok(build::piecewise(read))
    }

    pub(super) fn comparisons(&mut self, comparisons: &[Comparison]) -> Read<Vec<Constraint>> {
        let mut all = Vec::new();
        for comparison in comparisons {
            all.extend(self.family(comparison, &comparison.family)?.into_iter().flatten());
        }
        Ok(all)
    }

    /// One constraint for each sign in a chain.
    pub(super) fn chain(&mut self, comparison: &Comparison) -> Read<Vec<Constraint>> {
        let mut left = self.expression(&comparison.first)?;
        let links = comparison.rest.iter().map(|(relation, tree)| {
            let right = self.expression(tree)?;
            compare(std::mem::replace(&mut left, right.clone()), *relation, right)
                .map_err(|error| error.at(comparison.span))
        });
        links.collect()
    }
}

pub(super) fn compare(lhs: Expr, relation: Relation, rhs: Expr) -> Read<Constraint> {
    let shape = joined("compare", &lhs, &rhs)?;
    let constraint = Constraint::new(lhs, relation, rhs);
    if !constraint.is_semidefinite() {
        return Ok(constraint);
    }
    if shape.is_scalar() {
        let relation = if relation == Relation::SuccEq { Relation::GreaterEq } else { Relation::LessEq };
        return Ok(Constraint { relation, ..constraint });
    }
    for side in [&constraint.lhs, &constraint.rhs].into_iter().filter(|side| !side.is_zero()) {
        if side.is_scalar() {
            return Err(Diagnostic::new("each side of `>>` or `<<` is a symmetric matrix or 0")
                .help(format!("for a multiple of the identity, write `{side}*eye({})`", shape.rows)));
        }
        require_symmetric(side)?;
    }
    Ok(constraint)
}

pub(super) fn require_symmetric(matrix: &Expr) -> Read<()> {
    let by_value = || Evaluator::new().value(matrix).is_ok_and(|value: Value| value.is_symmetric());
    if matrix.is_symmetric() || (matrix.shape().is_square() && (by_value() || build::expand(matrix).is_symmetric())) {
        return Ok(());
    }
    Err(Diagnostic::new(format!("{} is not symmetric as written", described(matrix)))
        .help("declare a variable as `var X[n, n] symmetric`, or write `(X + X')/2`"))
}

fn multiply(left: &Expr, operator: ProductOp, right: &Expr) -> Read<Expr> {
    let has_scalar = left.is_scalar() || right.is_scalar();
    match operator {
        ProductOp::Times if has_scalar => Ok(left * right),
        ProductOp::Times if left.shape().cols == right.shape().rows => Ok(build::matmul([left.clone(), right.clone()])),
        ProductOp::Times => {
            let help = match () {
                _ if left.shape().is_column() && left.shape() == right.shape() => {
                    format!(
                        "write `dot({left}, {right})` for the inner product, or use `.*` to multiply entry by entry"
                    )
                }
                _ if left.shape().rows == right.shape().rows => {
                    "did you mean to transpose the left one, with `'`?".into()
                }
                _ => "the left one needs a column for each row of the right one".into(),
            };
            Err(mismatch("multiply", left, right).help(help))
        }
        ProductOp::EntryTimes => joined("multiply", left, right).map(|_| left * right),
        ProductOp::Divide if !has_scalar => {
            Err(mismatch("divide", left, right).help("write `./` to divide entry by entry, or use `inv`"))
        }
        ProductOp::Divide | ProductOp::EntryDivide => {
            joined("divide", left, right)?;
            let is_zero = right.is_constant() && right.is_scalar() && Evaluator::new().scalar(right) == Ok(0.0);
            if is_zero && left.is_constant() { Err(Diagnostic::new("this divides by zero")) } else { Ok(left / right) }
        }
    }
}
