//! Fenchel duality for convex problems written as on paper.

pub mod atoms;
pub mod data;
pub mod expr;
pub mod linalg;
pub mod prox;
pub mod solve;
pub mod syntax;
