//! Marks the user's own conjugate, prox map or dual.

mod dual;
mod formula;
mod instance;
mod points;
mod readings;
mod settings;
mod slips;
mod trial;

pub use dual::{Written, mark_dual};
pub use formula::{Question, Task};

use crate::expr::Value;

/// A place at which the answer and the truth differ.
#[derive(Clone, Debug)]
pub struct Counterexample {
    /// The point, and then any parameters that had to be given values.
    pub at: Vec<(String, Value)>,
    /// What the two values are values of, such as "optimum". Empty for a formula.
    pub subject: &'static str,
    pub yours: Value,
    pub right: Value,
}

#[derive(Clone, Debug)]
pub enum Grade {
    /// With how that is known.
    Correct(String),
    Wrong {
        counterexample: Counterexample,
        /// The mistake in words, if one usual change puts it right.
        slip: Option<String>,
    },
    /// With what stood in the way.
    Unknown(String),
}

impl Grade {
    /// In lower case, as it prints.
    pub fn name(&self) -> &'static str {
        match self {
            Grade::Correct(_) => "correct",
            Grade::Wrong { .. } => "wrong",
            Grade::Unknown(_) => "unknown",
        }
    }
}
