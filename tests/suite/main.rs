//! The integration tests, in one binary.

mod command;
mod data;
mod mutations;
mod scalar;
mod syntax;
