//! The blocks of a split, put back together into the terms and constraints that the user wrote.

use super::slopes::Smoothness;
use crate::duality::{Block, Origin, Split, Usage};
use crate::expr::{EvalError, Expr, Substitution, affine, build};
use crate::model::Problem;
use crate::solve::Lowered;
use crate::solve::structured::on_variables;
use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::ops::Range;

/// A term of the objective, or a constraint.
pub struct Term {
    /// A constraint is its indicator.
    pub formula: Expr,
    /// Its blocks in the program, with an inner function before the one around it.
    pub blocks: Vec<usize>,
    /// The columns of the variables that stand for its inner functions and inner problems.
    pub inner: Vec<Range<usize>>,
    pub is_set: bool,
    /// Whether its value takes no inner problem to find.
    pub is_explicit: bool,
    /// Whether it is one function of a run of the variables, with no matrix in between.
    pub is_direct: bool,
    pub smoothness: Smoothness,
}

impl fmt::Display for Term {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.formula.as_set() {
            Some([constraint]) => write!(out, "the constraint `{}`", constraint.balanced()),
            _ if !self.is_explicit => write!(out, "the inner problem in `{}`", self.formula),
            _ => write!(out, "`{}`", self.formula),
        }
    }
}

/// The variables of `block` that are not the problem's own.
fn inner_variables(block: &Block, own: &[Expr]) -> Vec<Expr> {
    let height = if let Usage::Epigraph(height) = &block.usage { Some(height) } else { None };
    let parts = [&block.arg].into_iter().chain(&block.scale).chain(height);
    parts.flat_map(Expr::variables).filter(|variable| !own.contains(variable)).collect()
}

/// The places of the blocks, in groups that inner variables tie together.
fn groups(split: &Split, own: &[Expr]) -> Vec<Vec<usize>> {
    let (mut groups, mut owners) = (BTreeMap::<usize, Vec<usize>>::new(), HashMap::new());
    for (place, block) in split.blocks.iter().enumerate() {
        let tied = inner_variables(block, own).into_iter().filter_map(|variable| groups.remove(owners.get(&variable)?));
        let mut group: Vec<usize> = tied.flatten().chain([place]).collect();
        group.sort_unstable();
        let variables = group.iter().flat_map(|&member| inner_variables(&split.blocks[member], own));
        owners.extend(variables.map(|variable| (variable, place)));
        groups.insert(place, group);
    }
    groups.into_values().collect()
}

fn term(group: &[usize], problem: &Problem, split: &Split, lowered: &Lowered) -> Result<Term, EvalError> {
    let (mut heights, mut parts, mut inner) = (Substitution::default(), Vec::new(), Vec::new());
    let (mut has_set, mut has_value) = (false, false);
    for block in group.iter().map(|&place| &split.blocks[place]) {
        for variable in inner_variables(block, &problem.variables) {
            inner.extend((!inner.contains(&variable)).then_some(variable));
        }
        match (&block.usage, block.origin) {
            (Usage::Epigraph(height), _) => heights.insert(height.clone(), heights.apply(&block.value())),
            (Usage::Weighted(weight), Origin::Function) => parts.push(build::total(&(weight * block.value()))),
            (_, Origin::Set) => parts.push(block.value()),
            (_, Origin::Constraint(at)) => {
                parts.push(build::indicator(vec![problem.constraints[at].constraint.clone()]))
            }
        }
        has_set |= block.origin != Origin::Function;
        has_value |= block.origin == Origin::Function && matches!(block.usage, Usage::Weighted(_));
    }
    for variable in inner.iter().filter(|variable| split.cost.contains(variable)) {
        parts.push(build::dot(&affine::coefficient(&split.cost, &1.into(), variable), variable));
        has_value = true;
    }
    let blocks: Vec<usize> = group.iter().flat_map(|&place| lowered.places[place].clone()).collect();
    let numeric = || blocks.iter().map(|&place| &lowered.program.blocks[place]);
    let is_set = has_set && !has_value;
    let is_explicit = is_set || !has_set && inner.iter().all(|variable| heights.get(variable).is_some());
    let roughest = numeric().map(Smoothness::of).max().filter(|_| is_explicit && !is_set);
    Ok(Term {
        formula: heights.apply(&build::add(parts)),
        is_direct: inner.is_empty() && numeric().all(|block| on_variables(block).is_some()),
        inner: inner.iter().map(|variable| lowered.columns.range(variable)).collect::<Result<_, _>>()?,
        smoothness: roughest.unwrap_or(Smoothness::Kinked),
        blocks,
        is_set,
        is_explicit,
    })
}

/// The affine part of the objective, and the terms.
pub fn read(problem: &Problem, split: &Split, lowered: &Lowered) -> Result<(Expr, Vec<Term>), EvalError> {
    let mut inner = Substitution::default();
    for variable in split.variables.iter().filter(|variable| !problem.variables.contains(variable)) {
        inner.insert(variable.clone(), Expr::zeros(variable.shape()));
    }
    let terms = groups(split, &problem.variables).into_iter().map(|group| term(&group, problem, split, lowered));
    Ok((inner.apply(&split.cost), terms.collect::<Result<_, _>>()?))
}
