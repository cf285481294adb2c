//! Units for the variables, the rows and the objective, in which a model's numbers are near 1.
//!
//! Each number of the model asks that a product of units have some size. The logarithms of the units are fitted to
//! all these wishes at once, so a change in the user's units moves the fit by just that change.

use super::laws::{FAINT, Law};
use super::model::{Iterate, Model, Term, entries};
use super::newton::conjugate_gradients;
use crate::linalg::vector::norm_inf;
use crate::prox::Base;

/// Powers of two, so that a change of units rounds nothing, except off the diagonal of a semidefinite cone.
#[derive(Clone, Debug)]
pub struct Units {
    pub columns: Vec<f64>,
    pub rows: Vec<f64>,
    pub objective: f64,
}

/// The wish that `constant + sum of power * logarithm` be 0.
struct Wish {
    powers: [(u32, f32); 3],
    constant: f32,
    trust: f32,
}

impl Wish {
    fn at(&self, logarithms: &[f64]) -> f64 {
        self.powers.iter().map(|&(unit, power)| f64::from(power) * logarithms[unit as usize]).sum()
    }
}

/// The units are numbered: the columns, then the rows, then the objective.
struct Fit {
    wishes: Vec<Wish>,
    /// The unit of each row. The entries of one group's argument share one.
    of_row: Vec<usize>,
    /// A semidefinite cone lets each row and column of its matrix have a unit. So an entry's unit is the
    /// geometric mean of two on the diagonal: that in `of_row`, and this.
    partner: Vec<usize>,
    objective: usize,
}

impl Fit {
    /// Wishes that `number` times the powers of the units be 1.
    fn wish(&mut self, number: f64, powers: &[(usize, f64)], trust: f64) {
        if number != 0.0 && number.is_finite() {
            let powers = std::array::from_fn(|k| powers.get(k).map_or((0, 0.0), |p| (p.0 as u32, p.1 as f32)));
            self.wishes.push(Wish { powers, constant: number.abs().log2() as f32, trust: trust as f32 });
        }
    }

    fn add_term(&mut self, model: &Model, term: &Term, law: &Law, guided: bool) {
        let argument = term.argument();
        let z = self.of_row[term.rows.start];
        let (s, has_s) = if term.form.is_perspective() { (self.of_row[argument.end], 1.0) } else { (z, 0.0) };
        let value = if term.form.is_epigraph() { self.of_row[term.rows.end - 1] } else { self.objective };
        for growth in &law.growths {
            let coefficient = term.weight * growth.coefficient * term.unit.powf(growth.degree);
            self.wish(
                coefficient,
                &[(z, growth.degree), (s, has_s * (1.0 - growth.degree)), (value, -1.0)],
                growth.trust,
            );
        }
        for &(size, trust) in &law.sizes {
            self.wish(size / term.unit, &[(z, -1.0), (s, has_s)], trust);
        }
        // A bound that the origin meets may be idle, and then its size means nothing.
        let idle = if guided { FAINT * FAINT } else { FAINT };
        let knots = match &model.bases[term.base] {
            Base::Curve(curve) => curve.knots(),
            _ => &[],
        };
        let finite = || knots.iter().map(|knot| knot / term.unit).filter(|knot| knot.is_finite());
        if let Some(curve) = model.scalar(term).filter(|_| finite().next().is_some()) {
            let offset = model.offset[term.rows.start];
            let met = curve.is_indicator() && curve.piece_at(offset * term.unit).is_some();
            let nearest = finite().map(|knot| (knot - offset).abs()).fold(f64::INFINITY, f64::min);
            for distance in finite().map(|knot| (knot - offset).abs()) {
                self.wish(distance, &[(z, -1.0)], if met || distance > nearest { idle } else { 1.0 });
            }
            return;
        }
        finite().for_each(|knot| self.wish(knot, &[(z, -1.0), (s, has_s)], 0.1));
        for row in term.rows.clone() {
            let is_level = term.form.is_epigraph() && row + 1 == term.rows.end;
            let trust = if law.ignores_offsets && argument.contains(&row) {
                FAINT
            } else if is_level {
                0.1
            } else {
                1.0
            };
            self.wish(model.offset[row], &[(self.of_row[row], -1.0)], trust);
        }
    }

