//! The derivative of `z - prox(z)`, which Newton's method needs.

use crate::linalg::vector::{add_scaled, dot};

/// `weight * v*v'` for a sparse `v`.
#[derive(Clone, Debug)]
pub struct Outer {
    pub weight: f64,
    pub entries: Vec<(usize, f64)>,
}

impl Outer {
    /// `out += self * v`
    pub fn add_product(&self, v: &[f64], out: &mut [f64]) {
        let along = self.weight * self.entries.iter().map(|&(i, entry)| entry * v[i]).sum::<f64>();
        self.entries.iter().for_each(|&(i, entry)| out[i] += along * entry);
    }
}

/// A symmetric map known by its products.
pub type Product = Box<dyn Fn(&[f64]) -> Vec<f64>>;

/// The derivative of `z - prox(z)`: a symmetric matrix with eigenvalues from 0 to 1, kept as a sum.
#[derive(Default)]
pub struct Stiffness {
    pub diagonal: Vec<f64>,
    pub outers: Vec<Outer>,
    /// A part with no short description.
    pub dense: Option<Product>,
}

impl Stiffness {
    /// A diagonal matrix.
    pub fn of_diagonal(diagonal: Vec<f64>) -> Self {
        Stiffness { diagonal, ..Stiffness::default() }
    }

    /// Where the step times the Hessian is `diag(bends) - weight*g*g'`, and is flat along a `flat` with `g'*flat = 1`.
    pub(super) fn of_hessian(bends: &[f64], weight: f64, g: &[f64], flat: &[f64]) -> Self {
        let eased: Vec<f64> = g.iter().zip(bends).map(|(g, bend)| g / (1.0 + bend)).collect();
        let diagonal = bends.iter().map(|bend| if bend.is_finite() { bend / (1.0 + bend) } else { 1.0 });
        let mut stiffness = Stiffness::of_diagonal(diagonal.collect());
        stiffness.add_outer(-weight / dot(&eased, flat), &eased);
        stiffness
    }

    /// Adds `weight * v*v'`, unless it has overflowed.
    pub fn add_outer(&mut self, weight: f64, v: &[f64]) {
        if weight != 0.0 && (weight * dot(v, v)).is_finite() {
            let entries = v.iter().copied().enumerate().filter(|(_, entry)| *entry != 0.0).collect();
            self.outers.push(Outer { weight, entries });
        }
    }

    /// Ties `members`, each a place and a sign, so that they can only move together.
    pub(super) fn tie(&mut self, members: Vec<(usize, f64)>) {
        if members.len() > 1 {
            members.iter().for_each(|&(place, _)| self.diagonal[place] = 1.0);
            self.outers.push(Outer { weight: -1.0 / members.len() as f64, entries: members });
        }
    }

    /// Adds a last row and column that are zero but for `corner`.
    pub(super) fn extend(&mut self, corner: f64) {
        let size = self.diagonal.len();
        self.diagonal.push(corner);
        if let Some(product) = self.dense.take() {
            self.dense = Some(Box::new(move |v| [product(&v[..size]), vec![0.0]].concat()));
        }
    }

    /// The product with a vector.
    pub fn times(&self, v: &[f64]) -> Vec<f64> {
        let mut out: Vec<f64> = self.diagonal.iter().zip(v).map(|(d, v)| d * v).collect();
        self.outers.iter().for_each(|outer| outer.add_product(v, &mut out));
        if let Some(product) = &self.dense {
            add_scaled(&mut out, 1.0, &product(v));
        }
        out
    }
}
