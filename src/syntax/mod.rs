//! Text to a syntax tree with spans. The grammar is `grammar/fenchel.ebnf`.

pub mod ast;
mod diagnostic;

pub use diagnostic::{Diagnostic, Span};

/// Parses a problem file, or the statements and final expression of a command's `EXPR`.
///
/// # Errors
/// Every syntax error found, in order.
pub fn parse(_text: &str) -> Result<Vec<ast::Statement>, Vec<Diagnostic>> {
    todo!()
}
