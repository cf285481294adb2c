//! Finds a point in all the domains, or weights that prove that there is none.

use super::Budget;
use super::model::{Iterate, Model, Term, assemble, term_sizes, transposed_times};
use super::proximal::Proximal;
use super::tidy::{drop_noise, settle, tidy};
use super::units::Units;
use crate::linalg::vector::{dot, norm_inf};
use crate::prox::vector::Eigen;
use crate::prox::{Base, Curve, Form};
use std::sync::Arc;

/// How far a feasible point may be from a domain, relative to the numbers that its rows add up.
const SLACK: f64 = 1e-10;
/// A certificate is exact for a matrix whose entries differ from the model's by this fraction at most.
pub const EXACTNESS: f64 = 1e-11;

/// How far inside the domains an interior point must be.
const DEPTH: f64 = 1e-4;
/// A point this large, in fitted units, may owe its feasibility to rounding.
pub const FAR: f64 = 1e3;

pub enum Feasibility {
    /// A point in the closure of every domain.
    Point(Vec<f64>),
    /// Checked weights on the rows.
    Conflict(Vec<f64>),
    Unknown,
}

/// The rows at `x`, with zeros where only rounding is left of a sum, and the sizes of the numbers that they add up.
pub fn rows_at(model: &Model, x: &[f64]) -> (Vec<f64>, Vec<f64>) {
    let (mut z, sizes) = (model.argument(x), term_sizes(&model.matrix, x, &model.offset));
    z.iter_mut().zip(&sizes).filter(|(z, size)| z.abs() <= 1e-13 * **size).for_each(|(z, _)| *z = 0.0);
    (z, sizes)
}

/// For each term, its projection onto the closure of its domain.
pub fn nearest(model: &Model, term: &Term, z: &[f64]) -> Vec<f64> {
    match model.scalar(term) {
        Some(curve) => vec![curve.prox(term.unit * z[term.rows.start], 0.0) / term.unit],
        None => model.group(term).contact(&z[term.rows.clone()], 0.0, false).point,
    }
}

/// The largest distance from a term's domain, relative to the numbers that its rows add up.
pub fn violation(model: &Model, x: &[f64]) -> f64 {
    let (z, sizes) = rows_at(model, x);
    let of_term = |term: &Term| {
        let moves: Vec<f64> = nearest(model, term, &z).iter().zip(&z[term.rows.clone()]).map(|(a, b)| a - b).collect();
        match norm_inf(&moves) {
            _ if moves.iter().any(|entry| entry.is_nan()) => f64::INFINITY,
            0.0 => 0.0,
            distance => distance / norm_inf(&sizes[term.rows.clone()]),
        }
    };
    model.terms.iter().map(of_term).fold(0.0, f64::max)
}

/// Whether the objective is finite at `x`, to rounding.
pub fn is_feasible(model: &Model, x: &[f64]) -> bool {
    let (z, sizes) = rows_at(model, x);
    let is_inside = |term: &Term| {
        let (inside, last) = (nearest(model, term, &z), term.rows.end - 1);
        // A function that only tends to its bound is near it beside its argument, but not beside the bound.
        let is_below = !term.form.is_epigraph() || inside[inside.len() - 1] - z[last] <= 1e2 * SLACK * sizes[last];
        is_below && model.group(term).value(&inside) < f64::INFINITY
    };
    violation(model, x) <= SLACK && model.terms.iter().all(is_inside)
}

/// Whether a term's curve is infinite at `end`, an end of its domain.
fn is_open_at(curve: &Curve, term: &Term, end: f64) -> bool {
    end.is_finite() && term.weight > 0.0 && curve.value(end) == f64::INFINITY
}

/// A guess. A wrong one loses a proof, and proves nothing false.
fn seems_finite_everywhere(model: &Model, term: &Term) -> bool {
    let probe = |sign: f64| (1..=term.rows.len()).map(|rank| sign * 1e30 / rank as f64).collect::<Vec<_>>();
    [1.0, -1.0].into_iter().all(|sign| model.group(term).height(&probe(sign)).is_finite())
}

/// The model with only its domains. Their open ends are moved inwards by `inset`.
fn domains(model: &Model, inset: f64) -> Model {
    let (curvature, cost) = (assemble(model.rows(), model.rows(), []), vec![0.0; model.columns()]);
    let mut domains = Model { curvature, cost, terms: Vec::new(), ..model.clone() };
    for term in &model.terms {
        let mut term = term.clone();
        if let Some((curve, order)) = model.plain_curve(&term) {
            let (lower, upper) = curve.domain();
            if lower.is_infinite() && upper.is_infinite() {
                continue;
            }
            let inset = |end: f64| f64::from(is_open_at(curve, &term, end)) * inset * term.unit.min(upper - lower);
            if !curve.is_indicator() {
                let inner = Base::Curve(Curve::interval(lower + inset(lower), upper - inset(upper)));
                term.base =
                    domains.adopt(if order == 1 { inner } else { Base::Vector(Arc::new(Eigen { order, inner })) });
            }
        } else if term.form == Form::Plain && seems_finite_everywhere(model, &term) {
            continue;
        }
        term.weight = if term.form.is_epigraph() { term.weight } else { 0.0 };
        domains.terms.push(term);
    }
    domains
}

