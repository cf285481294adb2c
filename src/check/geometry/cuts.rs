//! Hyperplanes that support a set, each with the face in which it touches.

use super::build::rational;
use super::{Kind, Set};
use crate::check::exact::{Affine, Rational, Row, float, near, simple};
use crate::linalg::{Dense, factor, vector};
use crate::prox::Curve;

/// How far a numerical point may be from the fractions that it stands for. Where sets touch, it has half its digits.
const DISTANCES: [f64; 3] = [1e-2, 3e-4, 2e-6];
/// The most vectors whose sums and differences are tried on a matrix.
const MOST_PAIRED: usize = 6;

/// An inequality `slack >= 0` that holds on a set.
#[derive(Clone, Debug)]
pub struct Cut {
    pub slack: Affine,
    /// With `rest`, the points of the set at which the slack is zero.
    pub face: Vec<Row>,
    pub rest: Option<Set>,
    /// The only supporting hyperplane wherever this is a positive constant.
    pub smooth_where: Option<Affine>,
}

impl Cut {
    fn new(slack: Affine, face: impl IntoIterator<Item = Row>) -> Self {
        Cut { slack, face: face.into_iter().collect(), rest: None, smooth_where: None }
    }
}

/// The roundings of `values`.
fn roundings(values: &[f64]) -> Vec<Vec<Rational>> {
    let rounded = |distance: &f64| values.iter().map(|value| near(*value, distance * value.abs().max(1.0))).collect();
    DISTANCES.iter().filter_map(rounded).collect()
}

fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    items.into_iter().fold(Vec::new(), |mut kept, item| {
        if !kept.contains(&item) {
            kept.push(item);
        }
        kept
    })
}

fn unit(size: usize, place: usize, entry: i32) -> Vec<Rational> {
    (0..size).map(|other| Rational::from(if other == place { entry } else { 0 })).collect()
}

/// The slopes of `curve` far to the left and right, each with its side, where it has such a slope.
pub(super) fn far_slopes(curve: &Curve) -> impl Iterator<Item = (f64, f64)> {
    let (least, most) = curve.conjugate_domain();
    let settled = |slope: f64| {
        if matches!(curve, Curve::Formula(_)) {
            plain(slope, 1e-10).map_or(slope, |found| float(&found))
        } else {
            slope
        }
    };
    [(settled(least), -1.0), (settled(most), 1.0)].into_iter().filter(|(slope, _)| slope.is_finite())
}

/// The short fraction that a formula's limit stands for, which was read off far away.
fn plain(limit: f64, error: f64) -> Option<Rational> {
    near(limit, error).filter(|found| *found.denominator() <= 100u8.into())
}

/// Whether the curve never reaches the slope that it tends to on one side.
fn bends_for_ever(curve: &Curve, slope: f64, side: f64) -> bool {
    let last = curve.knots().iter().filter(|knot| knot.is_finite()).map(|knot| knot * side).reduce(f64::max);
    (curve.slopes(side * (last.unwrap_or(0.0) + 1.0)).0 - slope).abs() > 1e-12
}

pub(super) fn has_no_straight_tail(curve: &Curve) -> bool {
    far_slopes(curve).all(|(slope, side)| bends_for_ever(curve, slope, side))
}

impl Set {
    /// The cuts that bound the function's domain.
    pub(super) fn domain_cuts(&self) -> Vec<Cut> {
        let mut cuts = Vec::new();
        if let Some(face) = self.at_zero_scale().filter(|_| self.scale != Affine::number(1)) {
            cuts.push(Cut::new(self.scale.clone(), face));
        }
        let Kind::Curve(curve) = &self.kind else { return cuts };
        for (end, side) in
            [(curve.domain().0, 1), (curve.domain().1, -1)].into_iter().filter(|(end, _)| end.is_finite())
        {
            let slack = &(self.z[0].clone() - &(&self.scale * &rational(end))) * &Rational::from(side);
            let face = match curve.value(end) {
                f64::INFINITY => [Row::zero(self.scale.clone()), Row::nonnegative(&self.height)],
                value => [Row::nonnegative(&self.scale), Row::order(&(&self.scale * &rational(value)), &self.height)],
            };
            cuts.push(Cut::new(slack, face));
        }
        cuts
    }

