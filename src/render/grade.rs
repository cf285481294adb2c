//! The mark on an answer of the user's.

use super::numbers::{VALUE_DIGITS, abridged, literal};
use super::{Document, Line, json};
use crate::check::{Counterexample, Grade};
use crate::expr::Value;
use serde_json::{Value as Json, json};

/// On one line, with more digits if the usual few would not tell it from `other`.
fn shown(value: &Value, other: Option<&Value>) -> String {
    let short = |value: &Value| abridged("", value).formula;
    let text = match other {
        _ if value.as_scalar().is_some_and(f64::is_nan) => "no value".into(),
        Some(other) if short(other) != short(value) => short(value),
        _ if value.shape().0 * value.shape().1 > 16 => short(value),
        _ => literal(value, VALUE_DIGITS),
    };
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn counterexample(Counterexample { at, functions, subject, yours, right }: &Counterexample) -> String {
    let values = at.iter().map(|(name, value)| format!("{name} = {}", shown(value, None)));
    let places: Vec<String> = values.chain(functions.iter().cloned()).map(|place| format!("`{place}`")).collect();
    let place = if places.is_empty() { String::new() } else { format!("at {}, ", places.join(", ")) };
    let subject = if subject.is_empty() { "answer" } else { subject };
    format!("{place}your {subject} is {} and the right one is {}", shown(yours, Some(right)), shown(right, Some(yours)))
}

fn reason(grade: &Grade) -> String {
    match grade {
        Grade::Correct(reason) | Grade::Unknown(reason) => reason.clone(),
        Grade::Wrong { counterexample: found, .. } => counterexample(found),
    }
}

/// The grade, and its slip or else its reason, as the cells of one row.
pub fn summary(grade: &Grade) -> Vec<String> {
    let why = if let Grade::Wrong { slip: Some(slip), .. } = grade { slip.clone() } else { reason(grade) };
    vec![grade.name().into(), why]
}

/// The grade with its reason, and unless it is correct, any `derived` formula.
pub fn document(grade: &Grade, derived: Option<Line>) -> Document {
    let mut document = Document::default();
    document.paragraph(format!("{}: {}.", grade.name(), reason(grade)));
    if let Grade::Wrong { slip: Some(slip), .. } = grade {
        document.remark(format!("The slip: {slip}."));
    }
    document.section("The derived formula is", derived.filter(|_| !matches!(grade, Grade::Correct(_))));
    document
}

pub fn json(grade: &Grade) -> Json {
    let (found, slip) = match grade {
        Grade::Wrong { counterexample, slip } => (Some(counterexample), slip.as_ref()),
        _ => (None, None),
    };
    let example = |found: &Counterexample| {
        let (yours, right) = (json::value(&found.yours), json::value(&found.right));
        json!({"at": json::named(&found.at), "functions": found.functions, "yours": yours, "right": right})
    };
    json!({
        "verdict": grade.name(),
        "reason": reason(grade).replace('`', ""),
        "counterexample": found.map(example),
        "slip": slip.map(|slip| slip.replace('`', "")),
    })
}
