//! Functions with numbers in place of parameters: their values, prox maps and cone forms.
//!
//! Atoms say which of these they are, and engines see nothing else.

mod curve;
mod function;
pub mod vector;

pub use curve::{Curve, Jet, Piece, PiecewiseQuadratic, Smooth};
pub use function::{Base, Form, Function};
pub use vector::VectorFunction;
