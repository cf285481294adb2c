//! Weak and strong duality, with the reasons.

use super::document::and_list;
use super::numbers::{ENTRY_DIGITS, abridged, counted, rounded};
use super::{Block, Document, Line, Listing, dual, json, kkt, reasons};
use crate::check::{Attainment, Optimum, Pair, Strength, Verdict, WeakDuality};
use crate::expr::{Expr, Value};
use serde_json::{Value as Json, json};

/// The digits of an optimum that two separate solves agree on.
const DIGITS: usize = 8;
/// A longer fraction, or list of them, is shown as decimals.
const LONGEST_FRACTION: usize = 160;
/// The most variables and parts of the gap that are listed.
const MOST_LISTED: usize = 20;

fn value(optimum: &Optimum) -> String {
    match optimum.exact.as_ref().map(ToString::to_string).filter(|text| text.len() <= LONGEST_FRACTION / 4) {
        Some(fraction) => fraction,
        None if optimum.value.is_nan() => "unknown".into(),
        None if !optimum.is_settled => format!("about {}", rounded(optimum.value, 4)),
        None => rounded(
            if optimum.value.abs() < 1e-9 && optimum.attainment.is_attained() == Some(false) {
                0.0
            } else {
                optimum.value
            },
            DIGITS,
        ),
    }
}

/// Both optima, as one equation or as two.
fn optima(verdict: &Verdict) -> String {
    let best =
        if verdict.primal.exact.is_none() && verdict.dual.exact.is_some() { &verdict.dual } else { &verdict.primal };
    match verdict.strength() {
        Strength::Holds => format!("p* = d* = {}", value(best)),
        _ => format!("p* = {} and d* = {}", value(&verdict.primal), value(&verdict.dual)),
    }
}

/// The verdict, the theorem and the values, as the cells of one row.
pub fn summary(verdict: &Verdict) -> Vec<String> {
    vec![reasons::strength(verdict.strength()).into(), optima(verdict), reasons::theorem(verdict).0.into()]
}

fn listed(document: &mut Document, title: &str, values: &[(Expr, Value)]) {
    document.section(title, values.iter().take(MOST_LISTED).map(|(name, value)| abridged(name, value)));
}

fn point(document: &mut Document, side: &str, optimum: &Optimum) {
    let is_short = optimum.fractions.iter().all(|(_, text)| text.len() <= LONGEST_FRACTION);
    match (&optimum.attainment, &optimum.point) {
        (Attainment::Improving(direction), _) => {
            listed(document, &format!("The {side} objective improves for ever along"), direction);
        }
        (attainment, Some(_)) if attainment.is_attained() == Some(false) => {}
        _ if is_short && !optimum.fractions.is_empty() => {
            let lines = optimum.fractions.iter().take(MOST_LISTED).map(|(name, text)| Line::equation(name, text));
            document.section(&format!("A {side} solution, exactly:"), lines);
        }
        (Attainment::Unknown, Some(point)) => listed(document, &format!("The best {side} point found:"), point),
        (_, Some(point)) => listed(document, &format!("A {side} solution:"), point),
        (_, None) => {}
    }
}

/// Strong duality: the verdict, its reason and witness, both optima and their points.
pub fn strong(document: &mut Document, verdict: &Verdict) {
    let (name, strength) = (reasons::theorem(verdict).0, verdict.strength());
    document.paragraph(match strength {
        Strength::Holds => format!("Strong duality holds, by {name}: {}.", optima(verdict)),
        Strength::Fails => format!("Strong duality fails: {}.", optima(verdict)),
        Strength::Unknown => "Whether strong duality holds is unknown.".into(),
    });
    document.remark(reasons::reason(verdict));
    if let (Some(_), Some(_), Some(_)) = (verdict.exact_value(), &verdict.primal.exact, &verdict.dual.exact) {
        document.remark(
            "Both solutions were checked in rational arithmetic: they are feasible, and their values are equal.",
        );
    }
    let row = |name: &str, side: &Optimum| vec![name.into(), value(side), reasons::attainment(&side.attainment).into()];
    let gap = (verdict.primal.is_settled && verdict.dual.is_settled)
        .then(|| vec!["gap".into(), rounded(verdict.gap(), if strength == Strength::Holds { 2 } else { DIGITS })]);
    document.table([row("p*", &verdict.primal), row("d*", &verdict.dual)].into_iter().chain(gap));
    listed(document, "A strictly feasible point:", &verdict.witness);
    point(document, "primal", &verdict.primal);
    point(document, "dual", &verdict.dual);
}

