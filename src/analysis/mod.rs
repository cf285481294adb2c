//! One function, studied alone: its value, its conjugate and its prox map, as formulas and at a point.

mod conjugate;
mod prox;
mod slope;
mod smoothness;

pub use conjugate::{conjugate, dual_variable, envelope};
pub use prox::{Prox, ProxValue};
pub use slope::Slopes;
pub use smoothness::strongly_convex;

use crate::calculus::{Calculus, Step};
use crate::expr::{Assumption, EvalError, Evaluator, Expr, Facts, Interval, Node, Role, Value, declaration, entrywise};
use crate::model::{Formula, has_word};
use crate::solve;
use crate::syntax::Diagnostic;

/// A formula that was derived, with how and on what assumptions.
#[derive(Clone, Debug)]
pub struct Derived {
    /// The variable that it is written in.
    pub variable: Expr,
    pub formula: Expr,
    /// The supremum or argmin that defines it.
    pub definition: Expr,
    pub steps: Vec<Step>,
    pub assumptions: Vec<Assumption>,
}

impl Derived {
    fn by(facts: Facts, variable: &Expr, definition: Expr, rule: impl FnOnce(&Calculus<'_>) -> Expr) -> Self {
        let calculus = Calculus::new(&facts);
        let formula = entrywise::inlined(&rule(&calculus));
        let steps = calculus.into_steps();
        Derived { variable: variable.clone(), formula, definition, steps, assumptions: facts.assumptions() }
    }

    /// The value at `point`, from the definition where floating point cannot carry the formula.
    ///
    /// # Errors
    /// If a parameter has no value, or an inner problem cannot be solved.
    pub fn at(&self, point: &Value) -> Result<Value, Diagnostic> {
        let evaluator = evaluator_at(&self.variable, point);
        let value = evaluator.value(&self.formula).map_err(explained)?;
        let is_lost = has_nan(&value) || (!is_finite(&value) && overflows(&self.formula, &evaluator));
        if is_lost { value_of(&self.definition, &evaluator) } else { Ok(value) }
    }

    /// Whether the formula alone leaves out something of its variable's size or symmetry.
    pub fn needs_declaration(&self, of: &Formula) -> bool {
        let names_a_size =
            sizes_of(&self.variable).iter().any(|size| self.formula.contains(size) || self.is_written(size));
        of.is_declared || (!self.variable.is_scalar() && (self.variable.shape().is_matrix() || names_a_size))
    }

    /// The formula after the statements that it needs, as text that reads back.
    pub fn text(&self, of: &Formula) -> String {
        let variable = self.needs_declaration(of).then(|| format!("var {}", declaration(&self.variable)));
        let body: Vec<String> = variable.into_iter().chain([self.formula.to_string()]).collect();
        // The variable brings in its own sizes, which a point can then bind.
        let sizes: Vec<String> = sizes_of(&self.variable).iter().map(|size| format!("param {size} ")).collect();
        let mut statements = of.scope.preamble.lines(&body.join("; "), None);
        statements.retain(|line| !sizes.iter().any(|size| line.starts_with(size)));
        // A parameter whose shape came from its use must be declared if the text speaks of its sizes.
        self.formula.any(&mut |part| {
            let is_shaped =
                part.as_symbol().is_some_and(|symbol| symbol.role == Role::Parameter && symbol.value.is_none());
            let is_needed = || sizes_of(part).iter().any(|size| self.is_written(size));
            if is_shaped && !statements.iter().any(|line| has_word(line, part.name())) && is_needed() {
                statements.push(format!("param {}", declaration(part)));
            }
            false
        });
        statements.extend(body);
        statements.join("; ")
    }

    /// Whether `size` shows in the text, as it does in `ones(n)` and `over u[n]`.
    fn is_written(&self, size: &Expr) -> bool {
        has_word(&self.formula.to_string(), size.name())
    }
}

/// The names that are sizes of `array`.
fn sizes_of(array: &Expr) -> Vec<Expr> {
    let is_size = |size: &Expr| size.as_symbol().is_some_and(|symbol| symbol.role == Role::Size);
    [array.shape().rows.expr(), array.shape().cols.expr()].into_iter().filter(is_size).collect()
}

/// An evaluator that solves inner problems, with `variable` at `point`.
pub fn evaluator_at(variable: &Expr, point: &Value) -> Evaluator<'static> {
    let mut evaluator = solve::evaluator();
    evaluator.bind(variable, point.clone());
    evaluator
}

/// The value of `formula` at `point`.
///
/// # Errors
/// If a parameter has no value, or the result is not a number.
pub fn value(formula: &Formula, point: &Value) -> Result<Value, Diagnostic> {
    value_of(&formula.body, &evaluator_at(&formula.variable, point))
}

fn value_of(expr: &Expr, evaluator: &Evaluator<'_>) -> Result<Value, Diagnostic> {
    match evaluator.value(expr).map_err(explained)? {
        value if has_nan(&value) => Err(Diagnostic::new("this has no value at the point")
            .help("it comes to something like `inf - inf`, which is not a number")),
        value => Ok(value),
    }
}

fn explained(error: EvalError) -> Diagnostic {
    match &error {
        EvalError::NoValue(name) => {
            Diagnostic::new(error.to_string()).help(format!("give it one with `--set {name}=...`"))
        }
        _ => Diagnostic::new(error.to_string()),
    }
}

fn has_nan(value: &Value) -> bool {
    value.fold(false, |any, entry| any || entry.is_nan()) == Ok(true)
}

fn is_finite(value: &Value) -> bool {
    value.fold(true, |all, entry| all && entry.is_finite()) == Ok(true)
}

/// Whether a function that is finite everywhere came to infinity at a finite argument.
pub(crate) fn overflows(expr: &Expr, evaluator: &Evaluator<'_>) -> bool {
    let finite = |part: &Expr| evaluator.narrow(part).map(|value| is_finite(&value));
    expr.any(&mut |part| match part.node() {
        Node::Call(atom, args) if atom.is_entrywise() && atom.domain == Interval::ALL && args.len() == 1 => {
            finite(&args[0]) == Ok(true) && finite(part) == Ok(false)
        }
        _ => false,
    })
}

/// The first of `preferred` that `formula` does not use, or else the first with a number after it.
fn free_name(formula: &Formula, preferred: &[&str]) -> String {
    let numbered = (1..).map(|number| format!("{}{number}", preferred[0]));
    let mut names = preferred.iter().map(ToString::to_string).chain(numbered);
    names.find(|name| !formula.scope.is_taken(name)).unwrap_or_default()
}

fn require_scalar(formula: &Formula) -> Result<(), Diagnostic> {
    if formula.body.is_scalar() {
        return Ok(());
    }
    Err(Diagnostic::new(format!("the function's value must be a scalar, and this is {}", formula.body.shape()))
        .help("add up its entries with `sum(...)`"))
}
