//! The terms behind the design, as functions of its product `t = A*x`.

use super::jets::{Jets, RUN};
use super::spans::Table;
use super::{entry_weights, is_norm2};
use crate::linalg::{Weights, vector};
use crate::prox::{Base, Curve, Function};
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

    /// Whether both are plainly the same sum of piecewise quadratics.
    pub fn is_same(&self, other: &Loss<'_>) -> bool {
        let is_same = |(ours, theirs): (&Stretch<'_>, &Stretch<'_>)| {
            matches!((ours.curve(), theirs.curve()), (Some(Curve::Quadratic(a)), Some(Curve::Quadratic(b))) if a == b)
                && (ours.offset, &ours.weights) == (theirs.offset, &theirs.weights)
        };
        self.scale == other.scale
            && self.stretches.len() == other.stretches.len()
            && self.stretches.iter().zip(&other.stretches).all(is_same)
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
        let [mut points, mut values, mut weights, mut scales] = [[0.0; RUN]; 4];
        let is_inside = vector::vectorized(
            #[inline(always)]
            || {
                for stretch in &self.stretches {
                    let Some(curve) = stretch.curve() else { continue };
                    for (skipped, offsets) in (0..).step_by(RUN).zip(stretch.offset.chunks(RUN)) {
                        let (first, count) = (stretch.rows.start + skipped, offsets.len());
                        let weights = stretch.weights.run(skipped, &mut weights[..count]);
                        let scales = self.scale.run(first, &mut scales[..count]);
                        for (((point, scale), t), offset) in points.iter_mut().zip(scales).zip(&t[first..]).zip(offsets)
                        {
                            *point = scale * t + offset;
                        }
                        let (slopes, curvatures) =
                            (&mut at.slopes[first..][..count], &mut at.curvatures[first..][..count]);
                        let may_pool = matches!(stretch.weights, Weights::Same(_));
                        Jets { values: &mut values, slopes, curvatures }.fill(curve, &points[..count], may_pool)?;
                        at.value += vector::dot(weights, &values);
                        for (((slope, curvature), weight), scale) in
                            slopes.iter_mut().zip(curvatures).zip(weights).zip(scales)
                        {
                            (*slope, *curvature) = (weight * scale * *slope, weight * scale * scale * *curvature);
                        }
                    }
                }
                Some(())
            },
        );
        Expansion { value: is_inside.map_or(f64::INFINITY, |()| at.value), ..at }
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
