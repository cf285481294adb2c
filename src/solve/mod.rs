//! The certificate, the engines and the textbook methods.

mod driver;
pub mod general;
mod program;
mod search;
mod solution;
pub mod structured;

pub use driver::{Solver, solve};
pub use program::{Block, Point, Program};
pub use search::{Ending, Judge, Limits, Run};
pub use solution::{Conflict, Options, Progress, Reason, Solution, Status};
