//! Conjugate and prox rules. Each checks its conditions, and records its step with its result.

mod conjugate;
mod context;
mod gradient;
mod orthant;
mod parts;
mod prox;
pub mod quadratic;
pub mod scalar;
mod smooth;
pub mod spectral;
pub mod structure;
mod tidy;

pub use conjugate::Conjugation;
pub use context::{Calculus, Conjugate, Step};
pub use gradient::gradient;
pub use smooth::is_smooth;
pub use tidy::{tidy, tidy_constraints, with_signs_of_scales};