    /// What is left of the set where its scale is zero, if that is a polyhedron.
    pub(super) fn at_zero_scale(&self) -> Option<Vec<Row>> {
        let flat = || self.z.iter().cloned().map(Row::zero).chain([Row::nonnegative(&self.height)]).collect();
        match &self.kind {
            Kind::Squares(_) => Some(flat()),
            Kind::Curve(curve) if far_slopes(curve).count() == 0 => Some(flat()),
            Kind::Curve(curve) => {
                let lines =
                    far_slopes(curve).map(|(slope, _)| Row::order(&(&self.z[0] * &rational(slope)), &self.height));
                let sides = far_slopes(curve).map(|(_, side)| Row::nonnegative(&(&self.z[0] * &rational(side))));
                Some(lines.chain(sides.filter(|_| far_slopes(curve).count() == 1)).collect())
            }
            _ => None,
        }
    }

    /// The cuts that the set always has, and those that touch it near `hint`.
    pub(super) fn cuts(&self, hint: Option<&[f64]>) -> Vec<Cut> {
        let mut cuts = self.domain_cuts();
        if self.is_term {
            return cuts;
        }
        let z: Vec<f64> = hint.iter().flat_map(|hint| self.z.iter().map(|z| z.near(hint))).collect();
        let over = |unit: f64| match hint {
            Some(_) if unit > 1e-7 => roundings(&z.iter().map(|z| z / unit).collect::<Vec<_>>()),
            _ => Vec::new(),
        };
        let (size, scale) = (self.z.len(), hint.map_or(0.0, |hint| self.scale.near(hint)));
        match &self.kind {
            Kind::Squares(weights) => {
                let points = distinct([unit(size, 0, 0)].into_iter().chain(over(scale)));
                cuts.extend(points.iter().map(|point| {
                    let slope: Vec<Rational> = point.iter().zip(weights).map(|(z, weight)| z * weight).collect();
                    let value = slope.iter().zip(point).fold(Rational::ZERO, |sum, (slope, z)| sum + slope * z);
                    self.tangent(point, &value, &slope.iter().map(|half| half + half).collect::<Vec<_>>())
                }));
            }
            Kind::Curve(curve) => {
                let points = distinct([unit(1, 0, 0), unit(1, 0, 1)].into_iter().chain(over(scale)));
                cuts.extend(points.iter().filter_map(|point| self.curve_tangent(curve, point)));
                cuts.extend(far_slopes(curve).filter_map(|(slope, side)| self.asymptote(curve, slope, side)));
            }
            Kind::Norm => {
                let axes = (0..size).flat_map(|place| [unit(size, place, 1), unit(size, place, -1)]);
                let is_unit = |u: &Vec<Rational>| u.iter().fold(Rational::ZERO, |sum, u| sum + u.sqr()).is_one();
                let directions = distinct(axes.chain(over(vector::norm2(&z)).into_iter().filter(is_unit)));
                cuts.extend(directions.iter().map(|direction| self.ray(direction)));
            }
            Kind::Semidefinite(order) => {
                let axes: Vec<_> = (0..*order).map(|place| unit(*order, place, 1)).collect();
                let vectors = distinct(with_pairs(axes).into_iter().chain(with_pairs(null_vectors(&z))));
                cuts.extend(vectors.iter().filter_map(|vector| self.annulled(vector)));
            }
            Kind::Whole(_) => {}
        }
        cuts
    }

    /// For a function that is strictly convex at `point`.
    fn tangent(&self, point: &[Rational], value: &Rational, slope: &[Rational]) -> Cut {
        let offsets: Vec<Affine> = self.z.iter().zip(point).map(|(z, at)| z.clone() - &(&self.scale * at)).collect();
        let slack = self.height.clone() - &(&self.scale * value) - &Affine::combination(slope.iter().zip(&offsets));
        let face = offsets.into_iter().map(Row::zero).chain([Row::nonnegative(&self.scale)]);
        Cut { smooth_where: Some(self.scale.clone()), ..Cut::new(slack, face) }
    }

