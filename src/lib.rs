//! Fenchel duality for convex problems written as on paper.
//!
//! A [`Model`] is a problem in the language of the `fenchel` command, with values for its parameters.
//! Solving it derives the dual, solves both problems, and proves the [`Answer`] by the gap between them.
//!
//! ```
//! use fenchel::nalgebra::{dmatrix, dvector};
//! use fenchel::{Model, Status};
//!
//! let lasso = "
//!     param A[m, n], b[m], lambda > 0
//!     var x[n]
//!     minimize 1/2*||A*x - b||^2 + lambda*||x||_1";
//! let answer = Model::new(lasso)
//!     .set("A", dmatrix![1.0, 0.0; 0.0, 2.0])
//!     .set("b", dvector![3.0, 0.25])
//!     .set("lambda", 1.0)
//!     .solve()?;
//!
//! assert_eq!(answer.status, Status::Optimal);
//! assert!((answer.primal_value - 2.53125).abs() < 1e-7);
//! assert!((answer.vector("x").unwrap() - dvector![2.0, 0.0]).norm() < 1e-4);
//! # Ok::<(), fenchel::Error>(())
//! ```
//!
//! [`conjugate`] and [`prox()`] give the formulas for one function.
//!
//! The modules are the stages of the pipeline, for those who need more than this. In order they are [`linalg`],
//! [`prox`](mod@prox), [`data`], [`syntax`], [`expr`], [`atoms`], [`model`], [`calculus`], [`duality`], [`solve`],
//! [`analysis`], [`check`] and [`render`], and each uses only those before it.

pub mod analysis;
mod api;
pub mod atoms;
pub mod calculus;
pub mod check;
pub mod data;
pub mod duality;
pub mod expr;
pub mod linalg;
pub mod model;
pub mod prox;
pub mod render;
pub mod solve;
pub mod syntax;

pub use api::{Answer, Model, conjugate, on_large_stack, prox};
pub use expr::Value;
pub use render::Error;
pub use solve::{Options, Status};
pub use {nalgebra, nalgebra_sparse};

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct Manual;
