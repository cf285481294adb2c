//! The terms that sit directly on the variables: piecewise quadratics of single entries, and norms of groups.

use super::spans::{Spans, Table, clamp};
use super::{is_norm2, on_variables};
use crate::linalg::{Part, Weights};
use crate::prox::{Base, Curve};
use crate::solve::Block;

/// `weight*||x[members]||`
#[derive(Debug)]
pub struct Group {
    pub weight: f64,
    first: usize,
    stride: usize,
    size: usize,
}

impl Group {
    pub fn members(&self) -> impl Iterator<Item = usize> + Clone + use<> {
        (self.first..).step_by(self.stride).take(self.size)
    }

    pub fn norm(&self, entry: impl Fn(usize) -> f64) -> f64 {
        self.members().map(|member| entry(member).powi(2)).sum::<f64>().sqrt()
    }
}

/// One block: its curves, or `None` if it is made of groups.
#[derive(Debug)]
struct Term<'a> {
    block: usize,
    part: &'a Part,
    curves: Option<Table>,
}

/// The sum of the terms. Groups do not overlap, and within one the curves bend alike and kink only at zero,
/// so that the prox of the sum is one prox after the other.
#[derive(Debug)]
pub struct Penalty<'a> {
    pub curves: Table,
    pub groups: Vec<Group>,
    pub grouped: Vec<bool>,
    terms: Vec<Term<'a>>,
}

impl<'a> Penalty<'a> {
    pub fn zero(variables: usize) -> Self {
        Self { curves: Table::zero(variables), groups: Vec::new(), grouped: vec![false; variables], terms: Vec::new() }
    }

    /// Takes in `block` if it is a piecewise quadratic of the variables. `None` if that leaves an empty domain.
    pub fn take_curve(&mut self, index: usize, block: &'a Block) -> Option<bool> {
        let function = &block.function;
        let (Some(part), Base::Curve(Curve::Quadratic(curve))) = (on_variables(block), &function.base) else {
            return Some(false);
        };
        let (mut curves, weights) = (Table::default(), super::entry_weights(function));
        curves.extend(
            curve,
            block.offset.iter().enumerate().map(|(i, &offset)| [weights.at(i), part.scale.at(i), offset]),
        );
        self.curves.add(part.column, &curves)?;
        self.terms.push(Term { block: index, part, curves: Some(curves) });
        Some(true)
    }

    /// Takes in `block` if it is a sum of norms of groups of variables. Every curve must be in already.
    pub fn take_groups(&mut self, index: usize, block: &'a Block) -> bool {
        let function = &block.function;
        let Some(part @ Part { scale: Weights::Same(scale), .. }) = on_variables(block) else { return false };
        if !is_norm2(function) || block.offset.iter().any(|offset| *offset != 0.0) {
            return false;
        }
        let groups = (0..function.groups).map(|group| Group {
            weight: function.weights.at(group) * scale.abs(),
            first: part.column + group,
            stride: function.groups,
            size: function.width,
        });
        let composes = |group: Group| {
            let curvature = self.curves.at(group.first).0[0].curvature;
            group.members().all(|member| !self.grouped[member] && kinks_only_at_zero(self.curves.at(member), curvature))
        };
        if !groups.clone().all(composes) {
            return false;
        }
        self.groups.extend(groups);
        self.grouped[part.column..][..block.map.rows].fill(true);
        self.terms.push(Term { block: index, part, curves: None });
        true
    }

    /// The part of `pull` on a member of a group that its curve cannot balance at zero.
    pub fn excess(&self, member: usize, pull: f64) -> f64 {
        pull - clamp(pull, self.curves.at(member).slopes(0.0))
    }

    /// Moves `x` into the domain.
    pub fn project(&self, x: &mut [f64]) {
        x.iter_mut().zip(self.curves.iter()).for_each(|(x, curve)| *x = clamp(*x, curve.domain()));
    }

    /// Splits `pull` among the blocks so that their conjugates sum to the least. What none can take is dropped.
    pub fn share(&self, mut pull: Vec<f64>, duals: &mut [Vec<f64>]) {
        let mut of_groups = vec![0.0; if self.groups.is_empty() { 0 } else { pull.len() }];
        for group in &self.groups {
            let norm = group.norm(|member| self.excess(member, pull[member]));
            let fraction = if norm > group.weight { group.weight / norm } else { 1.0 };
            for member in group.members() {
                of_groups[member] = fraction * self.excess(member, pull[member]);
                pull[member] -= of_groups[member];
            }
        }
        let alone = self.terms.iter().filter(|term| term.curves.is_some()).count() < 2;
        // Where the sum has the subgradient `pull`, each term offers an interval of subgradients.
        let touching = self.curves.iter().zip(&pull).map(|(curve, &pull)| curve.point_with(pull));
        let touching: Vec<f64> = if alone { Vec::new() } else { touching.collect() };
        for term in &self.terms {
            let (first, size) = (term.part.column, term.part.operator.shape().0);
            duals[term.block] = match &term.curves {
                None => of_groups[first..][..size].to_vec(),
                Some(curves) if alone => {
                    curves.iter().zip(&pull[first..]).map(|(curve, &pull)| clamp(pull, curve.all_slopes())).collect()
                }
                Some(curves) => {
                    let least = curves.iter().zip(&touching[first..]).map(|(curve, &x)| clamp(0.0, curve.slopes(x)));
                    least.zip(&mut pull[first..]).map(|(least, pull)| (least, *pull -= least).0).collect()
                }
            };
        }
        for term in &self.terms {
            for (index, dual) in duals[term.block].iter_mut().enumerate() {
                if let (Some(curves), false) = (&term.curves, alone) {
                    let variable = term.part.column + index;
                    let taken = clamp(*dual + pull[variable], curves.at(index).slopes(touching[variable]));
                    pull[variable] -= taken - std::mem::replace(dual, taken);
                }
                *dual /= term.part.scale.at(index);
            }
        }
    }
}

fn kinks_only_at_zero(curve: Spans<'_>, curvature: f64) -> bool {
    let (lower, upper) = curve.slopes(0.0);
    let plain_end = |end: f64| end == 0.0 || end.is_infinite();
    let plain_spans =
        curve.0.iter().all(|span| span.curvature == curvature && plain_end(span.from) && plain_end(span.to));
    plain_spans && lower <= 0.0 && 0.0 <= upper
}
