//! Marks the user's own conjugate, prox map or dual.

mod dual;
mod examples;
mod formula;
mod instance;
mod key;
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
    /// What was taken for each unspecified function, as `f(z) = ...`.
    pub functions: Vec<String>,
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

impl Counterexample {
    fn new(at: Vec<(String, Value)>, subject: &'static str, yours: Value, right: Value) -> Self {
        Counterexample { at, functions: Vec::new(), subject, yours, right }
    }
}

impl Grade {
    /// With what was chosen for the parameters and functions, if it has a counterexample.
    fn under(mut self, setting: &settings::Setting, functions: Vec<String>) -> Grade {
        if let Grade::Wrong { counterexample, .. } = &mut self {
            counterexample.at.extend(setting.named());
            counterexample.functions = functions;
        }
        self
    }

    /// In lower case, as it prints.
    pub fn name(&self) -> &'static str {
        match self {
            Grade::Correct(_) => "correct",
            Grade::Wrong { .. } => "wrong",
            Grade::Unknown(_) => "unknown",
        }
    }
}
