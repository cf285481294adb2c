//! Constructors that simplify. Their operands' shapes must fit: `model` checks what users write.
//!
//! The operators `+`, `-`, `*` and `/` on [`Expr`](super::Expr) act entry by entry, and scalars broadcast.

mod add;
mod blocks;
mod call;
mod expand;
mod linear;
mod matmul;
mod operators;
mod product;
mod total;

pub use add::add;
pub use blocks::{Cell, cells, column, embed, entry, literal_entries, slice, stack};
pub use call::{apply, call, extremum, indicator, piecewise, unspecified};
pub use expand::expand;
pub use linear::{cumsum, diagonal, diagonal_matrix, diff, identity, linear, reshape, transpose};
pub use matmul::matmul;
pub use product::product;
pub use total::{dot, total};
