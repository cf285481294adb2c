//! The certificate, the engines and the textbook methods.

mod certificate;
mod driver;
pub mod general;
mod inner;
mod lower;
pub mod methods;
mod nonconvex;
pub mod path;
mod predict;
mod program;
mod search;
mod solution;
pub mod structured;

pub use driver::{Solver, search, solve};
pub use inner::evaluator;
pub use lower::{Columns, Lowered};
pub use predict::predict;
pub use program::{Block, Point, Program};
pub use search::{Ending, Judge, Limits, Reading, Run};
pub use solution::{Conflict, Options, Progress, Reason, Solution, Status};