    fn curve_tangent(&self, curve: &Curve, point: &[Rational]) -> Option<Cut> {
        let at = float(&point[0]);
        let ((left, right), value) = (curve.slopes(at), curve.value(at));
        let is_strict = curve.slopes(at - 0.01).0 < left && right < curve.slopes(at + 0.01).1;
        (is_strict && left == right && at.abs() < 30.0 && value.abs() < 1e9).then_some(())?;
        Some(self.tangent(point, &simple(value)?, &[simple(left)?]))
    }

    /// The line that the curve nears for ever, and so meets only at a scale of zero.
    fn asymptote(&self, curve: &Curve, slope: f64, side: f64) -> Option<Cut> {
        bends_for_ever(curve, slope, side).then_some(())?;
        let far = |z: f64| plain(slope * side * z - curve.value(side * z), 10.0 / z);
        let intercept = match curve {
            Curve::Formula(_) => far(1e7).filter(|found| far(1e6).as_ref() == Some(found)),
            _ => simple(curve.conjugate(slope)),
        };
        let line = &self.z[0] * &simple(slope)? - &(&self.scale * &intercept?);
        let face = [Row::zero(self.scale.clone()), Row::nonnegative(&(&self.z[0] * &rational(side)))];
        Some(Cut::new(self.height.clone() - &line, face))
    }

    /// A norm equals its product with a unit vector only along that vector.
    fn ray(&self, direction: &[Rational]) -> Cut {
        let slack = self.height.clone() - &Affine::combination(direction.iter().zip(&self.z));
        let along = self.z.iter().zip(direction).map(|(z, share)| Row::zero(z.clone() - &(&self.height * share)));
        let face = along.chain([Row::nonnegative(&self.height)]);
        Cut { smooth_where: Some(self.height.clone()), ..Cut::new(slack, face) }
    }

    /// `v'*Z*v == 0` gives `Z*v == 0`, and leaves a smaller matrix.
    fn annulled(&self, vector: &[Rational]) -> Option<Cut> {
        let (order, dropped) = (vector.len(), vector.iter().position(|entry| !entry.is_zero())?);
        let image: Vec<Affine> =
            self.z.chunks(order).map(|column| Affine::combination(vector.iter().zip(column))).collect();
        let kept = self.z.iter().enumerate().filter(|(place, _)| place % order != dropped && place / order != dropped);
        let rest = Set::semidefinite(kept.map(|(_, entry)| entry.clone()).collect(), self.block);
        let slack = Affine::combination(vector.iter().zip(&image));
        Some(Cut { rest: Some(rest), ..Cut::new(slack, image.into_iter().map(Row::zero)) })
    }
}

fn with_pairs(mut vectors: Vec<Vec<Rational>>) -> Vec<Vec<Rational>> {
    let count = if vectors.len() <= MOST_PAIRED { vectors.len() } else { 0 };
    for (first, second) in (0..count).flat_map(|second| (0..second).map(move |first| (first, second))) {
        let pairs = || vectors[first].iter().zip(&vectors[second]);
        let both = [pairs().map(|(a, b)| a + b).collect(), pairs().map(|(a, b)| a - b).collect()];
        vectors.extend(both);
    }
    vectors
}

/// Fractions near the vectors that a symmetric matrix, by columns, takes nearly to zero.
fn null_vectors(entries: &[f64]) -> Vec<Vec<Rational>> {
    let order = entries.len().isqrt();
    let spectrum = (order > 0).then(|| factor::eigen(&Dense::from_column_slice(order, order, entries))).flatten();
    let Some((values, vectors)) = spectrum else { return Vec::new() };
    let nullity = values.iter().filter(|value| **value <= 1e-5 * vector::norm_inf(&values).max(1.0)).count();
    let null = vectors.columns(0, nullity);
    // The projection onto a space does not depend on its basis, and so is rational if the space is.
    let projection = null * null.transpose();
    let scaled = projection.column_iter().filter(|column| column.amax() > 1e-3).map(|column| {
        let largest = column[column.iamax()];
        roundings(&column.iter().map(|entry| entry / largest).collect::<Vec<_>>()).into_iter().nth(1)
    });
    distinct(scaled.flatten())
}
