//! Text to a syntax tree with spans. The grammar is `grammar/fenchel.ebnf`.

pub mod ast;
mod diagnostic;
#[cfg(test)]
mod grammar_tests;
mod lexer;
mod parser;
mod spelling;
mod token;

pub use diagnostic::{Diagnostic, Span};
pub use parser::MAX_NESTING;
pub use spelling::plain_name;

use parser::Parser;

/// Parses the statements and final expression of a command's `EXPR`, or a problem file.
///
/// A statement that starts with `min(` or `max(` is a call, unless the text has `subject to`.
///
/// # Errors
/// Every syntax error found, in order.
pub fn parse(text: &str) -> Result<Vec<ast::Statement>, Vec<Diagnostic>> {
    Parser::new(text).statements(false)
}

/// Parses text that is known to be a problem file: `min (x - 1)^2` is an objective, and a bare expression an error.
///
/// # Errors
/// Every syntax error found, in order.
pub fn parse_problem(text: &str) -> Result<Vec<ast::Statement>, Vec<Diagnostic>> {
    Parser::new(text).statements(true)
}

/// The text of a file: UTF-8, or UTF-16 if it starts with that byte-order mark.
pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}
