//! Marks a formula for a conjugate, an envelope or a prox map.

use super::Grade;
use super::examples::definitions;
use super::instance::{Instance, Tally};
use super::settings::{Setting, open_symbols};
use crate::analysis::{self, Derived, Prox};
use crate::expr::{Constraint, Expr, Relation, Role, Shape, Value};
use crate::linalg::Dense;
use crate::model::{Formula, Inputs, Point, spelling};
use crate::syntax::{self, Diagnostic};

/// The most entries that a point may have.
const MOST_ENTRIES: usize = 400;

/// What is asked for.
#[derive(Clone, Copy, Debug)]
pub enum Task<'a> {
    Conjugate,
    Envelope,
    /// With the step as it was written, if it was.
    Prox(Option<&'a str>),
}

/// A function as it was written, and what is asked of it.
pub struct Question<'a> {
    pub text: &'a str,
    pub variable: &'a str,
    pub inputs: &'a Inputs,
    pub task: Task<'a>,
}

impl Question<'_> {
    fn derive(&self, formula: &Formula) -> Result<(Derived, Option<Expr>), Diagnostic> {
        match self.task {
            Task::Conjugate => Ok((analysis::conjugate(formula)?, None)),
            Task::Envelope => Ok((analysis::envelope(formula)?, None)),
            Task::Prox(step) => Prox::of(formula, step, false).map(|prox| (prox.map, Some(prox.step))),
        }
    }

    fn read(&self, answer: &str, point: Option<&Point>, inputs: &Inputs) -> Result<Instance, Vec<Diagnostic>> {
        let formula = Formula::read(self.text, self.variable, point, inputs)?;
        let (derived, step) = self.derive(&formula).map_err(|error| vec![Diagnostic { span: None, ..error }])?;
        let (own, mut facts) = (&derived.variable, formula.scope.facts.clone());
        let written = if syntax::parse(answer)?.len() > 1 {
            // With declarations it stands alone, and shares only the parameters' values.
            let whole = Formula::read(answer, own.name(), point, inputs)?;
            let is_like = whole.variable.shape().sizes().is_some_and(|sizes| Some(sizes) == own.shape().sizes());
            if is_like { whole.body.replace(&whole.variable, own) } else { whole.body }
        } else {
            let names: Vec<(&str, &Expr)> = [own].into_iter().chain(&step).map(|one| (one.name(), one)).collect();
            let written = formula.scope.clone().read(answer, &names).map_err(|error| vec![error])?;
            // A conjugate is a function like any other, and may be written in the function's own letter.
            if written.contains(own) { written } else { written.replace(&formula.variable, own) }
        };
        if written.contains(&formula.variable) && formula.variable != *own {
            return Err(vec![Diagnostic::new(format!("the answer must be a formula in `{own}` alone"))]);
        }
        if !written.is_scalar() && written.shape().sizes() != derived.formula.shape().sizes() {
            let error = Diagnostic::new(format!(
                "the answer must be {}, and this is {}",
                derived.formula.shape(),
                written.shape()
            ));
            return Err(vec![error.help(format!("`{own}` is {}", own.shape()))]);
        }
        written
            .terms()
            .iter()
            .filter_map(Expr::as_set)
            .flatten()
            .filter(|one| one.is_affine())
            .for_each(|one| facts.assume(one));
        let answer = spelling::read(&written, &facts, &mut Default::default());
        Ok(Instance { formula, derived, step, answer })
    }

    /// Compares `answer` with the derived formula, at several settings of whatever the question leaves open.
    ///
    /// # Errors
    /// Mistakes in `answer`, if the question itself can be read.
    pub fn mark(&self, answer: &str) -> Result<Grade, Vec<Diagnostic>> {
        let general = self.read(answer, None, self.inputs)?;
        let Instance { formula, derived, step, .. } = &general;
        let mut open = open_symbols([&formula.variable, &formula.body].into_iter().chain(step));
        let is_idle = |one: &Expr| !open.contains(one) && formula.scope.get(one.name()) == Some(one);
        let is_parameter = |one: &Expr| one.as_symbol().is_some_and(|symbol| symbol.role == Role::Parameter);
        let idle: Vec<Expr> =
            open_symbols([&general.answer]).into_iter().filter(is_idle).filter(is_parameter).collect();
        open.extend(idle);
        // An answer that does not name the step is for a step of 1.
        let names_step = |step: &Expr| general.answer.any(&mut |part| part.name() == step.name());
        let unit_step = step
            .as_ref()
            .filter(|step| matches!(self.task, Task::Prox(None)) && open.contains(step) && !names_step(step));
        let mut facts = formula.scope.facts.clone();
        step.iter().for_each(|step| facts.assume(&Constraint::new(step, Relation::Greater, 0)));
        open.retain(|one| Some(one) != unit_step);
        // A step with no value gets one under its own name, before the map is derived.
        let named = step.as_ref().filter(|step| step.as_symbol().is_some()).map(|step| Task::Prox(Some(step.name())));
        let question = Question { task: named.unwrap_or(self.task), ..*self };
        let read = |mut setting: Setting| {
            setting.parameters.extend(unit_step.map(|step| (step.clone(), Value::Scalar(1.0))));
            let (rows, cols) =
                setting.sizes_of(formula.variable.shape()).filter(|(rows, cols)| rows * cols <= MOST_ENTRIES)?;
            let point = Point { expr: Expr::zeros(&Shape::fixed(rows, cols)), value: Dense::zeros(rows, cols).into() };
            Some((question.read(answer, Some(&point), &setting.inputs(self.inputs, false)).ok()?, setting))
        };
        let settings = Setting::several(&open, &facts, &formula.scope.required, &derived.assumptions);
        let mut readings: Vec<(Instance, Setting)> = settings.into_iter().filter_map(read).collect();
        // A function that is convex for some values of its parameters is meant for those, as `|x|^p` is for `p > 1`.
        if readings.len() > 1 && readings.iter().any(|(reading, _)| reading.is_convex()) {
            readings.retain(|(reading, _)| reading.is_convex());
        }
        let mut tally = Tally::default();
        for (reading, setting) in &readings {
            if let Some(wrong) = reading.test(self.task, &mut tally) {
                return Ok(wrong.under(setting, definitions(&formula.body)));
            }
        }
        Ok(tally.grade(general.is_same(), unit_step.is_some()))
    }
}
