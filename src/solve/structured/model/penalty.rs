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

/// One block of curves.
#[derive(Debug)]
struct Term<'a> {
    block: usize,
    part: &'a Part,
    curves: Table,
}

/// One block of groups, whose rows are `scale` times these variables.
#[derive(Debug)]
struct Selection {
    block: usize,
    variables: Vec<usize>,
    scale: f64,
}

impl Selection {
    fn of(index: usize, block: &Block) -> Option<Self> {
        (block.map.entries() == block.map.rows && block.offset.iter().all(|offset| *offset == 0.0)).then_some(())?;
        let (mut variables, mut scales) = (vec![None; block.map.rows], Vec::new());
        for part in &block.map.parts {
            part.for_each_entry(|row, column, value| {
                variables[row] = Some(column);
                scales.push(value);
            });
        }
        let Weights::Same(scale) = Weights::of(&scales) else { return None };
        let variables: Vec<usize> = variables.into_iter().collect::<Option<_>>()?;
        let mut sorted = variables.clone();
        sorted.sort_unstable();
        (scale.is_normal() && sorted.is_sorted_by(|a, b| a < b)).then_some(Self { block: index, variables, scale })
    }

    /// The group in these rows, if its variables are evenly spaced.
    fn group(&self, rows: impl Iterator<Item = usize>, weight: f64) -> Option<Group> {
        let members: Vec<usize> = rows.map(|row| self.variables[row]).collect();
        let (first, size) = (*members.first()?, members.len());
        let stride = members.get(1).map_or(Some(1), |second| second.checked_sub(first))?;
        let group = Group { weight: weight * self.scale.abs(), first, stride, size };
        group.members().eq(members).then_some(group)
    }
}

/// The sum of the terms. Groups do not overlap, and within one the curves bend alike and kink only at zero,
/// so that the prox of the sum is one prox after the other.
#[derive(Debug)]
pub struct Penalty<'a> {
    pub curves: Table,
    pub groups: Vec<Group>,
    pub grouped: Vec<bool>,
    terms: Vec<Term<'a>>,
    selections: Vec<Selection>,
}

impl<'a> Penalty<'a> {
    pub fn zero(variables: usize) -> Self {
        Self {
            curves: Table::zero(variables),
            groups: Vec::new(),
            grouped: vec![false; variables],
            terms: Vec::new(),
            selections: Vec::new(),
        }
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
        self.terms.push(Term { block: index, part, curves });
        Some(true)
    }

    /// Takes in `block` if it is a sum of norms of groups of variables. Every curve must be in already.
    pub fn take_groups(&mut self, index: usize, block: &'a Block) -> bool {
        let function = &block.function;
        let Some(selection) = is_norm2(function).then(|| Selection::of(index, block)).flatten() else { return false };
        let composes = |group: &Group| {
            let curvature = self.curves.at(group.first).0[0].curvature;
            group.members().all(|member| !self.grouped[member] && kinks_only_at_zero(self.curves.at(member), curvature))
        };
        let group = |group| selection.group(function.places(group), function.weights.at(group)).filter(composes);
        let Some(groups) = (0..function.groups).map(group).collect::<Option<Vec<_>>>() else { return false };
        self.groups.extend(groups);
        selection.variables.iter().for_each(|&variable| self.grouped[variable] = true);
        self.selections.push(selection);
        true
    }

    /// The part of `pull` on a member of a group that its curve cannot balance at zero.
    pub fn excess(&self, member: usize, pull: f64) -> f64 {
        pull - clamp(pull, self.curves.at(member).slopes(0.0))
    }

    /// Moves `x` into the domain.
    pub fn project(&self, x: &mut [f64]) {
        for (run, curve) in self.curves.runs() {
            let domain = curve.domain();
            x[run].iter_mut().for_each(|x| *x = clamp(*x, domain));
        }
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
        for Selection { block, variables, scale } in &self.selections {
            duals[*block] = variables.iter().map(|&variable| of_groups[variable] / scale).collect();
        }
        let alone = self.terms.len() < 2;
        // Where the sum has the subgradient `pull`, each term offers an interval of subgradients.
        let touching = self.curves.iter().zip(&pull).map(|(curve, &pull)| curve.point_with(pull));
        let touching: Vec<f64> = if alone { Vec::new() } else { touching.collect() };
        for Term { block, part, curves } in &self.terms {
            let (pull, size) = (&mut pull[part.column..], part.operator.shape().0);
            duals[*block] = if alone {
                let mut own = pull[..size].to_vec();
                for (run, curve) in curves.runs() {
                    let slopes = curve.all_slopes();
                    own[run].iter_mut().for_each(|own| *own = clamp(*own, slopes));
                }
                own
            } else {
                let least = curves.iter().zip(&touching[part.column..]).map(|(curve, &x)| clamp(0.0, curve.slopes(x)));
                least.zip(pull).map(|(least, pull)| (least, *pull -= least).0).collect()
            };
        }
        for Term { block, part, curves } in &self.terms {
            for (index, dual) in duals[*block].iter_mut().enumerate().filter(|_| !alone) {
                let variable = part.column + index;
                let taken = clamp(*dual + pull[variable], curves.at(index).slopes(touching[variable]));
                pull[variable] -= taken - std::mem::replace(dual, taken);
            }
            if part.scale != Weights::ONE {
                duals[*block].iter_mut().enumerate().for_each(|(index, dual)| *dual /= part.scale.at(index));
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
