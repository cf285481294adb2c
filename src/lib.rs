//! Fenchel duality for convex problems written as on paper.

pub mod analysis;
pub mod atoms;
pub mod calculus;
pub mod data;
pub mod duality;
pub mod expr;
pub mod linalg;
pub mod model;
pub mod prox;
pub mod render;
pub mod solve;
pub mod syntax;
