//! The integration tests, in one binary.

mod check;
mod command;
mod course;
mod data;
mod duals;
mod laws;
mod mutations;
mod path;
mod random;
mod scalar;
mod solving;
mod structure;
mod syntax;
