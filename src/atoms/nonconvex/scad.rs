use crate::expr::{Atom, Interval, Monotone, Param, Semantics};

/// `scad`
pub static SCAD: Atom = Atom {
    name: "scad",
    summary: "The smoothly clipped absolute deviation (Fan and Li 2001).",
    params: &[("x", Param::Any), ("lambda", Param::Scalar), ("gamma", Param::Scalar)],
    requires: "lambda >= 0, gamma > 1",
    semantics: Semantics::Entrywise(|a| {
        let (lambda, gamma) = (a[1], a[2]);
        let size = a[0].abs().min(gamma * lambda);
        lambda * size - (size - lambda).max(0.0).powi(2) / (2.0 * (gamma - 1.0))
    }),
    definition: "piecewise(abs(x) <= lambda: lambda*abs(x), abs(x) <= gamma*lambda: (2*gamma*lambda*abs(x) - x^2 - lambda^2)/(2*(gamma - 1)), else: (gamma + 1)*lambda^2/2)",
    range: Interval::NONNEGATIVE,
    monotone: Monotone::Absolute,
    even: true,
    conjugate: "indicator(y == 0)",
    ..Atom::BLANK
};
