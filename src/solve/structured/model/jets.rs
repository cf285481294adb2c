//! A curve's values and derivatives at a run of points, in loops that become vector instructions.

use crate::linalg::vector;
use crate::prox::{Curve, PiecewiseQuadratic};

/// The most points in a run.
pub const RUN: usize = 256;

/// One number for each point.
pub struct Jets<'a> {
    pub values: &'a mut [f64],
    pub slopes: &'a mut [f64],
    pub curvatures: &'a mut [f64],
}

impl Jets<'_> {
    /// With `may_pool`, only the sum of the values is right. `None` if a point is outside the domain.
    #[inline(always)]
    pub fn fill(self, curve: &Curve, points: &[f64], may_pool: bool) -> Option<()> {
        let count = points.len();
        let Self { values, slopes, curvatures } = self;
        let jets =
            Jets { values: &mut values[..count], slopes: &mut slopes[..count], curvatures: &mut curvatures[..count] };
        match curve {
            Curve::Quadratic(curve) => jets.of_pieces(curve, points),
            Curve::Logistic => jets.of_logistic(points, may_pool),
            Curve::Exp if vector::norm_inf(points) < 700.0 => jets.of_exp(points),
            _ => {
                for (index, &point) in points.iter().enumerate() {
                    let jet = curve.jet(curve.piece_at(point)?, point);
                    (jets.values[index], jets.slopes[index], jets.curvatures[index]) =
                        (jet.value, jet.slope, jet.curvature);
                }
            }
        }
        Some(())
    }

    /// Each piece overwrites the points that lie beyond its start.
    #[inline(always)]
    fn of_pieces(self, curve: &PiecewiseQuadratic, points: &[f64]) {
        for (index, (piece, &start)) in curve.pieces.iter().zip(&curve.knots).enumerate() {
            let (piece, is_first) = (*piece, index == 0);
            for (at, &z) in points.iter().enumerate() {
                let (half, holds) = (piece.square * z + piece.linear, is_first | (start < z));
                self.values[at] = if holds { half * z + piece.constant } else { self.values[at] };
                self.slopes[at] = if holds { half + piece.square * z } else { self.slopes[at] };
                self.curvatures[at] = if holds { 2.0 * piece.square } else { self.curvatures[at] };
            }
        }
    }

    #[inline(always)]
    fn of_logistic(self, points: &[f64], may_pool: bool) {
        let mut smalls = [0.0; RUN];
        fill_decayed(&mut smalls, points);
        for (at, (&z, &small)) in points.iter().zip(&smalls).enumerate() {
            let large = 1.0 / (1.0 + small);
            self.values[at] = 0.5 * (z + z.abs());
            self.slopes[at] = if z < 0.0 { small * large } else { large };
            self.curvatures[at] = small * large * large;
        }
        if !may_pool {
            return self.values.iter_mut().zip(smalls).for_each(|(value, small)| *value += small.ln_1p());
        }
        // The points share one logarithm, that of a product. It is kept less 1, so that small terms keep their digits.
        let mut products = [0.0; 16];
        for smalls in smalls.as_chunks::<16>().0 {
            for (product, small) in products.iter_mut().zip(smalls) {
                *product += *product * small + small;
            }
        }
        self.values[0] += products.iter().fold(0.0_f64, |product, own| product + product * own + own).ln_1p();
    }

    #[inline(always)]
    fn of_exp(self, points: &[f64]) {
        fill_decayed(self.values, points);
        for (value, &z) in self.values.iter_mut().zip(points) {
            *value = if z < 0.0 { *value } else { 1.0 / *value };
        }
        self.slopes.copy_from_slice(self.values);
        self.curvatures.copy_from_slice(self.values);
    }
}

/// Writes `exp(-|z|)` for each point.
#[inline(always)]
fn fill_decayed(out: &mut [f64], points: &[f64]) {
    for (out, z) in out.iter_mut().zip(points) {
        *out = -z.abs();
    }
    vector::decay(&mut out[..points.len()]);
}
