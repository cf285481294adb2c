//! Products and fractions.

use super::{Level, Text, sizes, text};
use crate::expr::{Expr, Linear, Node, Number};

/// Whether a fraction reads better in front of this factor, as in `1/2*||x||^2`, than under it.
fn wants_fraction_first(base: &Expr) -> bool {
    match base.node() {
        Node::Linear(Linear::Total, _)
        | Node::Unspecified(..)
        | Node::Piecewise(_)
        | Node::Indicator(_)
        | Node::Extremum(_) => true,
        Node::Call(atom, _) => !atom.is_entrywise() && base.is_scalar(),
        _ => false,
    }
}

/// Where a factor goes among the others: numbers and weights, then other scalars, then arrays.
fn rank(base: &Expr) -> u8 {
    match (base.is_scalar(), base.is_constant(), base.as_symbol().is_some()) {
        (true, true, true) => 0,
        (true, true, false) if !wants_fraction_first(base) => 1,
        (true, false, true) => 2,
        (true, ..) => 3,
        (false, true, true) => 4,
        (false, false, true) => 5,
        (false, ..) => 6,
    }
}

fn power(base: &Expr, exponent: i32) -> Text {
    let operator = if base.is_scalar() { "^" } else { ".^" };
    if exponent == 1 {
        text(base)
    } else {
        Text(format!("{}{operator}{exponent}", text(base).at_least(Level::Whole)), Level::Power)
    }
}

/// Scalars joined by `*`, then arrays by `.*`.
fn joined(number: Number, factors: &[(Expr, i32)]) -> Text {
    let arrays = factors.iter().filter(|(base, _)| !base.is_scalar()).count();
    let mut out = if number == Number::ONE && !factors.is_empty() { String::new() } else { number.to_string() };
    if let ([(base, exponent)], true) = (factors, out.is_empty()) {
        return power(base, exponent.saturating_abs());
    }
    let mut after_array = false;
    for (place, (base, exponent)) in factors.iter().enumerate() {
        // `2*A*x` needs no parentheses, but `y .* (A*x)` does.
        let is_open = place + 1 == factors.len() && arrays <= 1;
        let factor =
            power(base, exponent.saturating_abs()).at_least(if is_open { Level::Product } else { Level::Power });
        out.extend([
            if out.is_empty() {
                ""
            } else if after_array {
                " .* "
            } else {
                "*"
            },
            &factor,
        ]);
        after_array = !base.is_scalar();
    }
    Text(out, if factors.is_empty() { Level::Whole } else { Level::Product })
}

pub(super) fn product(expr: &Expr) -> Text {
    let (number, mut factors) = expr.factors();
    if number.is_zero() && !expr.is_scalar() {
        return Text::whole(format!("zeros({})", sizes(expr.shape())));
    }
    if let Some(each) = expr.uniform().filter(|_| !expr.is_scalar()) {
        let ones = format!("ones({})", sizes(expr.shape()));
        return match text(&each).at_least(Level::Product).as_str() {
            "1" => Text::whole(ones),
            "-1" => Text(format!("-{ones}"), Level::Product),
            each => Text(format!("{each}*{ones}"), Level::Product),
        };
    }
    factors.sort_by_key(|(base, _)| rank(base));
    let (numerator, denominator) = number.abs().parts();
    let (mut above, below): (Vec<_>, Vec<_>) = factors.into_iter().partition(|(_, exponent)| *exponent > 0);
    let (below, below_arrays): (Vec<_>, Vec<_>) = below.into_iter().partition(|(base, _)| base.is_scalar());
    let is_fraction = denominator != 1 || !below.is_empty();
    let trailing = match above.iter().position(|(base, _)| wants_fraction_first(base)) {
        Some(place) if is_fraction && below_arrays.is_empty() && below.iter().all(|(base, _)| base.is_constant()) => {
            above.split_off(place)
        }
        _ => Vec::new(),
    };
    let mut whole = joined(numerator, &above);
    if !below_arrays.is_empty() {
        let under = joined(Number::ONE, &below_arrays).at_least(Level::Power);
        whole = Text(format!("{} ./ {under}", whole.at_least(Level::Product)), Level::Product);
    }
    if is_fraction {
        let under = joined(Number::fraction(denominator, 1), &below).at_least(Level::Power);
        whole = Text(format!("{}/{under}", whole.at_least(Level::Product)), Level::Product);
    }
    if !trailing.is_empty() {
        whole =
            Text(format!("{}*{}", whole.0, joined(Number::ONE, &trailing).at_least(Level::Product)), Level::Product);
    }
    if number.is_negative() { Text(format!("-{}", whole.at_least(Level::Product)), Level::Product) } else { whole }
}
