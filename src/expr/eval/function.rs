//! Values of calls, perspectives, piecewise functions and inner problems.

use super::{EvalError, Evaluator, ROUNDING, Violation};
use crate::expr::{
    Applied, Atom, Constraint, Expr, Extremum, Goal, Interval, Lambda, Node, Over, Relation, Semantics, Value,
};
use crate::linalg::vector;
use crate::prox::large_omega;

/// Two sizes of argument, far apart, at which a function's growth is read off.
const FAR: [f64; 2] = [1e40, 1e80];

impl Evaluator<'_> {
    pub(super) fn call(&self, atom: &'static Atom, args: &[Expr]) -> Result<Value, EvalError> {
        if let (Semantics::Defined, Some(definition)) = (atom.semantics, args.last()) {
            return self.value(definition);
        }
        let evaluate = |arg| if atom.is_entrywise() { self.narrow(arg) } else { self.value(arg) };
        let mut values: Vec<Value> = args.iter().map(evaluate).collect::<Result<_, _>>()?;
        match atom.semantics {
            Semantics::Entrywise(function) => {
                values[0] = self.clamped(&values[0], atom.domain, &args[0])?;
                match &values[..] {
                    [only] if atom.name == "lambert_w" && only.largest()?.is_infinite() => {
                        only.zip(&self.logarithm(&args[0])?, |x, log| {
                            if x == f64::INFINITY { large_omega(log) } else { function(&[x]) }
                        })
                    }
                    [only] => only.map(|x| function(&[x])),
                    [first, second] => first.zip(second, |a, b| function(&[a, b])),
                    _ => entry_by_entry(&values, &mut |entries| function(entries)),
                }
            }
            Semantics::Numeric(base) => {
                let entries = values[0].entries(1)?;
                let base = base(&values[1..], values[0].shape());
                let mut value = base.value(&entries);
                if value.is_infinite() && entries.iter().all(|entry| entry.is_finite()) {
                    let mut nearest = entries.clone();
                    base.prox(&mut nearest, 0.0);
                    let distance = entries.iter().zip(&nearest).fold(0.0, |most, (a, b)| (a - b).abs().max(most));
                    if self.allows(Violation::of(distance, self.magnitude(&args[0])?.largest()?)) {
                        value = base.value(&nearest);
                    }
                }
                Ok(Value::Scalar(value * atom.orientation() as f64))
            }
            Semantics::Computed { value, .. } => value(&values),
            Semantics::Defined | Semantics::Alias | Semantics::Built(_) => Err(EvalError::NoValue(atom.name.into())),
        }
    }

    /// The logarithm of a product, which is modest even if an exponential in it overflows.
    fn logarithm(&self, product: &Expr) -> Result<Value, EvalError> {
        let (number, factors) = product.factors();
        factors.iter().try_fold(Value::Scalar(number.value().abs().ln()), |sum, (base, power)| {
            let logarithm = match base.node() {
                Node::Call(atom, args) if atom.name == "exp" => self.narrow(&args[0])?,
                _ => self.narrow(base)?.map(|entry| entry.abs().ln())?,
            };
            sum.plus(&logarithm.map(|entry| entry * f64::from(*power))?)
        })
    }

    /// The value moved into `domain`, if it is near enough.
    fn clamped(&self, value: &Value, domain: Interval, expr: &Expr) -> Result<Value, EvalError> {
        let outside = |entry: f64| (domain.lower - entry).max(entry - domain.upper).max(0.0);
        if domain == Interval::ALL || value.fold(true, |inside, entry| inside && outside(entry) == 0.0)? {
            return Ok(value.clone());
        }
        let violation = Violation::among(&value.map(outside)?, &self.magnitude(expr)?)?;
        if self.allows(violation) {
            value.map(|entry| entry.clamp(domain.lower, domain.upper))
        } else {
            Ok(value.clone())
        }
    }

    /// `function` at `arg`, whose entries came from numbers of the given `sizes`, if those are known.
    fn at(&self, function: &Lambda, arg: Value, sizes: Option<Value>) -> Result<Value, EvalError> {
        let mut inner = self.with_same_parameters();
        inner.bind(&function.formal, arg);
        sizes.into_iter().for_each(|sizes| inner.set_least_sizes(&function.formal, sizes));
        let value = inner.narrow(&function.body)?;
        self.allows(inner.worst());
        Ok(value)
    }

    pub(super) fn apply(&self, applied: &Applied) -> Result<Value, EvalError> {
        match &applied.scale {
            Some(scale) => self.perspective(&applied.function, &applied.arg, scale),
            None => {
                let (arg, before) = (self.value(&applied.arg)?, self.worst.take());
                let mut value = self.each_group(&applied.function, &arg, None)?;
                // The sizes of the argument's terms are costly, and matter only outside the domain.
                if self.worst.replace(before).relative > 0.0
                    || value.fold(false, |any, entry| any || entry.is_infinite())?
                {
                    value = self.each_group(&applied.function, &arg, Some(&self.magnitude(&applied.arg)?))?;
                }
                Ok(value)
            }
        }
    }

    fn perspective(&self, function: &Lambda, arg: &Expr, scale: &Expr) -> Result<Value, EvalError> {
        let value = self.value(arg)?;
        let weights = self.clamped(&self.narrow(scale)?, Interval::NONNEGATIVE, scale)?;
        let (rows, cols) = if value.as_scalar().is_some() { weights.shape() } else { value.shape() };
        let groups = match function.over {
            Over::Entries => rows * cols,
            Over::Rows => rows,
            Over::Whole => 1,
        };
        let (entries, scales) = (value.entries(groups)?, weights.entries(groups)?);
        let mut sizes = vec![0.0; groups];
        entries.iter().enumerate().for_each(|(i, entry)| sizes[i % groups] = entry.abs().max(sizes[i % groups]));
        let (magnitudes, before) = (self.magnitude(arg)?.entries(groups)?, self.worst.take());
        let stride = if function.formal.shape().is_matrix() && function.formal.is_symmetric() { rows + 1 } else { 1 };
        // At a scale of zero, the value is the limit as the scale shrinks.
        let from = |anchor: f64, far: f64| {
            let shrunk = |group: usize| {
                if scales[group] > 0.0 { scales[group] } else { (sizes[group] / far).max(f64::MIN_POSITIVE) }
            };
            let is_anchored = |i: usize| scales[i % groups] <= 0.0 && i.is_multiple_of(stride);
            let ratio =
                |(i, entry): (usize, &f64)| entry / shrunk(i % groups) + if is_anchored(i) { anchor } else { 0.0 };
            let ratios = entries.iter().enumerate().map(ratio).collect();
            let is_apex = |group: usize| scales[group] <= 0.0 && sizes[group] == 0.0;
            let least = |(i, size): (usize, &f64)| {
                if is_apex(i % groups) { 1e100 } else { (size / shrunk(i % groups)).min(1e100) }
            };
            let [ratios, least] = [ratios, magnitudes.iter().enumerate().map(least).collect()]
                .map(|all| Value::from_entries(rows, cols, all));
            let values = self.each_group(function, &ratios, Some(&least))?.entries(groups)?;
            Ok::<Vec<f64>, EvalError>(values.iter().enumerate().map(|(group, value)| value * shrunk(group)).collect())
        };
        // That limit is taken from a point of the domain, which need not hold 0.
        let near = |far: f64| {
            let mut values = from(0.0, far)?;
            for anchor in [1.0, -1.0] {
                if values.iter().zip(&scales).any(|(value, scale)| value.is_infinite() && *scale <= 0.0) {
                    values
                        .iter_mut()
                        .zip(from(anchor, far)?)
                        .filter(|pair| pair.0.is_infinite())
                        .for_each(|pair| *pair.0 = pair.1);
                }
            }
            Ok::<Vec<f64>, EvalError>(values)
        };
        let mut values = near(FAR[0])?;
        if scales.iter().any(|scale| *scale <= 0.0) {
            let farther = near(FAR[1])?;
            for group in (0..groups).filter(|&group| scales[group] <= 0.0) {
                let (limit, size) = (farther[group], sizes[group]);
                let magnitude = magnitudes[group..].iter().step_by(groups).copied().fold(0.0, f64::max);
                let settles = size > 0.0 && limit.is_finite() && limit <= values[group] + 1e-9 * size;
                values[group] = match () {
                    _ if scales[group] < 0.0 => f64::INFINITY,
                    _ if settles && limit.abs() > 1e-20 * size => limit,
                    _ if settles || self.allows(Violation::of(size, magnitude)) => 0.0,
                    _ => f64::INFINITY,
                };
            }
        }
        // What was let pass inside was in the units of the ratio.
        let Violation { absolute, relative } = self.worst.get();
        self.worst
            .set(before.max(Violation { absolute: absolute.min(relative * vector::norm_inf(&magnitudes)), relative }));
        Ok(if function.over == Over::Entries { Value::from_entries(rows, cols, values) } else { Value::vector(values) })
    }

    fn each_group(&self, function: &Lambda, arg: &Value, sizes: Option<&Value>) -> Result<Value, EvalError> {
        if function.over != Over::Rows {
            return self.at(function, arg.clone(), sizes.cloned());
        }
        let (rows, sizes) = (arg.dense()?, sizes.map(Value::dense).transpose()?);
        // A plain call needs no walk of the tree for each row.
        let mut direct = None;
        if let Node::Call(atom, args) = function.body.node()
            && let (Semantics::Numeric(base), true) = (atom.semantics, args[0] == function.formal)
        {
            let others: Vec<Value> = args[1..].iter().map(|arg| self.value(arg)).collect::<Result<_, _>>()?;
            direct = Some((base(&others, (rows.ncols(), 1)), atom.orientation() as f64));
        }
        let mut row = vec![0.0; rows.ncols()];
        let values = (0..rows.nrows()).map(|i| {
            row.iter_mut().enumerate().for_each(|(j, entry)| *entry = rows[(i, j)]);
            match direct.as_ref().map(|(base, sign)| sign * base.value(&row)).filter(|value| value.is_finite()) {
                Some(value) => Ok(value),
                None => {
                    let sizes = sizes.as_ref().map(|sizes| Value::vector(sizes.row(i).iter().copied().collect()));
                    Ok(self.at(function, Value::vector(row.clone()), sizes)?.as_scalar().unwrap_or(f64::NAN))
                }
            }
        });
        Ok(Value::vector(values.collect::<Result<_, EvalError>>()?))
    }

    pub(super) fn piecewise(&self, pieces: &[(Vec<Constraint>, Expr)]) -> Result<Value, EvalError> {
        // A piece may be outside its own domain where another piece holds, which is no violation.
        let (allowance, worst) = (self.allowance.replace(ROUNDING), self.worst.get());
        let parts = pieces.iter().flat_map(|(conditions, value)| {
            [value].into_iter().chain(conditions.iter().flat_map(|one| [&one.lhs, &one.rhs]))
        });
        let operands: Result<Vec<Value>, EvalError> = parts.map(|part| self.narrow(part)).collect();
        self.allowance.set(allowance);
        self.worst.set(worst);
        entry_by_entry(&operands?, &mut |mut entries| {
            let mut nearest = (Violation::of(f64::INFINITY, 0.0), f64::INFINITY);
            let size = vector::norm_inf(&entries[1..(1 + 2 * pieces[0].0.len())]);
            for (conditions, _) in pieces {
                let (piece, rest) = entries.split_at(1 + 2 * conditions.len());
                let sides = conditions.iter().zip(piece[1..].chunks(2));
                let distances =
                    sides.filter(|(one, pair)| !holds(pair[0], one.relation, pair[1])).map(|(one, pair)| {
                        match one.relation {
                            Relation::LessEq | Relation::GreaterEq | Relation::Equal => (pair[0] - pair[1]).abs(),
                            _ => f64::INFINITY,
                        }
                    });
                let Some(distance) = distances.reduce(f64::max) else {
                    // An `else: inf` is only the outside of the other pieces.
                    if piece[0].is_infinite() && conditions.is_empty() && self.allows(nearest.0) {
                        return nearest.1;
                    }
                    return piece[0];
                };
                if distance < nearest.0.absolute {
                    nearest = (Violation::of(distance, size.max(vector::norm_inf(&piece[1..]))), piece[0]);
                }
                entries = rest;
            }
            if self.allows(nearest.0) { nearest.1 } else { f64::INFINITY }
        })
    }

    pub(super) fn extremum(&self, inner: &Extremum) -> Result<Value, EvalError> {
        // A solver that lifted the inner variables has already chosen them.
        if inner.goal != Goal::Argmin && inner.variables.iter().all(|variable| self.bindings.contains_key(variable)) {
            let outside = if inner.goal == Goal::Infimum { f64::INFINITY } else { f64::NEG_INFINITY };
            return if self.admits_all(&inner.constraints)? {
                self.value(&inner.body)
            } else {
                Ok(Value::Scalar(outside))
            };
        }
        self.inner
            .ok_or_else(|| EvalError::Invalid("an inner problem cannot be solved here".into()))?
            .solve(inner, self)
    }
}

fn holds(lhs: f64, relation: Relation, rhs: f64) -> bool {
    Interval::point(if lhs == rhs { 0.0 } else { lhs - rhs }).is(relation)
}

/// `function` of the entries at each place; scalars broadcast.
fn entry_by_entry(operands: &[Value], function: &mut dyn FnMut(&[f64]) -> f64) -> Result<Value, EvalError> {
    let (rows, cols) = operands.iter().map(Value::shape).find(|shape| *shape != (1, 1)).unwrap_or((1, 1));
    let columns: Vec<_> = operands.iter().map(Value::weights).collect::<Result<_, _>>()?;
    let mut entries = vec![0.0; operands.len()];
    let values = (0..rows * cols).map(|place| {
        entries.iter_mut().zip(&columns).for_each(|(entry, column)| *entry = column.at(place));
        function(&entries)
    });
    Ok(Value::from_entries(rows, cols, values.collect()))
}
