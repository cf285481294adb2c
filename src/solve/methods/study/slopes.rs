//! Values and subgradients of terms, by the chain rule over their blocks.

use super::{Study, Term};
use crate::linalg::vector::{add_scaled, dot, norm_inf};
use crate::prox::vector::{LogSumExp, NegGeoMean, Norm2};
use crate::prox::{Base, Curve, Form, Group};
use crate::solve::{Block, Point};

/// Where a function has a gradient, from the smoothest to the roughest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Smoothness {
    Everywhere,
    InsideDomain,
    Kinked,
}

impl Smoothness {
    pub fn of(block: &Block) -> Self {
        let floor = if block.function.form.is_perspective() { Self::InsideDomain } else { Self::Everywhere };
        match &block.function.base {
            Base::Vector(function) if function.is::<Norm2>() && avoids_zero(block) => floor,
            base => floor.max(Self::of_base(base)),
        }
    }

    fn of_base(base: &Base) -> Self {
        match base {
            Base::Curve(curve) => Self::of_curve(curve),
            Base::Quadratic(_) => Self::Everywhere,
            Base::Vector(function) if function.is::<LogSumExp>() => Self::Everywhere,
            Base::Vector(function) if function.is::<NegGeoMean>() => Self::InsideDomain,
            Base::Vector(function) => match function.as_spectral() {
                Some(spectral) => Self::of_base(spectral.inner),
                None => Self::Kinked,
            },
        }
    }

    fn of_curve(curve: &Curve) -> Self {
        let is_kink = |knot: &f64| {
            let (left, right) = curve.slopes(*knot);
            right - left > 1e-12 * right.abs().max(left.abs())
        };
        match curve.knots() {
            [_, between @ .., _] if between.iter().any(is_kink) => Self::Kinked,
            [lower, .., upper] if lower.is_infinite() && upper.is_infinite() => Self::Everywhere,
            _ if curve.is_indicator() => Self::Kinked,
            _ => Self::InsideDomain,
        }
    }
}

/// Whether each group of the argument has a constant entry that is not zero, as in `norm2([1, x])`.
fn avoids_zero(block: &Block) -> bool {
    let (function, mut constants) = (&block.function, block.offset.clone());
    block.map.parts.iter().for_each(|part| part.for_each_entry(|row, _, _| constants[row] = 0.0));
    (0..function.groups).all(|group| function.places(group).take(function.width).any(|row| constants[row] != 0.0))
}

/// The subgradient of a curve that is nearest to zero.
fn curve_slope(curve: &Curve, z: f64) -> f64 {
    let (left, right) = curve.slopes(z);
    0f64.max(left).min(right)
}

/// A subgradient of `base` at `z`.
pub fn slope(base: &Base, z: &[f64]) -> Vec<f64> {
    match base {
        Base::Curve(curve) => z.iter().map(|z| curve_slope(curve, *z)).collect(),
        Base::Quadratic(matrix) => {
            let mut image = vec![0.0; z.len()];
            matrix.add_product(z, &mut image);
            image.iter().map(|entry| 2.0 * entry).collect()
        }
        Base::Vector(function) => function.gradient(z).unwrap_or_else(|| {
            // A short prox step moves along a subgradient. That of a curve loses no digits, however short.
            let is_exact = function.as_spectral().is_some_and(|spectral| matches!(spectral.inner, Base::Curve(_)));
            let step = if is_exact { 1e-30 } else { 1e-8 } * norm_inf(z).max(1e-100);
            let contact = Group { base, form: Form::Plain, weight: 1.0, unit: 1.0 }.contact(z, step, false);
            contact.shift.iter().map(|shift| shift / step).collect()
        }),
    }
}

/// A subgradient of a group's function or of its perspective, with no weight.
fn group_slope(base: &Base, form: Form, z: &[f64]) -> Vec<f64> {
    let Some((scale, z)) = z.split_last().filter(|_| form.is_perspective()) else { return slope(base, z) };
    let ratio: Vec<f64> = z.iter().map(|z| z / scale).collect();
    let mut slopes = slope(base, &ratio);
    slopes.push(base.value(&ratio) - dot(&slopes, &ratio));
    slopes
}

