//! The conjugate of `s*f` for `s >= 0`, which is the perspective `s*f*(y/s)`.
//!
//! `s` may be a constant weight or a multiplier, so nonlinear constraints and nested functions use this rule too.

use crate::calculus::structure::{self, homogeneity};
use crate::calculus::{Calculus, Conjugate};
use crate::expr::rows::{self, Sweep};
use crate::expr::{Constraint, Expr, Lambda, Over, Relation, Role, Shape, Symbol, build};

pub(super) const LAW: &str = "For `s >= 0`, the conjugate of `s*h(x)` is the perspective `s*h*(y/s)`.";

pub(super) fn weight(calculus: &Calculus<'_>, f: &Expr, x: &Expr, y: &Expr) -> Option<Conjugate> {
    if let Some(set) = f.as_set().filter(|_| f.terms().len() == 1 && !f.split_constant().0.is_one()) {
        return calculus
            .facts
            .is_nonnegative(&f.split_constant().0)
            .then(|| calculus.by_rules(&build::indicator(set.to_vec()), x, y))?;
    }
    let (weight, core) = structure::weighted(f, calculus.facts).filter(|(weight, _)| !weight.is_one())?;
    let function = Lambda::new(x, core, Over::Whole);
    let unit = calculus.by_rules(&function.body, x, y)?;
    Some(calculus.found("scaling", LAW, f, x, y, calculus.scaled(&function, &unit, y, y, &weight)))
}

/// `body`, a function of `formal`, at each group of `arg`.
fn at_groups(body: &Expr, formal: &Expr, over: Over, arg: &Expr) -> Expr {
    let by_row = || {
        let index = Expr::from(Symbol::new("i", Role::Size, Shape::SCALAR));
        let sweep = Sweep { index: &index, first: &1.into(), count: &arg.shape().rows };
        rows::stack_over(&body.replace(formal, &rows::row_of(arg, &index)), &sweep)
    };
    match over {
        _ if body.is_constant() && (over != Over::Rows || body.is_scalar()) => body.clone(),
        Over::Rows => by_row().unwrap_or_else(|| Lambda::new(formal, body.clone(), over).at(arg)),
        _ => Lambda::new(formal, body.clone(), over).at(arg),
    }
}

impl Calculus<'_> {
    /// The conjugate of `scale*function` at each group of `y`, from `unit`: that of `function` at one group, in `formal`.
    pub(crate) fn scaled(
        &self,
        function: &Lambda,
        unit: &Conjugate,
        formal: &Expr,
        y: &Expr,
        scale: &Expr,
    ) -> Conjugate {
        let (over, scale) = (function.over, scale.narrowed());
        let at = |body: &Expr, arg: &Expr| at_groups(body, formal, over, arg);
        let spread = |shape: &Shape| if over == Over::Rows { rows::spread(&scale, shape) } else { scale.clone() };
        let is_curved = |term: &Expr| {
            !matches!(homogeneity(term), Some(0 | 1)) || (homogeneity(term) == Some(0) && !term.is_constant())
        };
        let has_curve = unit
            .domain
            .iter()
            .map(Constraint::excess)
            .chain([unit.finite.clone()])
            .any(|part| part.terms().iter().any(is_curved));
        if has_curve
            && scale.is_constant()
            && structure::is_finite_everywhere(&function.body)
            && self.facts.holds(&scale, Relation::Equal)
        {
            return Conjugate { finite: 0.into(), domain: vec![Constraint::new(y, Relation::Equal, 0)] };
        }
        let divides = has_curve && scale.is_constant() && self.facts.is_positive(&scale);
        let homogenised = |expr: &Expr| {
            let (curved, plain) = expr.partition(is_curved);
            let (constant, linear) = plain.partition(Expr::is_constant);
            let constant = at(&constant, y);
            let curved = match divides {
                _ if curved.is_zero() => curved,
                true => build::add(curved.terms().iter().map(|term| &scale * at(term, &(y / spread(y.shape()))))),
                false => self.perspectives(&curved, formal, over, y, &scale),
            };
            let linear = at(&linear, y);
            let shape = Shape::of_all([&curved, &linear, &constant]);
            curved + linear + spread(&shape) * constant
        };
        let constraint = |one: &Constraint| match one.excess().terms().iter().any(is_curved) {
            true if divides => one.map(|side| at(side, &(y / spread(y.shape())))),
            _ => {
                let Constraint { lhs, relation, rhs } = one.map(homogenised);
                let shape = if lhs.shape().is_matrix() { lhs.shape().clone() } else { rhs.shape().clone() };
                Constraint::new(lhs, relation, rhs)
                    .map(|side| if over == Over::Rows { rows::spread(side, &shape) } else { side.clone() })
            }
        };
        Conjugate { finite: homogenised(&unit.finite), domain: unit.domain.iter().map(constraint).collect() }
    }

    /// Records the step from a function to its multiple `f`.
    pub(crate) fn scaling_step(&self, x: &Expr, f: &Expr, y: &Expr, conjugate: &Expr) {
        self.found("scaling", LAW, f, x, y, Conjugate::of(conjugate));
    }

    /// The closed perspective of `sum`: term by term if each is convex, and otherwise whole.
    fn perspectives(&self, sum: &Expr, formal: &Expr, over: Over, y: &Expr, scale: &Expr) -> Expr {
        let is_termwise = self.attempt(|| structure::is_plainly_convex(sum, self.facts).then_some(())).is_some();
        let parts = if is_termwise { sum.terms() } else { vec![sum.clone()] };
        build::add(parts.iter().map(|part| {
            let (weight, body) = structure::weighted(part, self.facts).unwrap_or((1.into(), part.clone()));
            weight * build::apply(Lambda::new(formal, body, over), y.clone(), Some(scale.clone()))
        }))
    }
}
