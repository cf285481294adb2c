use crate::expr::{Atom, Curvature, Interval, Monotone, Param, Semantics};
use crate::prox::{Curve, Piece, PiecewiseQuadratic};

/// `huber`
pub static HUBER: Atom = Atom {
    name: "huber",
    summary: "Huber's loss: a square near zero, and linear beyond M.",
    params: &[("x", Param::Any), ("M", Param::Like)],
    defaults: &[1],
    requires: "M >= 0",
    semantics: Semantics::Entrywise(
        |a| if a[0].abs() <= a[1] { a[0] * a[0] } else { a[1] * (2.0 * a[0].abs() - a[1]) },
    ),
    definition: "piecewise(x <= -M: -2*M*x - M^2, x <= M: x^2, else: 2*M*x - M^2)",
    range: Interval::NONNEGATIVE,
    curvature: Curvature::Convex,
    monotone: Monotone::Absolute,
    even: true,
    conjugate: "y^2/4 + indicator(abs(y) <= 2*M)",
    prox: "x - 2*t*clip(x/(1 + 2*t), -M, M)",
    curve: Some(|others| {
        let bend = others[0];
        let line = |linear| Piece { square: 0.0, linear, constant: -bend * bend };
        let pieces = vec![line(-2.0 * bend), Piece { square: 1.0, ..Piece::default() }, line(2.0 * bend)];
        match bend > 0.0 {
            true => Curve::Quadratic(PiecewiseQuadratic {
                knots: vec![f64::NEG_INFINITY, -bend, bend, f64::INFINITY],
                pieces,
            }),
            false => Curve::square(0.0),
        }
    }),
    derivative: "2*clip(x, -M, M)",
    ..Atom::BLANK
};
