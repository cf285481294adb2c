//! Exact reasoning about functions of one number, with parameters as names.

mod algebra;
mod factor;
mod limit;
mod monomial;
mod normal;
mod pieces;
mod reasoner;
mod sign;
mod solve;

pub(super) use algebra::{infinity, is_infinite, shortest};
pub(super) use pieces::Pieces;
pub(super) use reasoner::{Licence, Reasoner, Span};
pub(super) use sign::{Ask, Found};
