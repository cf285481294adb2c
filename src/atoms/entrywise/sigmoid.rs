use crate::expr::{Atom, Interval, Monotone, Semantics};

/// `sigmoid`
pub static SIGMOID: Atom = Atom {
    name: "sigmoid",
    summary: "The slope of the logistic loss.",
    semantics: Semantics::Entrywise(|x| 1.0 / (1.0 + (-x[0]).exp())),
    definition: "1/(1 + exp(-x))",
    range: Interval::closed(0.0, 1.0),
    monotone: Monotone::Increasing,
    derivative: "sigmoid(x)*sigmoid(-x)",
    ..Atom::BLANK
};
