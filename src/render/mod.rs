//! Results as text, LaTeX and JSON.
//!
//! Each kind of result is laid out once, as a [`Document`], which then prints as text or as LaTeX.

pub mod catalogue;
mod document;
pub mod dual;
mod error;
pub mod function;
pub mod grade;
pub mod json;
pub mod kkt;
pub mod latex;
pub mod method;
pub mod numbers;
pub mod path;
pub mod plot;
mod reasons;
pub mod report;
mod sides;
pub mod solution;
mod text;
pub mod verdict;

pub use document::{Block, Document, Line, Listing};
pub use error::{Error, Source};
