//! The certificate, the engines and the textbook methods.

pub mod general;
mod program;
mod search;
pub mod structured;

pub use program::{Block, Point, Program};
pub use search::{Ending, Judge, Limits, Run};
