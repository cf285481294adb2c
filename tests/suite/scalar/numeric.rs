//! Curves and minima, at the places where a formula alone gives no answer.

use super::{Function, is_close};
use fenchel::calculus::scalar::{self, Curves};
use fenchel::expr::{Evaluator, Expr, Interval, Lambda, Monotone, Over, Shape, Value};
use fenchel::prox::Curve;

const INF: f64 = f64::INFINITY;

fn curve(text: &str) -> Curve {
    scalar::curve(&Function::read(text).lambda, 0, &Evaluator::new()).unwrap()
}

#[test]
fn a_curve_has_its_limits_at_the_ends_of_its_domain() {
    // The value and the slope at each end. Only a slope has a meaning at infinity.
    let cases = [
        ("-entr(x) - x", [(0.0, -INF), (INF, INF)]),
        ("-log(x) - log(1 - x)", [(INF, -INF), (INF, INF)]),
        ("sqrt(1 + x^2)", [(INF, -1.0), (INF, 1.0)]),
        ("-sqrt(1 - x^2)", [(0.0, -INF), (0.0, INF)]),
        ("x*asinh(x) - sqrt(1 + x^2)", [(INF, -INF), (INF, INF)]),
        ("2*inv_pos(-x)", [(INF, 0.0), (INF, INF)]),
        ("x - log(1 + x)", [(INF, -INF), (INF, 1.0)]),
        ("lambert_w(exp(x)) + lambert_w(exp(x))^2/2", [(INF, 0.0), (INF, INF)]),
    ];
    for (text, ends) in cases {
        let curve = curve(text);
        let (lower, upper) = curve.domain();
        for ((piece, end), (value, slope)) in [(0, lower), (curve.knots().len() - 2, upper)].into_iter().zip(ends) {
            let jet = curve.jet(piece, end);
            assert!(is_close(jet.slope, slope) && (end.is_infinite() || is_close(jet.value, value)), "{text}: {jet:?}");
        }
    }
}

#[test]
fn derivatives_agree_with_differences() {
    for text in ["x*asinh(x) - sqrt(1 + x^2)", "2*abs(x)^(4/3)", "logistic(2*x) + cosh(x)", "lambert_w(3*exp(x))"] {
        let (f, curve) = (Function::read(text), curve(text));
        for x in [-1.3, 0.4, 2.5] {
            let [left, value, right] = [x - 1e-4, x, x + 1e-4].map(|x| f.value(x, &Evaluator::new()));
            let jet = curve.jet(curve.piece_at(x).unwrap(), x);
            assert!(is_close(jet.value, value) && is_close(jet.slope, (right - left) / 2e-4), "{text} at {x}");
            assert!((jet.curvature - (left - 2.0 * value + right) / 1e-8).abs() < 1e-5, "{text} at {x}");
        }
    }
}

#[test]
fn engines_get_the_most_specific_curve() {
    assert!(matches!(curve("max(x^2, 2*x + 3)"), Curve::Quadratic(found) if found.knots == [-INF, -1.0, 3.0, INF]));
    assert!(matches!(curve("indicator(x == 2)"), Curve::Quadratic(found) if found.knots == [2.0, 2.0]));
    assert!(matches!(curve("x^4"), Curve::AbsPower(4.0)));
    assert!(matches!(curve("x^3 + indicator(x >= 0)"), Curve::Power(3.0)));
    assert!(matches!(curve("-log(x)"), Curve::NegLog));
    assert!(matches!(curve("exp(x) + indicator(x >= 0)"), Curve::Formula(_)));
}

#[test]
fn each_entry_has_its_own_knots() {
    let z = Expr::variable("z", Shape::SCALAR);
    let like = Expr::variable("like", Shape::fixed(2, 1));
    let centre = Expr::parameter_like("centre", &like, Value::vector(vec![-2.0, 3.0]));
    let abs = |arg: &Expr| fenchel::atoms::ABS.of([arg]);
    let f = Lambda::new(&z, abs(&z) + abs(&(&z - &centre)) * 2, Over::Entries);
    let curves = Curves::new(&f, &Evaluator::new()).unwrap();
    assert_eq!(curves.at(0).unwrap().knots(), [-INF, -2.0, 0.0, INF]);
    assert_eq!(curves.at(1).unwrap().knots(), [-INF, 0.0, 3.0, INF]);
    assert_eq!(curves.minimum(1).unwrap().points, [3.0]);
}

#[test]
fn a_minimum_says_whether_and_where_it_is_attained() {
    let cases: [(&str, f64, &[f64]); 7] = [
        ("exp(x)", 0.0, &[]),
        ("sqrt(1 + x^2) - x", 0.0, &[]),
        ("-log(x)", -INF, &[]),
        ("inv_pos(-x) - x", 2.0, &[-1.0]),
        ("x^4 - 2*x^2", -1.0, &[-1.0, 1.0]),
        ("piecewise(x <= 0: 1, else: x)", 0.0, &[]),
        ("log(x)^2 + indicator(x <= -1)", INF, &[]),
    ];
    for (text, value, points) in cases {
        let found = scalar::minimum(&Function::read(text).lambda, 0, &Evaluator::new()).unwrap();
        let is_same =
            found.points.len() == points.len() && found.points.iter().zip(points).all(|(a, b)| is_close(*a, *b));
        assert!(is_close(found.value, value) && is_same, "{text}: {found:?}");
    }
}

#[test]
fn the_outside_of_a_domain_counts_towards_monotonicity() {
    let cases = [
        ("x^2", Interval::NONNEGATIVE, Monotone::Increasing),
        ("x^2 + indicator(x >= 0)", Interval::ALL, Monotone::Neither),
        ("-log(1 - x)", Interval::ALL, Monotone::Increasing),
        ("inv_pos(x)", Interval::ALL, Monotone::Decreasing),
        ("1/x", Interval::ALL, Monotone::Neither),
        ("norm0(x)", Interval::NONNEGATIVE, Monotone::Increasing),
    ];
    for (text, on, expected) in cases {
        let f = Function::read(text);
        assert_eq!(scalar::profile(&f.lambda, on, &f.facts()).monotone, expected, "{text}");
    }
}

#[test]
fn the_conjugate_of_two_barriers_keeps_its_digits_far_out() {
    let conjugate = Function::read("-log(x) - log(1 - x)").conjugate().unwrap();
    for size in [1e6, 1e9] {
        let tail = -1.0 - f64::ln(size) - 1.0 / size;
        assert!((conjugate.value(-size, &Evaluator::new()) - tail).abs() < 1e-6);
        assert!((conjugate.value(size, &Evaluator::new()) - size - tail).abs() < 1e-6);
    }
}

#[test]
fn lamberts_w_of_an_exponential_does_not_overflow() {
    let w = Function::read("lambert_w(2*exp(x))").value(5000.0, &Evaluator::new());
    assert!(is_close(w + w.ln(), 5000.0 + 2f64.ln()));
}
