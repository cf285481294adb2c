//! The solutions of linear equations.

use super::{Affine, Quadratic, Rational};
use std::collections::BTreeMap;

/// An affine set, as some unknowns in terms of the others.
#[derive(Clone, Debug, Default)]
pub struct Hull {
    pub solved: BTreeMap<usize, Affine>,
}

impl Hull {
    /// `form` in the unknowns that are still free.
    pub fn reduced(&self, form: &Affine) -> Affine {
        let mut reduced = form.clone();
        for (index, weight) in &form.terms {
            if let Some(value) = self.solved.get(index) {
                reduced.terms.remove(index);
                reduced.add_scaled(weight, value);
            }
        }
        reduced
    }

    pub fn reduced_quadratic(&self, form: &Quadratic) -> Quadratic {
        let mut partners: BTreeMap<usize, Affine> = BTreeMap::new();
        for ((i, j), weight) in &form.products {
            partners.entry(*i).or_default().terms.insert(*j, weight.clone());
        }
        let mut reduced = Quadratic::from(self.reduced(&form.line));
        for (index, partner) in partners {
            reduced.add_scaled(&Rational::ONE, &self.reduced(&Affine::unknown(index)).times(&self.reduced(&partner)));
        }
        reduced
    }

    /// Adds `equation == 0`, solved for its last unknown, and says whether there is still a solution.
    pub fn require(&mut self, equation: &Affine) -> bool {
        let equation = self.reduced(equation);
        match equation.terms.keys().next_back() {
            Some(&last) => self.solve_for(last, equation),
            None => return equation.is_zero(),
        }
        true
    }

    /// Adds an equation in the free unknowns, of which `index` is one.
    pub(super) fn solve_for(&mut self, index: usize, mut equation: Affine) {
        let Some(weight) = equation.terms.remove(&index) else { return };
        let value = &equation * &(Rational::NEG_ONE / weight);
        for other in self.solved.values_mut() {
            if let Some(weight) = other.terms.remove(&index) {
                other.add_scaled(&weight, &value);
            }
        }
        self.solved.insert(index, value);
    }

    /// The point of the set whose free unknowns are those of `point`.
    pub fn completed(&self, mut point: Vec<Rational>) -> Vec<Rational> {
        for (index, value) in &self.solved {
            point[*index] = value.at(&point);
        }
        point
    }
}
