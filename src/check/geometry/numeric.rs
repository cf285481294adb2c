//! Models as programs for the engines.

use super::{Kind, Model, Set};
use crate::check::exact::{Affine, float};
use crate::linalg::{Map, Operator, Part, Sparse, Weights};
use crate::prox::vector::{Eigen, Norm2};
use crate::prox::{Base, Curve, Form, Function};
use crate::solve::general::Conditions;
use crate::solve::{Block, Ending, Options, Program, search};
use std::sync::Arc;
use std::time::Duration;

/// The error in the optimality conditions that is aimed for, and the most with which a value counts.
const ACCURACY: (f64, f64) = (1e-9, 1e-7);
/// How long one of the many side problems may take.
const PATIENCE: Duration = Duration::from_secs(3);

pub enum Numeric {
    Point { x: Vec<f64>, value: f64, is_accurate: bool },
    Infeasible,
    Unbounded,
    Failed,
}

/// Solves a program that has no printed dual.
pub fn solve(program: &Program, options: &Options) -> Numeric {
    let time_limit = Some(options.time_limit.unwrap_or(PATIENCE));
    let limits = Options { tolerance: ACCURACY.0, time_limit, ..options.clone() }.limits();
    let mut judge = Conditions::new(program, ACCURACY.0);
    match (search(program, None, &limits, &mut judge).ending, judge.best) {
        (Ending::Infeasible { .. }, _) => Numeric::Infeasible,
        (Ending::Unbounded { .. }, _) => Numeric::Unbounded,
        (_, Some((point, value))) => Numeric::Point { x: point.x, value, is_accurate: judge.error <= ACCURACY.1 },
        (_, None) => Numeric::Failed,
    }
}

/// The point that best trades the objective against its first entries' distance from `centre`. It is feasible.
pub fn nearest_point(program: &Program, centre: &[f64], options: &Options) -> Option<Vec<f64>> {
    let part = Part { row: 0, column: 0, operator: Operator::Identity(centre.len()), scale: Weights::ONE };
    let mut program = program.clone();
    program.blocks.push(Block {
        function: entrywise(Curve::square(1.0), centre.len()),
        map: Map { rows: centre.len(), parts: vec![part] },
        offset: centre.iter().map(|entry| -entry).collect(),
    });
    if let Numeric::Point { x, is_accurate: true, .. } = solve(&program, options) { Some(x) } else { None }
}

fn entrywise(curve: Curve, count: usize) -> Function {
    Function { base: Base::Curve(curve), form: Form::Plain, groups: count, width: 1, weights: Weights::ONE }
}

impl Set {
    /// The function of the stretched `z`, then of any scale, and then of any height.
    pub(super) fn function(&self) -> Function {
        let form = if self.scale == Affine::number(1) { Form::Epigraph } else { Form::PerspectiveEpigraph };
        let (base, form) = match &self.kind {
            Kind::Squares(_) => (Base::Curve(Curve::square(1.0)), form),
            Kind::Norm => (Base::Vector(Arc::new(Norm2)), Form::Epigraph),
            Kind::Curve(curve) => (Base::Curve(curve.clone()), form),
            Kind::Semidefinite(order) => {
                let inner = Base::Curve(Curve::interval(0.0, f64::INFINITY));
                (Base::Vector(Arc::new(Eigen { order: *order, inner })), Form::Plain)
            }
            Kind::Whole(base) => (base.clone(), form),
        };
        Function { base, form, groups: 1, width: self.z.len(), weights: Weights::ONE }
    }

    /// With the weights of squares taken into their roots.
    pub(super) fn stretched(&self, mut z: Vec<f64>) -> Vec<f64> {
        if let Kind::Squares(weights) = &self.kind {
            z.iter_mut().zip(weights).for_each(|(z, weight)| *z *= float(weight).sqrt());
        }
        z
    }
}

impl Model {
    fn block(&self, function: Function, forms: &[(&Affine, f64)]) -> Block {
        let entries = forms.iter().zip(0..).flat_map(|((form, scale), row)| {
            form.terms.iter().map(move |(index, weight)| (row, *index as u32, scale * float(weight)))
        });
        let operator = Operator::of(Sparse::from_triplets(forms.len(), self.unknowns, entries.collect()));
        let map = Map { rows: forms.len(), parts: vec![Part { row: 0, column: 0, operator, scale: Weights::ONE }] };
        Block { function, map, offset: forms.iter().map(|(form, scale)| scale * float(&form.constant)).collect() }
    }

    pub fn program(&self) -> Program {
        let mut cost = vec![0.0; self.unknowns];
        self.cost.terms.iter().for_each(|(index, weight)| cost[*index] = float(weight));
        let mut blocks = Vec::new();
        for (is_equation, lower) in [(true, 0.0), (false, f64::NEG_INFINITY)] {
            let rows = self.rows.iter().filter(|row| row.is_equation == is_equation && !row.form.is_zero());
            let forms: Vec<_> = rows.map(|row| (&row.form, 1.0)).collect();
            if !forms.is_empty() {
                blocks.push(self.block(entrywise(Curve::interval(lower, 0.0), forms.len()), &forms));
            }
        }
        for set in &self.sets {
            let mut function = set.function();
            let mut forms: Vec<_> = set.z.iter().zip(set.stretched(vec![1.0; set.z.len()])).collect();
            forms.extend(function.form.is_perspective().then_some((&set.scale, 1.0)));
            // A term whose height has a price goes back into the objective.
            match set.height.terms.keys().next().filter(|height| set.is_term && cost[**height] > 0.0) {
                Some(height) => {
                    function.weights = Weights::Same(std::mem::take(&mut cost[*height]));
                    function.form = if function.form.is_perspective() { Form::Perspective } else { Form::Plain };
                }
                None => forms.extend(function.form.is_epigraph().then_some((&set.height, 1.0))),
            }
            blocks.push(self.block(function, &forms));
        }
        Program { cost, constant: float(&self.cost.constant), blocks }
    }
}
