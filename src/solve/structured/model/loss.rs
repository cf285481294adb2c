//! The terms behind the design, as functions of its product `t = A*x`.

use super::spans::Table;
use super::{entry_weights, is_norm2};
use crate::linalg::{Weights, vector};
use crate::prox::{Base, Curve, Function, Jet, PiecewiseQuadratic};
use crate::solve::{Block, Point};
use std::ops::Range;

/// The rows of one block. Row `i` of a curve is `weights[i]*curve(scale[i]*t[i] + offset[i])`.
#[derive(Debug)]
pub struct Stretch<'a> {
    block: usize,
    pub rows: Range<usize>,
    pub function: &'a Function,
    pub offset: &'a [f64],
    weights: Weights,
}

impl Stretch<'_> {
    /// `None` for norms of groups.
    pub fn curve(&self) -> Option<&Curve> {
        if let Base::Curve(curve) = &self.function.base { Some(curve) } else { None }
    }
}

#[derive(Debug)]
pub struct Loss<'a> {
    pub stretches: Vec<Stretch<'a>>,
    pub scale: Weights,
}

/// A smooth loss at one point, with its derivatives in each row.
#[derive(Debug)]
pub struct Expansion {
    pub value: f64,
    pub slopes: Vec<f64>,
    pub curvatures: Vec<f64>,
}

/// Whether the curve has a derivative wherever it is finite, so that its domain has no reachable end.
pub fn is_smooth(curve: &Curve) -> bool {
    let knots = curve.knots();
    let joined = |knot: &f64| {
        let (left, right) = curve.slopes(*knot);
        let bend = curve.piece_at(*knot).map_or(0.0, |piece| curve.jet(piece, *knot).curvature * knot);
        right - left <= 1e-13 * (left.abs() + bend.abs())
    };
    let (lower, upper) = curve.domain();
    knots[1..knots.len() - 1].iter().all(joined)
        && [lower, upper].iter().all(|&end| end.is_infinite() || curve.value(end).is_infinite())
}

impl<'a> Loss<'a> {
    /// `None` unless each block is a sum of curves or of norms.
    pub fn read(blocks: &[(usize, &'a Block)]) -> Option<Self> {
        let mut end = 0;
        let stretch = |&(block, Block { function, offset, .. }): &(usize, &'a Block)| {
            end += offset.len();
            (matches!(function.base, Base::Curve(_)) || is_norm2(function)).then(|| Stretch {
                block,
                rows: end - offset.len()..end,
                function,
                offset,
                weights: entry_weights(function),
            })
        };
        Some(Self { stretches: blocks.iter().map(stretch).collect::<Option<_>>()?, scale: Weights::ONE })
    }

    /// Whether every block is a sum of curves that pass `test`.
    pub fn all_curves(&self, test: impl Fn(&Curve) -> bool) -> bool {
        self.stretches.iter().all(|stretch| stretch.curve().is_some_and(&test))
    }

    /// Whether the curvature is the same at every point.
    pub fn is_quadratic(&self) -> bool {
        self.all_curves(|curve| matches!(curve, Curve::Quadratic(own) if own.pieces.len() == 1) && is_smooth(curve))
    }

    /// `[weight, scale, offset]` of one row.
    #[inline]
    pub fn change(&self, stretch: &Stretch<'_>, row: usize) -> [f64; 3] {
        let index = row - stretch.rows.start;
        [stretch.weights.at(index), self.scale.at(row), stretch.offset[index]]
    }

    /// Each row as a piecewise quadratic of `t`, if it is one. The rows of norms get the function zero.
    pub fn table(&self) -> Option<Table> {
        let (mut table, zero) = (Table::default(), Curve::square(0.0));
        for stretch in &self.stretches {
            let Curve::Quadratic(curve) = stretch.curve().unwrap_or(&zero) else { return None };
            table.extend(curve, stretch.rows.clone().map(|row| self.change(stretch, row)));
        }
        Some(table)
    }

    /// The expansion of a smooth loss. Its value is `inf` outside the domain.
    pub fn expand(&self, t: &[f64]) -> Expansion {
        let mut at = Expansion { value: 0.0, slopes: vec![0.0; t.len()], curvatures: vec![0.0; t.len()] };
        for stretch in &self.stretches {
            let Some(curve) = stretch.curve() else { continue };
            if let (Curve::Logistic, Weights::Same(weight)) = (curve, &stretch.weights) {
                self.expand_logistic(stretch, *weight, t, &mut at);
                continue;
            }
            let spans = if let Curve::Quadratic(own) = curve { Some(own) } else { None };
            for row in stretch.rows.clone() {
                let [weight, scale, offset] = self.change(stretch, row);
                let z = scale * t[row] + offset;
                let jet = if let Some(PiecewiseQuadratic { knots, pieces }) = spans {
                    // Counting the knots below `z` has no branch to mispredict.
                    let piece = &pieces[knots[1..pieces.len()].iter().filter(|&&knot| knot < z).count()];
                    let half = piece.square * z + piece.linear;
                    Jet {
                        value: half * z + piece.constant,
                        slope: half + piece.square * z,
                        curvature: 2.0 * piece.square,
                    }
                } else {
                    let Some(piece) = curve.piece_at(z) else { return Expansion { value: f64::INFINITY, ..at } };
                    curve.jet(piece, z)
                };
                at.value += weight * jet.value;
                (at.slopes[row], at.curvatures[row]) =
                    (weight * scale * jet.slope, weight * scale * scale * jet.curvature);
            }
        }
        at
    }

    /// The exponentials are taken as vectors, and many rows share one logarithm, that of a product.
    fn expand_logistic(&self, stretch: &Stretch<'_>, weight: f64, t: &[f64], at: &mut Expansion) {
        for first in stretch.rows.clone().step_by(256) {
            let rows = first..stretch.rows.end.min(first + 256);
            for row in rows.clone() {
                at.slopes[row] = self.scale.at(row) * t[row] + stretch.offset[row - stretch.rows.start];
                at.curvatures[row] = -at.slopes[row].abs();
            }
            vector::decay(&mut at.curvatures[rows.clone()]);
            // The product is kept less 1, so that small terms keep their digits.
            let (mut positive_parts, mut product) = (0.0, 0.0);
            for row in rows {
                let (z, small, scale) = (at.slopes[row], at.curvatures[row], self.scale.at(row));
                let large = 1.0 / (1.0 + small);
                positive_parts += 0.5 * (z + z.abs());
                product = product * (1.0 + small) + small;
                at.slopes[row] = weight * scale * large * [1.0, small][usize::from(z < 0.0)];
                at.curvatures[row] = weight * scale * scale * small * large * large;
            }
            at.value += weight * (positive_parts + f64::ln_1p(product));
        }
    }

    /// The subgradients in `t` that an earlier point has, if it fits.
    pub fn slopes_of(&self, point: &Point) -> Option<Vec<f64>> {
        let mut slopes = Vec::new();
        for stretch in &self.stretches {
            let duals = point.y.get(stretch.block).filter(|duals| duals.len() == stretch.rows.len())?;
            slopes.extend(duals.iter().zip(stretch.rows.clone()).map(|(dual, row)| dual * self.scale.at(row)));
        }
        slopes.iter().all(|slope| slope.is_finite()).then_some(slopes)
    }

    /// Writes each block's dual vector, given the subgradients in `t`.
    pub fn share(&self, slopes: &[f64], factor: f64, duals: &mut [Vec<f64>]) {
        for stretch in &self.stretches {
            duals[stretch.block] = stretch.rows.clone().map(|row| factor * slopes[row] / self.scale.at(row)).collect();
        }
    }
}
