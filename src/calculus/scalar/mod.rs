//! The scalar engine: functions of one number that no table lists.
//!
//! Each takes a [`Lambda`] over entries. Its body may hold indicators, `piecewise`, named `def`s and any
//! entrywise atom. It has a shape only where a parameter differs from entry to entry.

mod legendre;
mod numeric;
mod profile;
mod symbolic;
mod unfold;

pub use legendre::{conjugate, envelope, prox};
pub use numeric::{Arc, Curves, arcs};
pub use profile::profile;

use crate::expr::{EvalError, Evaluator, Lambda, Monotone};
use crate::prox::Curve;

#[derive(Clone, Debug, PartialEq)]
pub enum Convexity {
    /// For every entry, and for all values of the parameters that the recorded assumptions allow.
    Convex,
    /// The value at the midpoint of these two points is above the mean of the values at them.
    Refuted(f64, f64),
    Unknown,
}

/// What the engine can tell of a function, taken as `inf` outside an interval.
#[derive(Clone, Debug)]
pub struct Profile {
    pub convexity: Convexity,
    /// Of the function with its infinite values: `Increasing` (weakly), `Decreasing` or `Neither`.
    /// One that is `inf` to the left of its domain, inside the interval, is not increasing.
    pub monotone: Monotone,
    pub is_piecewise_quadratic: bool,
}

/// The convex `f` as engines see it, at entry `entry` of any parameter that differs by entry.
/// For many entries, [`Curves`] is quicker.
///
/// # Errors
/// If a parameter has no value.
pub fn curve(f: &Lambda, entry: usize, parameters: &Evaluator<'_>) -> Result<Curve, EvalError> {
    Curves::new(f, parameters)?.at(entry)
}

/// The least value of a function of one number, and where it is.
#[derive(Clone, Debug)]
pub struct Minimum {
    /// The infimum, which may be `-inf`, or `inf` if the domain is empty.
    pub value: f64,
    /// The isolated minimisers, or one from each interval of them; none if the infimum is not attained.
    pub points: Vec<f64>,
}

/// The global minimum of `f`, convex or not, found numerically. `entry` is as for [`curve`].
///
/// # Errors
/// If a parameter has no value, or the minimum cannot be settled.
pub fn minimum(f: &Lambda, entry: usize, parameters: &Evaluator<'_>) -> Result<Minimum, EvalError> {
    Curves::new(f, parameters)?.minimum(entry)
}
