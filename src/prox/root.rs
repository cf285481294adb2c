//! Roots of increasing functions, to the last digit, wherever in the range of `f64` they lie.

use argmin::core::{CostFunction, Error, IterState, Problem, Solver, State};
use argmin::solver::brent::BrentRoot;
use std::cell::RefCell;

/// Turns the bits of a float into an integer of the same order, and back.
fn ordered(bits: i64) -> i64 {
    if bits < 0 { i64::MIN - bits } else { bits }
}

/// The float with as many floats between it and `low` as between it and `high`.
fn halfway(low: f64, high: f64) -> f64 {
    let middle = ordered(low.to_bits() as i64).midpoint(ordered(high.to_bits() as i64));
    f64::from_bits(ordered(middle) as u64)
}

/// The root between `low` and `high`, which may be infinite, of an `f` that gives its value and slope.
///
/// Newton's method is guarded by bisection of the exponent, so it ends quickly from any start.
pub(crate) fn newton(mut low: f64, mut high: f64, start: f64, f: impl Fn(f64) -> (f64, f64)) -> f64 {
    let mut x = if low < start && start < high { start } else { halfway(low, high) };
    let (mut last_move, mut move_before) = (f64::INFINITY, f64::INFINITY);
    loop {
        let (value, slope) = f(x);
        // A formula gives NaN where it overflows, which is further from 0 than the root.
        match if value.is_nan() { x } else { value } {
            sign if sign > 0.0 => high = x,
            sign if sign < 0.0 => low = x,
            _ => return x,
        }
        let mut next = x - value / slope;
        if next == x {
            next = if value > 0.0 { x.next_down() } else { x.next_up() };
        }
        if !(low < next && next < high && (next - x).abs() < 0.5 * move_before) {
            next = halfway(low, high);
            if !(low < next && next < high) {
                return x;
            }
        }
        (move_before, last_move) = (last_move, (next - x).abs());
        x = next;
    }
}

struct Equation<F>(RefCell<F>);

impl<F: FnMut(f64) -> f64> CostFunction for Equation<F> {
    type Param = f64;
    type Output = f64;

    fn cost(&self, x: &f64) -> Result<f64, Error> {
        Ok(self.0.borrow_mut()(*x).clamp(-1e150, 1e150))
    }
}

/// The root of `f` between `low` and `high`. If rounding leaves it outside, the nearer end.
pub(super) fn between(low: f64, high: f64, f: &mut dyn FnMut(f64) -> f64) -> f64 {
    let mut problem = Problem::new(Equation(RefCell::new(f)));
    let mut brent = BrentRoot::new(low, high, 0.0);
    let Ok((mut state, _)) = brent.init(&mut problem, IterState::new()) else {
        return if problem.cost(&low).is_ok_and(|value| value > 0.0) { low } else { high };
    };
    let mut best = high;
    for _ in 0..200 {
        let Ok((next, _)) = brent.next_iter(&mut problem, state) else { break };
        best = next.param.unwrap_or(best);
        if next.terminated() {
            break;
        }
        state = next;
    }
    best
}

/// The root of `f` above the positive number `floor`, looked for around `guess`; `floor` if there is none.
pub(super) fn above(floor: f64, guess: f64, f: &mut dyn FnMut(f64) -> f64) -> f64 {
    const CEILING: f64 = 1e300;
    let guess = guess.max(floor).min(CEILING);
    let (mut low, mut high, mut factor) = (guess, guess, 4.0);
    let falling = f(guess) > 0.0;
    loop {
        if falling {
            (high, low) = (low, (low / factor).max(floor));
            if f(low) <= 0.0 {
                break;
            } else if low == floor {
                return floor;
            }
        } else {
            (low, high) = (high, (high * factor).min(CEILING));
            if high == CEILING || f(high) >= 0.0 {
                break;
            }
        }
        factor *= factor;
    }
    while high > 20.0 * low {
        let middle = halfway(low, high);
        if f(middle) > 0.0 { high = middle } else { low = middle }
    }
    between(low, high, f)
}

/// The `w` with `w + log(w) = sum`, for a `sum` of some hundreds or more.
pub(crate) fn large_omega(sum: f64) -> f64 {
    (0..7).fold(sum, |w, _| if w.is_finite() { sum - w.ln() } else { w })
}