/// Whether `y` proves that no point is in all the domains of `model`. It is normal to them at `touch`.
///
/// Every `z` in the domains has `y'*z <= y'*touch`, while `A'*y = 0` makes `y'*z` equal to `y'*b`.
fn proves_conflict(model: &Model, iterate: &Iterate, touch: &[f64]) -> bool {
    let (y, mut touch, mut is_strict) = (&iterate.y, touch.to_vec(), false);
    for term in &model.terms {
        let Some((curve, order)) = model.plain_curve(term) else { continue };
        let ((lower, upper), diagonal) = (curve.domain(), term.rows.clone().step_by(order + 1));
        let trace: f64 = diagonal.clone().map(|row| y[row]).sum();
        // The domain may have been inset. With one end, its weights have one sign, and that end is the furthest point.
        if trace != 0.0 && (order == 1 || lower.is_infinite() || upper.is_infinite()) {
            let end = if trace > 0.0 { upper } else { lower };
            touch[term.rows.clone()].fill(0.0);
            diagonal.for_each(|row| touch[row] = end / term.unit);
            is_strict |= is_open_at(curve, term, end);
        }
    }
    let leftover = transposed_times(&model.matrix, y);
    let sizes = term_sizes(&model.matrix.transpose(), &group_sizes(model, y), &vec![0.0; leftover.len()]);
    let margin = dot(y, &model.offset) - dot(y, &touch);
    let size: f64 = (0..y.len()).map(|row| y[row].abs() * (model.offset[row].abs() + touch[row].abs())).sum();
    let doubt: f64 = leftover.iter().zip(&iterate.x).map(|(leftover, x)| (leftover * x).abs()).sum();
    leftover.iter().zip(sizes).all(|(leftover, size)| leftover.abs() <= EXACTNESS * size)
        && (margin > EXACTNESS * size + 1e3 * doubt || is_strict && margin >= -1e-14 * size)
}

/// The sizes of `y`. A projection rounds all of a group's entries alike, so they share one size.
fn group_sizes(model: &Model, y: &[f64]) -> Vec<f64> {
    let mut sizes = y.to_vec();
    model.terms.iter().for_each(|term| sizes[term.rows.clone()].fill(norm_inf(&y[term.rows.clone()])));
    sizes
}

fn search(model: &Model, inset: f64, budget: &mut Budget) -> Feasibility {
    let domains = domains(model, inset);
    let units = Units::fit(&domains, None);
    let (domains, model) = (units.apply(&domains), units.apply(model));
    let mut method = Proximal::cold(&domains, domains.origin());
    for _ in 0..60 {
        if budget.is_spent() || !method.advance(budget) {
            break;
        }
        for noise in [0.0, 1e-13] {
            let clean = tidy(&domains, &method.iterate, &method.touch, noise);
            if violation(&domains, &clean.x) <= SLACK {
                return Feasibility::Point(units.restore(&clean).x);
            }
        }
        for noise in [1e-7, 1e-13, 0.0] {
            let (mut weights, mut touch) = (method.iterate.clone(), method.touch.clone());
            drop_noise(&mut weights.y, noise * norm_inf(&method.iterate.y));
            settle(&domains, &mut touch, &mut weights.y);
            if proves_conflict(&model, &weights, &touch) {
                return Feasibility::Conflict(units.restore(&weights).y);
            }
        }
    }
    Feasibility::Unknown
}

/// Settles whether a model, in units of about its own size, has a feasible point.
pub fn examine(model: &Model, budget: &mut Budget) -> Feasibility {
    let is_open = |term: &Term| {
        model.plain_curve(term).is_some_and(|(curve, _)| curve.knots().iter().any(|&end| is_open_at(curve, term, end)))
    };
    match search(model, 1e-6, budget) {
        Feasibility::Unknown if model.terms.iter().any(is_open) => search(model, 0.0, budget),
        feasibility => feasibility,
    }
}

/// Whether a point is seen to lie well inside every domain that is not a polyhedron: Slater's condition.
///
/// Without one, points far away can be all but feasible and yet have values that no feasible point comes near.
pub fn has_interior(model: &Model, budget: &mut Budget) -> bool {
    let mut narrowed = model.clone();
    for term in &model.terms {
        narrowed.offset[term.argument().end..term.rows.end].iter_mut().for_each(|offset| *offset -= DEPTH);
        if let Some((curve, order @ 2..)) = model.plain_curve(term) {
            let inwards = if curve.domain().0.is_finite() { DEPTH } else { -DEPTH };
            term.rows.clone().step_by(order + 1).for_each(|row| narrowed.offset[row] -= inwards);
        }
    }
    narrowed.offset == model.offset
        || matches!(search(&narrowed, 0.0, budget), Feasibility::Point(x) if SLACK * norm_inf(&x) < 0.1 * DEPTH)
}
