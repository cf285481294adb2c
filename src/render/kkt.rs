//! The Lagrangian, the optimality conditions with their numbers, and the multipliers as prices.

use super::numbers::{ENTRY_DIGITS, abridged, rounded};
use super::{Document, Line, json};
use crate::check::{Condition, Kkt, Price};
use crate::expr::Value;
use serde_json::{Value as Json, json};

/// The most conditions and constraints that are listed, apart from conditions that fail.
const MOST_LISTED: usize = 40;
/// Beside other entries, or alone, a number this small is a solver's noise.
const NOISE: f64 = 1e-7;

/// On one line, between backticks.
fn shown(value: &Value, is_exact: bool) -> String {
    let cleaned = value.map(|entry| if !is_exact && entry.abs() < NOISE { 0.0 } else { entry });
    let text = abridged("", &cleaned.unwrap_or_else(|_| value.clone())).formula;
    format!("`{}`", text.split_whitespace().collect::<Vec<_>>().join(" ").replace("[ ", "["))
}

fn activity(price: &Price) -> String {
    let places: Vec<String> =
        price.active.iter().zip(1..).filter(|(is, _)| **is).map(|(_, place): (_, usize)| place.to_string()).collect();
    match places.len() {
        0 => "slack".into(),
        count if count == price.active.len() => "active".into(),
        count if count > 6 => format!("{count} of {} active", price.active.len()),
        _ => format!("active at {}", places.join(", ")),
    }
}

fn sensitivity(price: &Price) -> String {
    match price.sensitivity.as_scalar() {
        Some(rate) if rate.abs() < NOISE => "does not move".into(),
        Some(rate) => {
            format!("{} by {}", if rate > 0.0 { "rises" } else { "falls" }, rounded(rate.abs(), ENTRY_DIGITS))
        }
        None => format!("moves by {}", shown(&price.sensitivity, false)),
    }
}

/// The Lagrangian, and the two tables if there are points to fill them.
pub fn add_to(document: &mut Document, kkt: &Kkt) {
    let arguments: Vec<String> = kkt.variables.iter().chain(&kkt.multipliers).map(ToString::to_string).collect();
    if !kkt.multipliers.is_empty() {
        document
            .section("The Lagrangian is", [Line::equation(format!("L({})", arguments.join(", ")), &kkt.lagrangian)]);
    }
    let header = |cells: &[&str]| [cells.iter().map(ToString::to_string).collect::<Vec<_>>()];
    let condition = |one: &Condition| {
        let sides = [&one.left, &one.right].map(|side| shown(side, !one.holds));
        let mark = if one.holds { "holds" } else { "FAILS" };
        [one.kind.into(), format!("`{}`", one.statement), mark.into(), sides.join(" against ")].to_vec()
    };
    let listed = kkt.conditions.iter().enumerate().filter(|(place, one)| *place < MOST_LISTED || !one.holds);
    if !kkt.conditions.is_empty() {
        document.paragraph("The KKT conditions are").table(listed.map(|(_, one)| condition(one)));
    }
    let price = |one: &Price| {
        let multiplier = format!("`{}` = {}", one.name, shown(&one.multiplier, false));
        vec![one.label.clone(), format!("`{}`", one.constraint), activity(one), multiplier, sensitivity(one)]
    };
    if !kkt.prices.is_empty() && kkt.holds() {
        document.paragraph(
            "Each multiplier is a price: it gives the optimum's move for each unit added to the right side.",
        );
        let rows = kkt.prices.iter().take(MOST_LISTED).map(price);
        document.table(header(&["", "constraint", "", "multiplier", "the optimum"]).into_iter().chain(rows));
    }
}

pub fn json(kkt: &Kkt) -> Json {
    let condition = |one: &Condition| {
        let (left, right) = (json::value(&one.left), json::value(&one.right));
        json!({"kind": one.kind, "condition": one.statement, "left": left, "right": right, "holds": one.holds})
    };
    let price = |one: &Price| {
        json!({
            "label": one.label,
            "constraint": one.constraint.to_string(),
            "active": one.active,
            "multiplier": json::value(&one.multiplier),
            "sensitivity": json::value(&one.sensitivity),
        })
    };
    json!({
        "lagrangian": kkt.lagrangian.to_string(),
        "conditions": kkt.conditions.iter().map(condition).collect::<Json>(),
        "constraints": kkt.prices.iter().map(price).collect::<Json>(),
    })
}