/// Weak duality: the gap and its parts at the solutions and at one other pair.
pub fn weak(document: &mut Document, weak: &WeakDuality) {
    let gaps = || weak.sampled.iter().map(|pair| pair.gap);
    document.paragraph(match (weak.holds(), gaps().reduce(f64::min).zip(gaps().reduce(f64::max))) {
        (false, _) => "Weak duality does not hold at the computed points, which cannot all be feasible.".into(),
        (true, None) => "Weak duality holds, as it always does.".into(),
        (true, Some((least, most))) => {
            let [least, most] = [least, most].map(|gap| rounded(if gap < 1e-7 { 0.0 } else { gap }, 3));
            format!(
                "Weak duality holds: at {} the gap runs from {least} to {most}.",
                counted(weak.sampled.len(), "sampled feasible pair")
            )
        }
    });
    let best = if weak.are_attained { "at the solutions" } else { "near the optima" };
    let pairs = [
        (best, weak.at_solutions.as_ref()),
        ("at a sampled pair", weak.sampled.iter().max_by(|a, b| a.gap.total_cmp(&b.gap))),
    ];
    let pairs: Vec<(&str, &Pair)> = pairs.into_iter().filter_map(|(name, pair)| Some((name, pair?))).collect();
    let row = |name: String, pick: &dyn Fn(&Pair) -> f64| {
        let cell = |(_, pair): &(&str, &Pair)| {
            rounded(Some(pick(pair)).filter(|x| x.abs() > 1e-7).unwrap_or(0.0), ENTRY_DIGITS)
        };
        [name].into_iter().chain(pairs.iter().map(cell)).collect::<Vec<_>>()
    };
    let mut rows = vec![
        [""].into_iter().chain(pairs.iter().map(|(name, _)| *name)).map(String::from).collect(),
        row("primal value".into(), &|pair| pair.primal),
        row("dual value".into(), &|pair| pair.dual),
        row("gap".into(), &|pair| pair.gap),
    ];
    if pairs.is_empty() {
        return;
    }
    if pairs.iter().all(|(_, pair)| pair.parts.is_some()) && weak.parts.len() <= MOST_LISTED {
        document.remark(
            "The gap is the sum of a Fenchel-Young part for each term and a part for each constraint, none negative.",
        );
        let part = |(place, name): (usize, &String)| {
            row(format!("from `{name}`"), &|pair| pair.parts.as_ref().map_or(0.0, |all| all[place]))
        };
        rows.extend(weak.parts.iter().enumerate().map(part));
    }
    document.table(rows);
}

/// The dual, strong and weak duality, and the optimality conditions.
pub fn document(verdict: &Verdict) -> Document {
    let mut document = Document::default();
    document.paragraph("The dual problem is").push(Block::Problem(Listing::of(&verdict.dual_problem, None)));
    strong(&mut document, verdict);
    weak(&mut document, &verdict.weak);
    kkt::add_to(&mut document, &verdict.kkt);
    document
}

/// The kinds of the conditions that fail, each once.
fn failures(verdict: &Verdict) -> Vec<String> {
    let mut kinds: Vec<String> =
        verdict.kkt.conditions.iter().filter(|one| !one.holds).map(|one| one.kind.into()).collect();
    kinds.dedup();
    kinds
}

/// Whether the user's own point is optimal, as the cells of one row.
pub fn point_summary(verdict: &Verdict) -> Vec<String> {
    match verdict.kkt.holds() {
        true => vec!["correct".into(), "the point satisfies every condition, so it is optimal".into()],
        false => vec!["wrong".into(), format!("the point fails {}", and_list(failures(verdict)))],
    }
}

/// The optimality conditions at the user's own point.
pub fn point_document(verdict: &Verdict) -> Document {
    let mut document = Document::default();
    document.paragraph(format!("{}.", point_summary(verdict).join(": ")));
    if verdict.kkt.are_multipliers_borrowed {
        document.remark("No multipliers were given, so the optimal ones are used.");
    }
    kkt::add_to(&mut document, &verdict.kkt);
    document
}

pub fn point_json(verdict: &Verdict) -> Json {
    let mut object = json(verdict);
    object["verdict"] = point_summary(verdict).swap_remove(0).into();
    object["failed"] = failures(verdict).into();
    object
}

pub fn json(verdict: &Verdict) -> Json {
    let pair = |pair: &Pair| {
        let parts = pair.parts.as_ref().map(|parts| parts.iter().copied().map(json::number).collect::<Json>());
        let [primal, dual, gap] = [pair.primal, pair.dual, pair.gap].map(json::number);
        json!({"primal_value": primal, "dual_value": dual, "gap": gap, "parts": parts})
    };
    let side = |side: &Optimum| {
        let fractions = side.fractions.iter().map(|(name, text)| (name.to_string(), text.clone()));
        let direction =
            if let Attainment::Improving(direction) = &side.attainment { Some(json::named(direction)) } else { None };
        json!({
            "settled": side.is_settled,
            "exact_value": side.exact.as_ref().map(ToString::to_string),
            "attainment": reasons::attainment(&side.attainment),
            "point": side.point.as_deref().map(json::named),
            "exact_point": side.exact.as_ref().map(|_| fractions.collect::<Json>()),
            "direction": direction,
            "face": json::texts(&side.face),
        })
    };
    json!({
        "primal_value": json::number(verdict.primal.value),
        "dual_value": json::number(verdict.dual.value),
        "gap": json::number(verdict.gap()),
        "weak_duality": if verdict.weak.holds() { "holds" } else { "unknown" },
        "strong_duality": reasons::strength(verdict.strength()),
        "primal_attained": verdict.primal.attainment.is_attained(),
        "dual_attained": verdict.dual.attainment.is_attained(),
        "exact_value": verdict.exact_value().map(ToString::to_string),
        "theorem": reasons::theorem(verdict).0,
        "reason": reasons::reason(verdict).replace('`', ""),
        "witness": (!verdict.witness.is_empty()).then(|| json::named(&verdict.witness)),
        "convex": verdict.is_convex,
        "dual": dual::listing_json(&Listing::of(&verdict.dual_problem, None)),
        "primal_optimum": side(&verdict.primal),
        "dual_optimum": side(&verdict.dual),
        "gap_parts": verdict.weak.parts,
        "at_solutions": verdict.weak.at_solutions.as_ref().map(pair),
        "samples": verdict.weak.sampled.iter().map(pair).collect::<Json>(),
        "kkt": kkt::json(&verdict.kkt),
    })
}
