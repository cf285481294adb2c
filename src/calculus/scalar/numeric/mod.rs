//! Functions of one number whose parameters have values.

mod arcs;
mod curve;
mod enclose;
mod minimum;
mod source;
mod split;
mod tape;

pub use arcs::{Arc, arcs};
pub use curve::Curves;
pub(super) use source::Source;
pub(super) use tape::Tape;
