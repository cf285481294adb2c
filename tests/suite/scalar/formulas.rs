//! How results read.

use super::{Derived, Function, symbolic_step};
use std::fmt::Write;

const FUNCTIONS: [&str; 23] = [
    "lambda*abs(x) + mu/2*x^2",
    "lambda*norm0(x) + mu/2*x^2",
    "lambda*norm0(x) + indicator(abs(x) <= M)",
    "lambda*abs(x) + indicator(-1 <= x <= 2)",
    "indicator(l <= x <= u)",
    "mcp(x, lambda, gamma)",
    "scad(x, lambda, gamma)",
    "param epsilon > 0; pos(abs(x) - epsilon)",
    "x^2 + indicator(abs(x) <= 3)",
    "max(x^2, 2*x + 3)",
    "hinge(x)^2",
    "param p > 1; abs(x)^p/p",
    "x^4",
    "-sqrt(x)",
    "sqrt(1 + x^2)",
    "-mu*log(b - x)",
    "x*log(x) + (1 - x)*log(1 - x)",
    "exp(x) + x^2/2",
    "exp(abs(x))",
    "log(cosh(x))",
    "log(exp(x) + exp(-x))",
    "x^2/(1 + abs(x))",
    "inv_pos(x) + pos(x) + indicator(abs(x) <= 4)",
];

#[test]
fn results_read_as_a_person_would_write_them() {
    let shown = |found: Option<Derived>| {
        found.map_or("none".into(), |found| {
            let assumptions: Vec<String> = found.assumptions.iter().map(ToString::to_string).collect();
            format!("{}  [{}]", found.body, assumptions.join(", "))
        })
    };
    let mut table = String::new();
    for text in FUNCTIONS {
        let f = Function::read(text);
        writeln!(table, "{text}\n  conj  {}\n  prox  {}", shown(f.conjugate()), shown(f.prox(&symbolic_step())))
            .unwrap();
    }
    insta::assert_snapshot!(table);
}
