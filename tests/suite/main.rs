//! The integration tests, in one binary.

mod data;
mod mutations;
mod syntax;
