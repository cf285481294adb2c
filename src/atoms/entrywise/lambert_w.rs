use crate::expr::{Atom, Interval, Monotone, Semantics};

/// `lambert_w`
pub static LAMBERT_W: Atom = Atom {
    name: "lambert_w",
    summary: "Lambert's W: the w >= -1 with w*exp(w) = x.",
    semantics: Semantics::Entrywise(|x| value(x[0])),
    domain: Interval::closed(BRANCH_POINT, f64::INFINITY),
    range: Interval::closed(-1.0, f64::INFINITY),
    monotone: Monotone::Increasing,
    derivative: "exp(-lambert_w(x))/(1 + lambert_w(x))",
    simplify: |args| args[0].is_zero().then(|| 0.into()),
    ..Atom::BLANK
};

const BRANCH_POINT: f64 = -1.0 / std::f64::consts::E;

/// By the iteration of Iacono and Boyd, which converges from any start with the right sign.
fn value(x: f64) -> f64 {
    match x {
        ..BRANCH_POINT => f64::NEG_INFINITY,
        BRANCH_POINT => -1.0,
        _ if x.abs() < 1e-17 || !x.is_finite() => x,
        _ => {
            let near_branch = (2.0 * (1.0 - x / BRANCH_POINT)).sqrt() - 1.0;
            let start = if x < -0.25 { near_branch.max(-1.0 + 1e-9) } else { x.ln_1p() };
            (0..8).fold(start, |w, _| w / (1.0 + w) * (1.0 + (x / w).ln()))
        }
    }
}

/// `lambert_w(exp(x))`, for any `x`: the `w` with `w + log(w) = x`.
pub fn wright_omega(x: f64) -> f64 {
    if x < 500.0 { value(x.exp()) } else { crate::prox::large_omega(x) }
}
