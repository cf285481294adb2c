use crate::atoms::parts::whole;
use crate::expr::{Atom, Curvature, Monotone, Semantics};
use crate::prox::vector::LogSumExp;

/// `log_sum_exp`
pub static LOG_SUM_EXP: Atom = Atom {
    name: "log_sum_exp",
    summary: "The soft maximum, log(sum(exp(x))).",
    semantics: Semantics::Numeric(|_, _| whole(LogSumExp)),
    definition: "log(sum(exp(x)))",
    curvature: Curvature::Convex,
    monotone: Monotone::Increasing,
    symmetric: true,
    conjugate: "-sum(entr(y)) + indicator(y >= 0, sum(y) == 1)",
    simplify: |args| args[0].is_scalar().then(|| args[0].clone()),
    derivative: "exp(x - log_sum_exp(x))",
    ..Atom::BLANK
};
