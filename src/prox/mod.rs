//! Functions with numbers in place of parameters: their values, prox maps and cone forms.
//!
//! Atoms say which of these they are, and engines see nothing else.

mod base;
pub mod cones;
mod curve;
mod curve_cones;
mod curve_conjugate;
mod curve_prox;
mod function;
mod group;
mod root;
mod stiffness;
#[cfg(test)]
pub(crate) mod tests;
pub mod vector;

pub use base::{Base, Contact};
pub use curve::{Curve, Jet, Piece, PiecewiseQuadratic, Smooth};
pub use curve_prox::CurveContact;
pub use function::{Form, Function};
pub use group::Group;
pub(crate) use root::{large_omega, newton};
pub use stiffness::{Outer, Product, Stiffness};
pub use vector::VectorFunction;
