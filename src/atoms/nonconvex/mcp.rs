use crate::expr::{Atom, Interval, Monotone, Param, Semantics};

/// `mcp`
pub static MCP: Atom = Atom {
    name: "mcp",
    summary: "The minimax concave penalty (Zhang 2010).",
    params: &[("x", Param::Any), ("lambda", Param::Scalar), ("gamma", Param::Scalar)],
    requires: "lambda >= 0, gamma > 0",
    semantics: Semantics::Entrywise(|a| {
        let size = a[0].abs().min(a[1] * a[2]);
        a[1] * size - size * size / (2.0 * a[2])
    }),
    definition: "piecewise(abs(x) <= gamma*lambda: lambda*abs(x) - x^2/(2*gamma), else: gamma*lambda^2/2)",
    range: Interval::NONNEGATIVE,
    monotone: Monotone::Absolute,
    even: true,
    conjugate: "indicator(y == 0)",
    ..Atom::BLANK
};
