//! Every function, in every form, against the definition of the prox.

use super::vector::*;
use super::{Base, Curve, Form, Group, Jet, Piece, PiecewiseQuadratic, Smooth};
use crate::linalg::Dense;
use crate::linalg::vector::{dot, norm_inf};
use fastrand::Rng;
use std::sync::Arc;

const INF: f64 = f64::INFINITY;
pub const FORMS: [Form; 4] = [Form::Plain, Form::Epigraph, Form::Perspective, Form::PerspectiveEpigraph];

/// `sqrt(1 + z^2)`
#[derive(Debug)]
struct Hyperbola;

impl Smooth for Hyperbola {
    fn knots(&self) -> &[f64] {
        &[-INF, INF]
    }

    fn jet(&self, _piece: usize, z: f64) -> Jet {
        let value = z.hypot(1.0);
        Jet { value, slope: if z.is_finite() { z / value } else { z.signum() }, curvature: value.powi(-3) }
    }
}

fn piecewise(knots: &[f64], pieces: &[[f64; 3]]) -> Curve {
    let pieces = pieces.iter().map(|&[square, linear, constant]| Piece { square, linear, constant }).collect();
    Curve::Quadratic(PiecewiseQuadratic { knots: knots.to_vec(), pieces })
}

fn curves() -> Vec<Curve> {
    let mut all = vec![Curve::Exp, Curve::NegLog, Curve::Entropy, Curve::Logistic, Curve::Cosh, Curve::square(0.5)];
    all.extend([Curve::AbsPower(1.5), Curve::AbsPower(3.0), Curve::Power(2.5), Curve::Power(0.5), Curve::Power(-1.0)]);
    all.extend([Curve::interval(-1.0, 2.0), Curve::interval(1.0, 1.0), Curve::interval(0.0, INF)]);
    all.push(piecewise(&[-INF, 0.0, INF], &[[0.0, -1.0, 0.0], [0.0, 1.0, 0.0]]));
    all.push(piecewise(&[-INF, -1.0, 1.0, 3.0], &[[0.0, -2.0, -1.0], [1.0, 0.0, 0.0], [0.0, 3.0, -2.0]]));
    all.push(Curve::Formula(Arc::new(Hyperbola)));
    all
}

pub fn base(function: impl VectorFunction) -> Base {
    Base::Vector(Arc::new(function))
}

/// Each base with the width of its argument.
pub fn bases() -> Vec<(Base, usize)> {
    let mut all: Vec<_> = curves().into_iter().map(|curve| (Base::Curve(curve), 2)).collect();
    let (descending, mixed) = (vec![2.0, 1.0, 1.0, 0.0], vec![0.5, -1.0, 2.0, 0.5]);
    let vectors = [base(Norm2), base(NormInf), base(NormP(1.5)), base(NormP(4.0)), base(Max), base(LogSumExp)];
    all.extend(vectors.map(|base| (base, 4)));
    all.extend([base(SumLargest(2.5)), base(NegGeoMean), base(TotalVariation)].map(|base| (base, 4)));
    all.extend([base(SortedL1(descending.clone())), base(SortedL1Dual(descending))].map(|base| (base, 4)));
    all.extend([base(DotSort(mixed.clone())), base(MajorizationGap(mixed))].map(|base| (base, 4)));
    all.push((Base::Quadratic(Dense::from_row_slice(2, 2, &[1.0, 2.0, 2.0, 4.0]).into()), 2));
    for inner in [Base::Curve(Curve::interval(0.0, INF)), Base::Curve(Curve::NegLog), base(Max)] {
        all.push((base(Eigen { order: 3, inner }), 9));
    }
    all.push((base(Singular { rows: 3, cols: 2, inner: base(NormInf) }), 6));
    all.push((base(Singular { rows: 2, cols: 3, inner: Base::Curve(Curve::AbsPower(3.0)) }), 6));
    all
}

/// Whole numbers give zeros and ties.
pub fn draw(rng: &mut Rng, size: usize, whole: bool) -> Vec<f64> {
    (0..size).map(|_| if whole { f64::from(rng.i8(-2..=2)) } else { 6.0 * rng.f64() - 3.0 }).collect()
}

fn each_case(mut check: impl FnMut(Group, &mut Rng, usize, f64)) {
    let mut rng = Rng::with_seed(1);
    for (base, width) in bases() {
        for form in FORMS {
            for step in [0.03, 0.7, 1.0, 9.0] {
                let (weight, unit) = (0.5 + rng.f64(), [1.0, 0.5, 2.0][rng.usize(..3)]);
                check(Group { base: &base, form, weight, unit }, &mut rng, width + form.extras(), step);
            }
        }
    }
}

