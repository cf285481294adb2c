//! Conjugate and prox rules. Each checks its conditions, and records its step with its result.

mod context;
pub mod scalar;

pub use context::{Calculus, Conjugate, Step};

use crate::expr::Expr;

impl Calculus<'_> {
    /// The conjugate of the scalar `f`, a function of the variable `x`, in the variable `y` of the same shape.
    ///
    /// Where no rule gives a closed form, it is the exact `supremum`.
    pub fn conjugate(&self, _f: &Expr, _x: &Expr, _y: &Expr) -> Conjugate {
        todo!()
    }

    /// The biconjugate, in `x`.
    pub fn biconjugate(&self, _f: &Expr, _x: &Expr, _y: &Expr) -> Expr {
        todo!()
    }

    /// `argmin_u step*f(u) + ||u - x||^2/2`, in `x`. Where no rule gives a closed form, it is that `argmin`.
    pub fn prox(&self, _f: &Expr, _x: &Expr, _step: &Expr) -> Expr {
        todo!()
    }
}