    /// Wishes that `number` be the size of its row.
    fn wish_in_row(&mut self, number: f64, column: (usize, f64), row: usize, trust: f64) {
        match (self.of_row[row], self.partner[row]) {
            (unit, partner) if unit == partner => self.wish(number, &[column, (unit, -1.0)], trust),
            (unit, partner) => self.wish(number, &[column, (unit, -0.5), (partner, -0.5)], trust),
        }
    }

    fn add_cone(&mut self, model: &Model, term: &Term, order: usize) {
        let diagonal = |index: usize| model.columns() + term.rows.start + index * (order + 1);
        for (place, row) in term.rows.clone().enumerate() {
            (self.of_row[row], self.partner[row]) = (diagonal(place % order), diagonal(place / order));
            self.wish_in_row(model.offset[row], (0, 0.0), row, 1.0);
        }
    }

    fn new(model: &Model, guide: Option<&[f64]>) -> Self {
        let (columns, objective) = (model.columns(), model.columns() + model.rows());
        let mut fit = Fit {
            wishes: Vec::new(),
            of_row: (columns..objective).collect(),
            partner: (columns..objective).collect(),
            objective,
        };
        let mut laws: Vec<Option<Law>> = model.bases.iter().map(|_| None).collect();
        let mut in_use = vec![false; model.rows()];
        for term in &model.terms {
            fit.of_row[term.argument()].fill(columns + term.rows.start);
            fit.partner[term.argument()].fill(columns + term.rows.start);
            in_use[term.rows.clone()].fill(true);
            if let Some(order) = model.semidefinite_order(term) {
                fit.add_cone(model, term, order);
                continue;
            }
            let law = laws[term.base].get_or_insert_with(|| Law::of(&model.bases[term.base], term.argument().len()));
            fit.add_term(model, term, law, guide.is_some());
        }
        for (row, _, entry) in entries(&model.curvature, 0, 0).filter(|(i, j, _)| i == j) {
            in_use[row] = true;
            fit.wish(entry, &[(fit.of_row[row], 2.0), (objective, -1.0)], 1.0);
            fit.wish(model.offset[row], &[(fit.of_row[row], -1.0)], 1.0);
        }
        for (row, column, entry) in entries(&model.matrix, 0, 0) {
            fit.wish_in_row(entry, (column, 1.0), row, if in_use[row] { 1.0 } else { FAINT });
        }
        for (column, &cost) in model.cost.iter().enumerate() {
            fit.wish(cost, &[(column, 1.0), (objective, -1.0)], 1.0);
        }
        for (column, &size) in guide.into_iter().flatten().enumerate() {
            fit.wish(size, &[(column, -1.0)], 3.0 * (1.0 + model.matrix.by_column().lane(column).0.len() as f64));
        }
        fit
    }

    /// Weighted least squares, repeated with less weight on the wishes that were far from met.
    fn solve(&self) -> Vec<f64> {
        let mut logarithms = vec![0.0; self.objective + 1];
        let mut weights: Vec<f64> = self.wishes.iter().map(|wish| f64::from(wish.trust)).collect();
        let spread = |weights: &[f64], amount: &dyn Fn(&Wish) -> f64| {
            let mut sums = vec![0.0; self.objective + 1];
            for (wish, weight) in self.wishes.iter().zip(weights) {
                let amount = weight * amount(wish);
                wish.powers.iter().for_each(|&(unit, power)| sums[unit as usize] += f64::from(power) * amount);
            }
            sums
        };
        for _ in 0..4 {
            let miss = |wish: &Wish| wish.at(&logarithms) + f64::from(wish.constant);
            let mut diagonal = vec![1e-12; logarithms.len()];
            for (wish, weight) in self.wishes.iter().zip(&weights) {
                wish.powers
                    .iter()
                    .for_each(|&(unit, power)| diagonal[unit as usize] += weight * f64::from(power * power));
            }
            let change = conjugate_gradients(
                &spread(&weights, &|wish| -miss(wish)),
                &mut |v| spread(&weights, &|wish| wish.at(v)),
                &mut |v| v.iter_mut().zip(&diagonal).for_each(|(v, diagonal)| *v /= diagonal),
                (1e-7, (20_000_000 / self.wishes.len().max(1)).clamp(10, 200)),
            );
            logarithms.iter_mut().zip(change).for_each(|(logarithm, change)| *logarithm += change);
            let mut worst = 0.0f64;
            for (wish, weight) in self.wishes.iter().zip(&mut weights) {
                let miss = wish.at(&logarithms) + f64::from(wish.constant);
                worst = worst.max(miss.abs());
                // A number that is too small only drops out of a sum. One that is too large takes it over.
                *weight = f64::from(wish.trust) / if miss < 0.0 { 1.0 + (miss / 4.0).powi(2) } else { 1.0 };
            }
            if worst < 4.0 {
                break;
            }
        }
        logarithms
    }
}