#[test]
fn the_shift_of_a_prox_is_a_subgradient() {
    each_case(|group, rng, size, step| {
        let points: Vec<_> = (0..12).map(|k| draw(rng, size, k % 2 == 0)).collect();
        let contacts: Vec<_> = points.iter().map(|z| group.contact(z, step, false)).collect();
        let values: Vec<_> = contacts.iter().map(|contact| group.value(&contact.point)).collect();
        for ((z, contact), value) in points.iter().zip(&contacts).zip(&values) {
            assert!(value.is_finite(), "{group:?} at {z:?}, step {step}: {:?}", contact.point);
            let lost: Vec<f64> = (0..size).map(|i| z[i] - contact.point[i] - contact.shift[i]).collect();
            assert!(norm_inf(&lost) < 1e-12, "{group:?} at {z:?}, step {step}: {lost:?}");
            let nearby = (0..6).map(|_| {
                let moved: Vec<f64> = z.iter().map(|z| z + 1e-3 * (rng.f64() - 0.5)).collect();
                group.contact(&moved, step, false).point
            });
            for other in contacts.iter().map(|other| other.point.clone()).chain(nearby) {
                let rise = dot(&contact.shift, &other) - dot(&contact.shift, &contact.point);
                assert!(step * (group.value(&other) - value) >= rise - 1e-10, "{group:?} at {z:?}, step {step}");
            }
        }
    });
}

#[test]
fn stiffness_is_the_derivative_of_the_shift() {
    each_case(|group, rng, size, step| {
        for _ in 0..4 {
            let (z, change) = (draw(rng, size, false), draw(rng, size, false));
            let shift_at = |by: f64| {
                let moved: Vec<f64> = z.iter().zip(&change).map(|(z, change)| z + by * change).collect();
                group.contact(&moved, step, false).shift
            };
            let (after, before) = (shift_at(1e-6), shift_at(-1e-6));
            let predicted = group.contact(&z, step, true).stiffness.times(&change);
            let error: Vec<f64> = (0..size).map(|i| (after[i] - before[i]) / 2e-6 - predicted[i]).collect();
            assert!(norm_inf(&error) < 1e-5, "{group:?} at {z:?}, step {step}: {error:?}");
        }
    });
}

#[test]
fn a_curve_brackets_its_prox_at_extreme_arguments() {
    let sizes = [1e-100, 1e-12, 1e-3, 1.0, 40.0, 1e12, 1e100];
    for curve in curves() {
        for (z, step) in sizes.iter().flat_map(|&z| sizes.iter().flat_map(move |&step| [(z, step), (-z, step)])) {
            let u = curve.prox(z, step);
            let (nudge, noise) = (1e-13 * u.abs() + 1e-300, 1e-13 * z.abs());
            let (below, above) = (u - nudge, u + nudge);
            assert!(below + step * curve.slopes(below).0 <= z + noise, "{curve:?} at {z}, step {step}: {u}");
            assert!(above + step * curve.slopes(above).1 >= z - noise, "{curve:?} at {z}, step {step}: {u}");
            assert_eq!(curve.prox(z, 0.0), z.clamp(curve.domain().0, curve.domain().1));
        }
    }
}

#[test]
fn fenchel_young_is_an_equality_at_a_prox() {
    for curve in curves() {
        for z in [-7.0, -1.0, 0.0, 0.3, 2.0, 11.0] {
            let contact = curve.contact(z, 0.5);
            let (u, y) = (contact.point, contact.shift / 0.5);
            assert!((curve.value(u) + curve.conjugate(y) - u * y).abs() < 1e-12, "{curve:?} at {z}");
        }
    }
    assert_eq!([Curve::Exp.conjugate(0.0), Curve::NegLog.conjugate(0.0), Curve::Exp.conjugate(-1.0)], [0.0, INF, INF]);
}

#[test]
fn values_match_their_definitions() {
    let z = [3.0, -4.0, 0.0, 1.0];
    let cases = [
        (base(Norm2), 26f64.sqrt()),
        (base(NormInf), 4.0),
        (base(NormP(3.0)), 92f64.cbrt()),
        (base(Max), 3.0),
        (base(LogSumExp), z.iter().map(|z: &f64| z.exp()).sum::<f64>().ln()),
        (base(SumLargest(1.5)), 3.5),
        (base(TotalVariation), 12.0),
        (base(SortedL1(vec![3.0, 2.0, 1.0, 1.0])), 19.0),
        (base(SortedL1Dual(vec![3.0, 2.0, 1.0, 1.0])), 1.4),
        (base(DotSort(vec![0.0, 2.0, -1.0, 1.0])), 11.0),
        (base(MajorizationGap(vec![0.0, 2.0, -1.0, 0.5])), 1.5),
        (base(Eigen { order: 2, inner: base(Max) }), 2.0 + 5f64.sqrt()),
        (base(Singular { rows: 2, cols: 2, inner: base(Norm2) }), 26f64.sqrt()),
    ];
    for (base, value) in cases {
        assert!((base.value(&z) - value).abs() < 1e-13, "{base:?}");
    }
    assert!((NegGeoMean.value(&[1.0, 2.0, 4.0]) + 2.0).abs() < 1e-15);
    assert_eq!(NegGeoMean.value(&z), INF);
}
