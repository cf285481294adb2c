//! The integration tests, in one binary.

mod data;
mod syntax;
