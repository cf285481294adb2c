//! Calls of functions, and the nodes that hold constraints.

use crate::expr::{
    Applied, Atom, Constraint, Expr, Extremum, Goal, Interval, Lambda, Monotone, Node, Number, Over, Semantics, Shape,
    Unspecified,
};

/// A call of a built-in function that is no alias.
pub fn call(atom: &'static Atom, mut args: Vec<Expr>) -> Expr {
    let shape = match atom.semantics {
        Semantics::Entrywise(_) => Shape::of_all(&args),
        Semantics::Computed { shape, .. } => shape(&args),
        _ => Shape::SCALAR,
    };
    if atom.is_entrywise() && !shape.is_scalar() {
        args = args.iter().map(Expr::narrowed).collect();
        if args.iter().all(Expr::is_scalar) {
            return call(atom, args).broadcast(&shape);
        }
    }
    if matches!(atom.semantics, Semantics::Defined) {
        return Expr::new(Node::Call(atom, args), shape);
    }
    if atom.even && args[0].leads_with_minus() {
        args[0] = -&args[0];
    }
    if atom.monotone == Monotone::Absolute
        && let Node::Call(inner, sizes) = args[0].node()
        && inner.name == "abs"
    {
        args[0] = sizes[0].clone();
    }
    if let Some(simpler) = (atom.simplify)(&args) {
        return simpler.broadcast(&shape);
    }
    if let Some(degree) = atom.homogeneous {
        let (number, rest) = args[0].split_content();
        if number.is_zero() && degree > 0 {
            return Expr::zeros(&shape);
        }
        if number.abs() != Number::ONE && number.value().is_normal() {
            args[0] = if number.is_negative() { -rest } else { rest };
            return call(atom, args).scaled(number.abs().pow(degree));
        }
    }
    Expr::new(Node::Call(atom, args), shape)
}

/// `function(arg)`, or its perspective. A function with no name and no scale is written out.
pub fn apply(function: Lambda, arg: Expr, scale: Option<Expr>) -> Expr {
    let scale = scale.map(|scale| scale.narrowed()).filter(|scale| !scale.is_one());
    let is_rows = function.over == Over::Rows && arg.shape().is_matrix();
    if scale.is_none() && !is_rows && (function.name.is_none() || arg.as_number().is_some()) {
        return function.at(&arg);
    }
    if let Some(number) = scale.as_ref().and_then(Expr::as_number).filter(|number| number.value() > 0.0) {
        return apply(function, arg.scaled(number.recip()), None).scaled(number);
    }
    let content = arg.split_content().0;
    if content != Number::ONE
        && !content.is_zero()
        && !is_rows
        && function.body == super::total(&function.formal.pow(2))
    {
        return apply(function, arg.scaled(content.recip()), scale).scaled(content.pow(2));
    }
    let shape = match function.over {
        Over::Entries => Shape::of_all([&arg, &function.body].into_iter().chain(&scale)),
        Over::Rows => Shape::vector(arg.shape().rows.clone()),
        Over::Whole => Shape::SCALAR,
    };
    Expr::new(Node::Apply(Applied { function, arg, scale }), shape)
}

impl Lambda {
    pub fn new(formal: &Expr, body: Expr, over: Over) -> Self {
        Self { name: None, formal: formal.clone(), body, over }
    }

    /// The function that `body` makes of a new formal argument, for use on things like `arg`.
    pub fn on(arg: &Expr, over: Over, body: impl FnOnce(&Expr) -> Expr) -> Self {
        let formal = match over {
            Over::Entries => Expr::variable("z", Shape::SCALAR),
            Over::Rows => Expr::variable("z", Shape::vector(arg.shape().cols.clone())),
            Over::Whole => Expr::variable_like("z", arg),
        };
        Self::new(&formal, body(&formal), over)
    }

    /// The function at `arg`, written out.
    pub fn at(&self, arg: &Expr) -> Expr {
        match self.over {
            Over::Entries => self.body.replace(&self.formal, arg).broadcast(arg.shape()),
            Over::Whole => self.body.replace(&self.formal, arg),
            Over::Rows if arg.shape().is_matrix() => apply(self.clone(), arg.clone(), None),
            Over::Rows if arg.shape().is_row() => self.body.replace(&self.formal, &super::transpose(arg)),
            Over::Rows => self.body.replace(&self.formal, arg),
        }
    }
}

pub fn unspecified(function: Unspecified, arg: Expr) -> Expr {
    let (number, rest) = if function.is_norm { arg.split_content() } else { (Number::ONE, arg) };
    Expr::new(Node::Unspecified(function, rest), Shape::SCALAR).scaled(number.abs())
}

/// Whether a comparison of literals holds.
fn decided(constraint: &Constraint) -> Option<bool> {
    if constraint.is_semidefinite() {
        return (constraint.lhs == constraint.rhs).then_some(true);
    }
    let Constraint { lhs, rhs, .. } = constraint.ascending();
    let is = |side: &Expr, value: f64| side.as_number().is_some_and(|number| number.value() == value);
    if constraint.relation != crate::expr::Relation::Equal && (is(&lhs, f64::NEG_INFINITY) || is(&rhs, f64::INFINITY)) {
        return Some(true);
    }
    let difference = match constraint.lhs == constraint.rhs {
        true => Number::ZERO,
        false => constraint.lhs.as_number()? + -constraint.rhs.as_number()?,
    };
    Some(Interval::point(difference.value()).is(constraint.relation))
}

/// The constraints less repeats and those that plainly hold.
fn undecided(constraints: Vec<Constraint>) -> Vec<Constraint> {
    let mut seen = std::collections::HashSet::new();
    let mut is_new = |one: Constraint| seen.insert((one.lhs, one.relation, one.rhs));
    constraints.into_iter().filter(|one| decided(one) != Some(true) && is_new(one.ascending())).collect()
}

pub fn indicator(constraints: Vec<Constraint>) -> Expr {
    let constraints = undecided(constraints);
    if constraints.is_empty() { 0.into() } else { Expr::new(Node::Indicator(constraints), Shape::SCALAR) }
}

/// Pieces in order, each with conditions that must all hold. One with none is the `else`.
pub fn piecewise(pieces: Vec<(Vec<Constraint>, Expr)>) -> Expr {
    let sides = |(all, value): &(Vec<Constraint>, Expr)| {
        all.iter()
            .map(|one| one.lhs.clone())
            .chain(all.iter().map(|one| one.rhs.clone()))
            .chain([value.clone()])
            .collect::<Vec<_>>()
    };
    let shape = Shape::of_all(&pieces.iter().flat_map(sides).collect::<Vec<_>>());
    let mut kept = Vec::new();
    for (conditions, value) in pieces {
        if conditions.iter().all(|one| decided(one) != Some(false)) {
            kept.push((undecided(conditions), value.narrowed()));
        }
        if kept.last().is_some_and(|(conditions, _)| conditions.is_empty()) {
            break;
        }
    }
    match kept.as_slice() {
        [] => Expr::infinity().broadcast(&shape),
        [(conditions, value)] if conditions.is_empty() => value.broadcast(&shape),
        _ => Expr::new(Node::Piecewise(kept), shape),
    }
}

pub fn extremum(inner: Extremum) -> Expr {
    let shape = match (inner.goal, inner.variables.first()) {
        (Goal::Argmin, Some(variable)) => variable.shape().clone(),
        _ => Shape::SCALAR,
    };
    Expr::new(Node::Extremum(Extremum { constraints: undecided(inner.constraints), ..inner }), shape)
}
