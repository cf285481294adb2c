//! The Moreau envelopes of a model's terms: smooth stand-ins, with their slopes and Hessians.

use super::model::{Model, times};
use crate::linalg::vector::add_scaled;
use crate::prox::{Outer, Product};
use std::ops::Range;

/// The part of a Hessian, on some rows, that is known only by its products.
pub struct DenseBlock {
    pub rows: Range<usize>,
    pub weight: f64,
    pub product: Product,
}

/// The Hessian of the envelopes in the rows.
#[derive(Default)]
pub struct Hessian {
    pub diagonal: Vec<f64>,
    pub outers: Vec<Outer>,
    pub blocks: Vec<DenseBlock>,
}

impl Hessian {
    /// The product with a change in the rows, the model's own curvature included.
    pub fn times(&self, model: &Model, change: &[f64]) -> Vec<f64> {
        let mut out = times(&model.curvature, change);
        out.iter_mut().zip(change).zip(&self.diagonal).for_each(|((out, change), entry)| *out += entry * change);
        self.outers.iter().for_each(|outer| outer.add_product(change, &mut out));
        for block in &self.blocks {
            add_scaled(&mut out[block.rows.clone()], block.weight, &(block.product)(&change[block.rows.clone()]));
        }
        out
    }
}

/// The envelopes at one point.
pub struct Envelope {
    /// For each term, the point at which the slope is its subgradient.
    pub touch: Vec<f64>,
    pub slope: Vec<f64>,
    /// Empty unless it was asked for.
    pub hessian: Hessian,
}

impl Envelope {
    /// Minimises `f(u) + y'*(z - u) + penalty/2*||z - u||^2` over `u`, for each term `f`.
    pub fn new(model: &Model, z: &[f64], y: &[f64], penalty: f64, with_hessian: bool) -> Self {
        let (mut touch, mut slope) = (z.to_vec(), times(&model.curvature, z));
        let mut hessian = Hessian { diagonal: vec![0.0; z.len()], ..Hessian::default() };
        for term in &model.terms {
            let (rows, first) = (term.rows.clone(), term.rows.start);
            if let Some(curve) = model.scalar(term) {
                let step = term.weight * term.unit * term.unit / penalty;
                let contact = curve.contact(term.unit * (z[first] + y[first] / penalty), step);
                touch[first] = contact.point / term.unit;
                slope[first] = match contact.piece {
                    Some(_) => contact.shift * penalty / term.unit,
                    None => y[first] + penalty * (z[first] - touch[first]),
                };
                hessian.diagonal[first] = penalty * contact.stiffness;
                continue;
            }
            let moved: Vec<f64> = rows.clone().map(|row| z[row] + y[row] / penalty).collect();
            let contact = model.group(term).contact(&moved, 1.0 / penalty, with_hessian);
            touch[rows.clone()].copy_from_slice(&contact.point);
            add_scaled(&mut slope[rows.clone()], penalty, &contact.shift);
            if with_hessian {
                add_scaled(&mut hessian.diagonal[rows.clone()], penalty, &contact.stiffness.diagonal);
                for mut outer in contact.stiffness.outers {
                    outer.weight *= penalty;
                    outer.entries.iter_mut().for_each(|entry| entry.0 += first);
                    hessian.outers.push(outer);
                }
                hessian.blocks.extend(contact.stiffness.dense.map(|product| DenseBlock {
                    rows,
                    weight: penalty,
                    product,
                }));
            }
        }
        Envelope { touch, slope, hessian }
    }
}
