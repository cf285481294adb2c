//! A function of a vector as a function of disjoint pieces of it.

use crate::expr::{Dim, Evaluator, Expr, Linear, Node, Shape, Substitution, build};
use std::collections::HashMap;

/// Consecutive entries of the vector.
pub struct Piece {
    start: Expr,
    shape: Shape,
    /// Stands for the piece; none for entries that the function does not use.
    pub variable: Option<Expr>,
}

impl Piece {
    /// These entries of `whole`.
    pub fn of(&self, whole: &Expr) -> Expr {
        build::slice(whole, &self.start, &0.into(), &self.shape)
    }
}

/// Terms, and the pieces that only they use.
pub struct Component {
    pub function: Expr,
    pub variables: Vec<Expr>,
}

/// The pieces in order, which cover `x`, and `f` as a sum of functions that share none.
pub fn split(f: &Expr, x: &Expr) -> Option<(Vec<Piece>, Vec<Component>)> {
    let mut slices: HashMap<Expr, Expr> = HashMap::new();
    let mut count = 0;
    f.any(&mut |part| {
        if let Node::Linear(Linear::Slice { row, .. }, operand) = part.node()
            && operand == x
        {
            count += usize::from(slices.insert(row.clone(), part.clone()).is_none_or(|known| known != *part));
        }
        false
    });
    (x.shape().is_column() && count > 0 && count == slices.len()).then_some(())?;
    let number = |start: &Expr| Evaluator::new().scalar(start).ok();
    let mut starts: Vec<(f64, Expr)> =
        slices.keys().map(|start| (number(start).unwrap_or(f64::INFINITY), start.clone())).collect();
    starts.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut pieces, mut end, mut replacements) = (Vec::new(), Expr::from(0), Substitution::default());
    for next in starts.into_iter().map(|(_, start)| start).chain([x.shape().rows.expr()]) {
        let skipped = &next - &end;
        if number(&skipped).is_none_or(|skipped| skipped != 0.0) {
            // With no numbers, only the entries after a fixed last piece are known to be unused.
            number(&skipped)
                .map_or(!slices.contains_key(&next) && number(&end).is_some(), |skipped| skipped > 0.0)
                .then_some(())?;
            pieces.push(Piece { start: end.clone(), shape: Shape::vector(Dim::of(skipped)), variable: None });
        }
        if let Some(slice) = slices.get(&next) {
            let variable = Expr::variable(slice.to_string(), slice.shape().clone());
            replacements.insert(slice.clone(), variable.clone());
            end = &next + slice.shape().rows.expr();
            pieces.push(Piece { start: next, shape: slice.shape().clone(), variable: Some(variable) });
        }
    }
    let f = Some(replacements.apply(f)).filter(|f| !f.contains(x))?;
    let apart = |term: Expr| {
        term.as_set().map_or_else(
            || vec![term.clone()],
            |set| set.iter().map(|one| build::indicator(vec![one.clone()])).collect(),
        )
    };
    Some((pieces, components(f.terms().into_iter().flat_map(apart))))
}

/// The terms, in groups that share no variable.
pub fn components(terms: impl Iterator<Item = Expr>) -> Vec<Component> {
    let mut groups: Vec<(Vec<Expr>, Vec<Expr>)> = Vec::new();
    let mut home: HashMap<Expr, usize> = HashMap::new();
    for term in terms {
        let variables = term.variables();
        let place = variables.iter().filter_map(|variable| home.get(variable).copied()).min().unwrap_or(groups.len());
        groups.resize(groups.len().max(place + 1), Default::default());
        for variable in variables {
            let (terms, moved) = match home.get(&variable) {
                Some(&other) if other == place => continue,
                Some(&other) => std::mem::take(&mut groups[other]),
                None => (Vec::new(), vec![variable]),
            };
            home.extend(moved.iter().map(|variable| (variable.clone(), place)));
            groups[place].0.extend(terms);
            groups[place].1.extend(moved);
        }
        groups[place].0.push(term);
    }
    let groups = groups.into_iter().filter(|(terms, _)| !terms.is_empty());
    groups.map(|(terms, variables)| Component { function: build::add(terms), variables }).collect()
}
