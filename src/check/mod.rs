//! Verdicts: whether duality is strong and why, and whether an answer of the user's is right.

mod answer;
mod exact;
mod geometry;
mod verify;

pub use answer::{Counterexample, Grade, Question, Task, Written, mark_dual};
pub use exact::Rational;
pub use verify::{
    Attainment, Condition, Kkt, Optimum, Pair, Price, Strength, Theorem, Verdict, WeakDuality, verify, verify_at,
};
