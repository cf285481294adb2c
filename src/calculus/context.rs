//! What rules work with and what they produce.

use crate::expr::{Constraint, Expr, Facts, Node, build};
use std::cell::RefCell;

/// A conjugate: its value on its domain, and that domain.
#[derive(Clone, Debug)]
pub struct Conjugate {
    pub finite: Expr,
    pub domain: Vec<Constraint>,
}

impl Conjugate {
    /// Takes the indicators among the terms of `whole` as the domain.
    pub fn of(whole: &Expr) -> Self {
        let (sets, finite) = whole.partition(|term| matches!(term.narrowed().node(), Node::Indicator(_)));
        Self { finite, domain: sets.as_set().unwrap_or_default().to_vec() }
    }

    /// As one expression.
    pub fn whole(&self) -> Expr {
        &self.finite + build::indicator(self.domain.clone())
    }

    pub fn map(&self, mut change: impl FnMut(&Expr) -> Expr) -> Self {
        Self { finite: change(&self.finite), domain: self.domain.iter().map(|one| one.map(&mut change)).collect() }
    }
}

/// One line of a derivation.
#[derive(Clone, Debug)]
pub struct Step {
    /// The rule's name, such as "scaling".
    pub rule: &'static str,
    /// What the rule says, or what was done, in words. Formulas in it are between backticks.
    pub reason: String,
    /// The formulas that it relates, each after its name: `("f(x)", ...)`, `("f*(y)", ...)`.
    pub formulas: Vec<(String, Expr)>,
}

/// A derivation in progress: what is known, and the steps so far.
pub struct Calculus<'a> {
    pub facts: &'a Facts,
    steps: RefCell<Vec<Step>>,
}

impl<'a> Calculus<'a> {
    pub fn new(facts: &'a Facts) -> Self {
        Self { facts, steps: RefCell::default() }
    }

    pub fn step<const N: usize>(&self, rule: &'static str, reason: impl Into<String>, formulas: [(&str, &Expr); N]) {
        let formulas = formulas.map(|(name, formula)| (name.to_owned(), formula.clone())).to_vec();
        self.steps.borrow_mut().push(Step { rule, reason: reason.into(), formulas });
    }

    /// Runs `attempt`, and forgets its steps and assumptions if it comes to nothing.
    pub fn attempt<T>(&self, attempt: impl FnOnce() -> Option<T>) -> Option<T> {
        let before = self.steps.borrow().len();
        self.facts.attempt(attempt).or_else(|| {
            self.steps.borrow_mut().truncate(before);
            None
        })
    }

    pub fn into_steps(self) -> Vec<Step> {
        self.steps.into_inner()
    }
}
