use crate::atoms::{ABS, NONZERO, NORM_INF, NORM_P, POWER};
use crate::expr::{Atom, Evaluator, Expr, Param, Semantics, build};

/// `norm`
pub static NORM: Atom = Atom {
    name: "norm",
    summary: "The p-norm of a vector. Below p = 1 it is not convex, and at 0 it counts nonzeros.",
    params: &[("x", Param::Any), ("p", Param::Scalar)],
    defaults: &[2],
    semantics: Semantics::Built(|args| norm(&args[0], &args[1])),
    definition: "sum(abs(x).^p)^(1/p)",
    ..Atom::BLANK
};

/// # Errors
/// On a matrix, where it has two readings, and for a negative `order`.
pub fn norm(of: &Expr, order: &Expr) -> Result<Expr, String> {
    if of.shape().is_matrix() {
        return Err("this norm of a matrix has two readings: write `norm_fro`, `norm1` or `norm_inf` to take it entry by entry, `sigma_max` for the spectral norm, or `norm_nuc`".into());
    }
    if !order.is_constant() {
        return Err("the order of a norm cannot hold a variable".into());
    }
    match Evaluator::new().scalar(order).unwrap_or(2.0) {
        0.0 => Ok(build::total(&NONZERO.of([of]))),
        ..0.0 => Err("the order of a norm cannot be negative".into()),
        ..1.0 => Ok(POWER.of([&build::total(&POWER.of([&ABS.of([of]), order])), &order.pow(-1)])),
        f64::INFINITY => Ok(NORM_INF.of([of])),
        _ => Ok(NORM_P.of([of, order])),
    }
}
