//! Fenchel duality for convex problems written as on paper.

pub mod data;
pub mod linalg;
pub mod prox;
pub mod solve;
pub mod syntax;
