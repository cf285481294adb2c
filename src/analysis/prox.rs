//! The prox map, and its ties.

use super::{Derived, evaluator_at, explained, free_name, is_finite, require_scalar, value_of};
use crate::expr::{Constraint, Expr, Extremum, Goal, Relation, Role, Shape, Symbol, Value, build};
use crate::model::Formula;
use crate::syntax::{self, Diagnostic};

/// How far, relatively, a point is moved to see whether the map jumps there.
const NUDGE: f64 = 1e-7;
/// The least relative change in the minimiser that counts as a jump.
const JUMP: f64 = 1e-4;
/// The most, relatively, by which the objective may differ between two minimisers.
const TIE: f64 = 1e-12;

/// `argmin_u step*f(u) + ||u - x||^2/2`, as a formula in `x`.
#[derive(Clone, Debug)]
pub struct Prox {
    pub map: Derived,
    pub step: Expr,
    /// What is minimised, and the variable that it is minimised over.
    objective: (Expr, Expr),
}

/// The prox map at a point.
#[derive(Clone, Debug)]
pub struct ProxValue {
    pub minimiser: Value,
    /// A second minimiser, at a tie.
    pub other: Option<Value>,
}

impl Prox {
    /// Derives the prox map. `step` is an expression or a new name; without one it is a symbol, which is 1 if
    /// the map `is_evaluated`.
    ///
    /// # Errors
    /// Unless the function's value is a scalar and the step is positive.
    pub fn of(formula: &Formula, step: Option<&str>, is_evaluated: bool) -> Result<Self, Diagnostic> {
        require_scalar(formula)?;
        let step = read_step(formula, step, is_evaluated)?;
        let mut facts = formula.facts.clone();
        facts.assume(&Constraint::new(&step, Relation::Greater, 0));
        if !step.is_scalar() || !step.is_constant() || !facts.knows(&step, Relation::Greater) {
            return Err(Diagnostic::new(format!("the step must be a positive number, and `{step}` is not")));
        }
        let (f, x) = (&formula.body, &formula.variable);
        let u = Expr::variable_like(free_name(formula, &["u", "w"]), x);
        let body = &step * f.replace(x, &u) + build::total(&(&u - x).pow(2)) / 2;
        let problem =
            Extremum { goal: Goal::Argmin, body: body.clone(), variables: vec![u.clone()], constraints: Vec::new() };
        let map = Derived::by(facts, x, build::extremum(problem), |calculus| calculus.prox(f, x, &step));
        Ok(Prox { map, step, objective: (body, u) })
    }

    /// # Errors
    /// If a parameter has no value, or there is no minimiser.
    pub fn at(&self, point: &Value) -> Result<ProxValue, Diagnostic> {
        let mut minimiser = self.map.at(point)?;
        if !is_finite(&minimiser) {
            minimiser = value_of(&self.map.definition, &evaluator_at(&self.map.variable, point))?;
        }
        let other = [NUDGE, -NUDGE].into_iter().find_map(|nudge| self.rival(point, &minimiser, nudge).ok()?);
        Ok(ProxValue { minimiser, other })
    }

    /// At a tie the map jumps, and the value just beside the point is as good as the one at it.
    fn rival(&self, point: &Value, minimiser: &Value, nudge: f64) -> Result<Option<Value>, Diagnostic> {
        let nudged = point.map(|entry| if entry == 0.0 { nudge } else { entry * (1.0 + nudge) }).map_err(explained)?;
        let rival = self.map.at(&nudged)?;
        let distance = |a: &Value, b: &Value| a.zip(b, |a, b| a - b)?.largest();
        let (jump, moved) = (distance(&rival, minimiser), distance(&nudged, point));
        if jump.map_err(explained)? * NUDGE <= JUMP * moved.map_err(explained)? {
            return Ok(None);
        }
        let (body, u) = &self.objective;
        let cost = |at: &Value| {
            let mut evaluator = evaluator_at(&self.map.variable, point);
            evaluator.bind(u, at.clone());
            evaluator.scalar(body).map_err(explained)
        };
        let (least, other) = (cost(minimiser)?, cost(&rival)?);
        Ok((other - least <= TIE * least.abs().max(jump_squared(&rival, minimiser))).then_some(rival))
    }
}

fn jump_squared(a: &Value, b: &Value) -> f64 {
    a.zip(b, |a, b| (a - b).powi(2)).and_then(|squares| squares.largest()).unwrap_or(0.0)
}

fn read_step(formula: &Formula, text: Option<&str>, is_evaluated: bool) -> Result<Expr, Diagnostic> {
    let symbol = |name: String, value| Symbol { value, ..Symbol::new(name, Role::Parameter, Shape::SCALAR) }.into();
    let Some(text) = text else {
        // `--set t=2` is meant for the step, if the function has no use for it.
        let given = formula.scope.get("t").filter(|t| t.is_constant() && !formula.body.contains(t));
        let value = is_evaluated.then_some(Value::Scalar(1.0));
        return Ok(given.cloned().unwrap_or_else(|| symbol(free_name(formula, &["t", "s", "tau"]), value)));
    };
    let name = syntax::plain_name(text.trim());
    match formula.scope.clone().read(text, &[]) {
        Ok(step) if step.as_number().is_some_and(|number| number.value().is_infinite()) => {
            Err(Diagnostic::new("the step must be finite"))
        }
        Ok(step) => Ok(step),
        Err(_) if !name.is_empty() && name.chars().all(char::is_alphabetic) => Ok(symbol(name, None)),
        Err(error) => Err(Diagnostic { message: format!("in the step `{text}`: {error}"), span: None, ..error }),
    }
}
