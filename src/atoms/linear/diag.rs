use crate::atoms::parts::as_column;
use crate::expr::{Atom, Semantics, build};

/// `diag`
pub static DIAG: Atom = Atom {
    name: "diag",
    summary: "The diagonal of a square matrix, or the diagonal matrix of a vector.",
    semantics: Semantics::Built(|args| match args[0].shape() {
        shape if !shape.is_matrix() => Ok(build::diagonal_matrix(&as_column(&args[0]))),
        shape if shape.is_square() => Ok(build::diagonal(&args[0])),
        shape => Err(format!("`diag` needs a vector or a square matrix, and this is {shape}")),
    }),
    ..Atom::BLANK
};
