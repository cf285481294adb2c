//! The prox map of the terms that a method does not differentiate.

use super::symbols;
use crate::expr::{Constraint, Evaluator, Expr, Value, build};
use crate::model::Problem;
use crate::solve::evaluator;
use crate::solve::methods::study::{Space, Study, Term};
use crate::solve::methods::{Obstacle, Trouble};
use std::cell::RefCell;

/// A derived formula for each variable.
pub struct Formulas<'a> {
    problem: &'a Problem,
    terms: Vec<Expr>,
    pub maps: Vec<(Expr, Expr)>,
    pub step: Expr,
    /// What the formulas assume of the step.
    conditions: Vec<Constraint>,
    evaluator: RefCell<Evaluator<'static>>,
}

impl<'a> Formulas<'a> {
    /// The prox of the sum of `terms`, if each holds one variable.
    pub fn derive(problem: &'a Problem, terms: &[Expr]) -> Option<Self> {
        let are_apart = terms.iter().all(|term| term.variables().len() == 1);
        are_apart.then(|| Self::with_step(problem, terms, symbols::scalar(problem, "a")))
    }

    fn with_step(problem: &'a Problem, terms: &[Expr], step: Expr) -> Self {
        let (mut maps, mut conditions) = (Vec::new(), Vec::new());
        for variable in &problem.variables {
            let own = build::add(terms.iter().filter(|term| term.contains(variable)).cloned());
            let (map, assumed) = symbols::prox_assuming(problem, &own, variable, &step);
            maps.push((variable.clone(), map));
            conditions.extend(assumed);
        }
        Formulas { problem, terms: terms.to_vec(), maps, step, conditions, evaluator: evaluator().into() }
    }

    pub fn is_closed_form(&self) -> bool {
        self.maps.iter().all(|(_, map)| map.is_closed_form())
    }

    /// `None` where floating point cannot carry the formulas.
    pub fn at(&self, space: &Space, entries: &[f64], step: f64) -> Option<Vec<f64>> {
        let mut evaluator = self.evaluator.borrow_mut();
        evaluator.bind(&self.step, Value::Scalar(step));
        if evaluator.admits_all(&self.conditions) != Ok(true) {
            let exact = Self::with_step(self.problem, &self.terms, Expr::data("a", Value::Scalar(step)));
            return Formulas { conditions: Vec::new(), ..exact }.at(space, entries, step);
        }
        space.values(entries).into_iter().for_each(|(variable, value)| evaluator.bind(&variable, value));
        let value = |(variable, map): &(Expr, Expr)| Some((variable.clone(), evaluator.value(map).ok()?));
        let moved = space.entries(&self.maps.iter().map(value).collect::<Option<Vec<_>>>()?).ok()?;
        moved.iter().all(|entry| entry.is_finite()).then_some(moved)
    }
}

pub struct Resolvent<'a> {
    study: &'a Study<'a>,
    pub terms: Vec<&'a Term>,
    /// Without them, each prox is a problem that an engine solves.
    pub formulas: Option<Formulas<'a>>,
}

impl<'a> Resolvent<'a> {
    /// Takes any sets, any functions of the variables themselves, and whatever else has a prox in closed form.
    pub fn new(study: &'a Study<'a>, terms: Vec<&'a Term>) -> Result<Self, Obstacle> {
        let derive = |terms: &[&Term]| {
            terms.iter().all(|term| term.is_explicit).then_some(())?;
            let formulas: Vec<Expr> = terms.iter().map(|term| term.formula.clone()).collect();
            Formulas::derive(study.problem, &formulas).filter(Formulas::is_closed_form)
        };
        let formulas = derive(&terms);
        let is_hard = |term: &&&Term| !term.is_set && !term.is_direct && derive(&[term]).is_none();
        match formulas.is_none().then(|| terms.iter().find(is_hard)).flatten() {
            Some(term) => Err(Obstacle(format!("{term} is not smooth, and has no prox in closed form"))),
            None => Ok(Resolvent { study, terms, formulas }),
        }
    }

    /// `argmin_u step*g(u) + ||u - x||^2/2`
    pub fn prox(&self, x: &[f64], step: f64) -> Result<Vec<f64>, Trouble> {
        // An iterate that has overflowed is for the caller to notice.
        if self.terms.is_empty() || x.iter().any(|entry| !entry.is_finite()) {
            return Ok(x.to_vec());
        }
        let derived = self.formulas.as_ref().and_then(|formulas| formulas.at(&self.study.space, x, step));
        derived.map_or_else(|| self.solve(x, step, &mut self.study.point(x).y), Ok)
    }

    /// The prox by an engine, which also puts the terms' subgradients there into `y`.
    pub fn solve(&self, x: &[f64], step: f64, y: &mut [Vec<f64>]) -> Result<Vec<f64>, Trouble> {
        let cost = vec![0.0; self.study.program.cost.len()];
        self.study.minimise_terms(&self.terms, cost, Some(self.study.tether(x, step)), y)
    }

    /// About how many passes over the data one prox costs.
    pub fn passes(&self) -> usize {
        if self.formulas.is_some() { 1 } else { 1000 }
    }
}
