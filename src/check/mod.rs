//! Verdicts: whether duality is strong and why, and whether an answer of the user's is right.

mod exact;
mod geometry;
mod verify;

pub use exact::Rational;
pub use verify::{
    Attainment, Condition, Kkt, Optimum, Pair, Price, Strength, Theorem, Verdict, WeakDuality, verify, verify_at,
};