fn power_of_two(logarithm: f64) -> f64 {
    if logarithm.is_finite() { logarithm.round().clamp(-300.0, 300.0).exp2() } else { 1.0 }
}

impl Units {
    /// The units that the user wrote in.
    pub fn plain(model: &Model) -> Self {
        Units { columns: vec![1.0; model.columns()], rows: vec![1.0; model.rows()], objective: 1.0 }
    }

    /// Fits units to the model, and to the nonzero entries of `guide`, which are likely sizes of the variables.
    pub fn fit(model: &Model, guide: Option<&[f64]>) -> Self {
        let fit = Fit::new(model, guide);
        let logarithms = fit.solve();
        let columns: Vec<f64> = logarithms[..model.columns()].iter().copied().map(power_of_two).collect();
        let mean = |(&unit, &partner): (&usize, &usize)| {
            (power_of_two(logarithms[unit]) * power_of_two(logarithms[partner])).sqrt()
        };
        let mut rows: Vec<f64> = fit.of_row.iter().zip(&fit.partner).map(mean).collect();
        for term in model.terms.iter().filter(|term| model.scalar(term).is_some_and(|curve| curve.is_indicator())) {
            let (places, entries) = model.matrix.by_row().lane(term.rows.start);
            let sizes: Vec<f64> = places.iter().zip(entries).map(|(&j, entry)| entry * columns[j as usize]).collect();
            if norm_inf(&sizes) > 0.0 {
                rows[term.rows.start] = power_of_two(norm_inf(&sizes).log2());
            }
        }
        Units { columns, rows, objective: power_of_two(logarithms[fit.objective]) }
    }

    /// The same model in these units.
    pub fn apply(&self, model: &Model) -> Model {
        let rescale = |term: &Term| {
            let s = if term.form.is_perspective() { self.rows[term.argument().end] } else { 1.0 };
            let value = if term.form.is_epigraph() { self.rows[term.rows.end - 1] } else { self.objective };
            Term { weight: term.weight * s / value, unit: term.unit * self.rows[term.rows.start] / s, ..term.clone() }
        };
        Model {
            matrix: model.matrix.map(|i, j, entry| entry * self.columns[j] / self.rows[i]),
            offset: model.offset.iter().zip(&self.rows).map(|(offset, unit)| offset / unit).collect(),
            cost: model.cost.iter().zip(&self.columns).map(|(cost, unit)| cost * unit / self.objective).collect(),
            curvature: model.curvature.map(|i, j, entry| entry * self.rows[i] * self.rows[j] / self.objective),
            bases: model.bases.clone(),
            terms: model.terms.iter().map(rescale).collect(),
        }
    }

    /// From these units to the model's own.
    pub fn restore(&self, iterate: &Iterate) -> Iterate {
        Iterate {
            x: iterate.x.iter().zip(&self.columns).map(|(x, unit)| x * unit).collect(),
            y: iterate.y.iter().zip(&self.rows).map(|(y, unit)| y * self.objective / unit).collect(),
        }
    }

    /// From the model's own units to these.
    pub fn express(&self, iterate: &Iterate) -> Iterate {
        Iterate {
            x: iterate.x.iter().zip(&self.columns).map(|(x, unit)| x / unit).collect(),
            y: iterate.y.iter().zip(&self.rows).map(|(y, unit)| y * unit / self.objective).collect(),
        }
    }
}
