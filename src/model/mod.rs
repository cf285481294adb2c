//! From a syntax tree to a problem: names, shapes, data and paper spellings.

mod arrays;
mod binders;
mod calls;
mod declare;
mod expression;
mod formula;
mod infer;
mod labels;
mod load;
mod new_rows;
mod preamble;
mod problem;
mod scope;
pub mod spelling;

pub use formula::{Formula, Point};
pub use load::DataFile;
pub use preamble::{Preamble, has_word};
pub use problem::{Given, Inputs, Labelled, Problem};
pub use scope::{MAX_NODES, Scope, nearest, template};