/// Calls `visit(group, column)` with the variable that bounds each group of an epigraph.
fn for_each_height(block: &Block, mut visit: impl FnMut(usize, usize)) {
    let first = block.function.size() - block.function.groups;
    for part in block.map.parts.iter().filter(|part| part.row >= first) {
        part.for_each_entry(|row, column, _| visit(row - first, column));
    }
}

/// The entries of one group, without the height of an epigraph.
fn gather(block: &Block, group: usize, z: &[f64]) -> Vec<f64> {
    let function = &block.function;
    let count = function.width + usize::from(function.form.is_perspective());
    function.places(group).take(count).map(|place| z[place]).collect()
}

/// The dual vector of a block at `z`, given the `gradient` so far in the heights of an epigraph.
pub fn block_slope(block: &Block, z: &[f64], gradient: &[f64]) -> Vec<f64> {
    let function = &block.function;
    if let (Base::Curve(curve), Form::Plain) = (&function.base, function.form) {
        let entry = |(row, z): (usize, &f64)| function.weights.at(row % function.groups) * curve_slope(curve, *z);
        return z.iter().enumerate().map(entry).collect();
    }
    let (mut y, mut factors) = (vec![0.0; z.len()], vec![1.0; function.groups]);
    if function.form.is_epigraph() {
        for_each_height(block, |group, column| {
            factors[group] = gradient[column];
            y[z.len() - function.groups + group] = -gradient[column];
        });
    }
    for (group, factor) in factors.into_iter().enumerate() {
        let slopes = group_slope(&function.base, function.form, &gather(block, group, z));
        let weight = factor * function.weights.at(group);
        function.places(group).zip(slopes).for_each(|(place, slope)| y[place] = weight * slope);
    }
    y
}

/// The affine part of the objective plus some of its terms, at one iterate.
#[derive(Clone)]
pub struct Tangent {
    pub value: f64,
    pub gradient: Vec<f64>,
    /// The iterate, with the subgradients of those terms as its dual.
    pub point: Point,
}

impl Tangent {
    /// Whether the iterate is inside the domain.
    pub fn is_finite(&self) -> bool {
        self.value.is_finite() && self.gradient.iter().all(|entry| entry.is_finite())
    }
}

impl Study<'_> {
    /// The `terms` must be explicit, and not sets.
    pub fn tangent(&self, terms: &[&Term], entries: &[f64]) -> Tangent {
        let mut point = self.point(entries);
        let (value, gradient) = self.differentiate(terms, &mut point.x, &mut |place, y| point.y[place] = y);
        Tangent { value, gradient, point }
    }

    /// The gradient alone, at no cost for the other terms. It adds `share` times each block's slopes to `y`.
    pub fn gradient(&self, terms: &[&Term], entries: &[f64], share: f64, y: &mut [Vec<f64>]) -> Vec<f64> {
        let mut keep = |place: usize, slopes: Vec<f64>| add_scaled(&mut y[place], share, &slopes);
        self.differentiate(terms, &mut self.columns(entries), &mut keep).1
    }

    /// Sets each inner function's variable in `x` to its value, and then carries the slopes back through them.
    fn differentiate(&self, terms: &[&Term], x: &mut [f64], keep: &mut dyn FnMut(usize, Vec<f64>)) -> (f64, Vec<f64>) {
        let (mut value, mut arguments) = (self.program.constant, Vec::new());
        for &place in terms.iter().flat_map(|term| &term.blocks) {
            let block = &self.program.blocks[place];
            let z = block.argument(x);
            if block.function.form.is_epigraph() {
                for_each_height(block, |group, column| {
                    x[column] = block.function.group(group).height(&gather(block, group, &z));
                });
            } else {
                value += block.function.value(&z);
            }
            arguments.push((place, block, z));
        }
        let mut gradient = self.program.cost.clone();
        for (place, block, z) in arguments.into_iter().rev() {
            let y = block_slope(block, &z, &gradient);
            block.map.add_transposed_product(&y, &mut gradient);
            keep(place, y);
        }
        (value + dot(&self.program.cost, x), self.spread(&gradient))
    }
}
