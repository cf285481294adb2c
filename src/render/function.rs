//! A function with its conjugate, its envelope or its prox map.

use super::numbers::{ENTRY_DIGITS, literal, on_one_line};
use super::{Document, Line, json};
use crate::analysis::{Derived, Prox, ProxValue, Slopes};
use crate::expr::Value;
use crate::model::{Formula, Point};
use serde_json::{Value as Json, json};

/// Significant digits for a value at a point.
const DIGITS: usize = 12;

/// A derived formula, with its value at a point if one was given.
pub struct Finding<'a> {
    pub of: &'a Formula,
    pub derived: &'a Derived,
    /// What it is called: `f*`, `f**` or `prox`.
    pub name: &'a str,
    pub at: Option<(&'a Point, &'a Value)>,
    pub shows_steps: bool,
}

impl Finding<'_> {
    pub fn document(&self) -> Document {
        let Finding { of, derived, name, .. } = self;
        let variable = &derived.variable;
        let given = Line::equation(format!("f({})", of.variable), &of.body);
        let mut result = Line::equation(format!("{name}({variable})"), &derived.formula);
        if derived.needs_declaration(of) && !variable.is_scalar() {
            let symmetric = if variable.shape().is_matrix() && variable.is_symmetric() { ", symmetric" } else { "" };
            let shape = variable.shape();
            let size = match shape.is_column() {
                true => format!("has `{}` entries", shape.rows),
                false => format!("is `{}` by `{}`", shape.rows, shape.cols),
            };
            result = result.note(format!("`{variable}` {size}{symmetric}"));
        }
        let mut document = Document::default();
        if self.shows_steps {
            document.lines([given]).steps(&derived.steps).paragraph("So").lines([result]);
        } else {
            document.lines([given, result]);
        }
        document.assumptions(&derived.assumptions);
        if !derived.formula.is_closed_form() {
            document.remark("No rule gives a closed form. This one is exact, and is evaluated numerically.");
        }
        if let Some((point, value)) = self.at {
            document.paragraph(format!("At `{variable} = {}`:", on_one_line(&literal(&point.value, DIGITS))));
            document.lines([Line::equation(format!("{name}({variable})"), literal(value, DIGITS))]);
        }
        document
    }

    /// With the formula under `key`.
    pub fn json(&self, key: &str) -> Json {
        let derived = self.derived;
        let mut object = json!({
            "function": self.of.body.to_string(),
            key: derived.text(self.of),
            "variable": derived.variable.name(),
            "closed_form": derived.formula.is_closed_form(),
            "assumptions": json::texts(&derived.assumptions),
        });
        if let Some((_, value)) = self.at {
            object["value"] = json::value(value);
        }
        if self.shows_steps {
            object["steps"] = json::steps(&derived.steps);
        }
        object
    }
}

/// A prox map: its `finding`, what it minimises, and any tie.
pub fn prox(finding: &Finding<'_>, prox: &Prox, at: Option<&ProxValue>) -> Document {
    let mut document = finding.document();
    let (x, step) = (&prox.map.variable, &prox.step);
    let u = if x.name() == "u" { "w" } else { "u" };
    let weight = match step.to_string() {
        _ if step.is_one() => String::new(),
        sum if step.terms().len() > 1 => format!("({sum})*"),
        other => format!("{other}*"),
    };
    let value = step.as_symbol().and_then(|symbol| symbol.value.as_ref());
    let with = value.map(|value| format!(", with `{step} = {}`", literal(value, DIGITS))).unwrap_or_default();
    let meaning = format!("`prox({x})` is the `{u}` that minimises `{weight}f({u}) + 1/2*||{u} - {x}||^2`{with}.");
    document.blocks.insert(0, super::Block::Paragraph(meaning));
    if let Some(other) = at.and_then(|at| at.other.as_ref()) {
        let other = on_one_line(&literal(other, ENTRY_DIGITS));
        document.remark(format!("This is a tie: there are other minimisers, such as `{other}`."));
    }
    document
}

pub fn prox_json(finding: &Finding<'_>, prox: &Prox, at: Option<&ProxValue>) -> Json {
    let mut object = finding.json("prox");
    object["step"] = prox.step.to_string().into();
    if let Some(at) = at {
        object["other_minimisers"] = at.other.is_some().into();
    }
    object
}

/// A function's value at a point.
pub fn value(of: &Formula, value: &Value, slopes: Option<&Slopes>) -> Document {
    let mut document = Document::default();
    document.lines([Line::equation(format!("f({})", of.variable), literal(value, DIGITS))]);
    let Some(slopes) = slopes else { return document };
    let [lower, upper] = [&slopes.lower, &slopes.upper].map(|side| literal(&side.clone().into(), DIGITS));
    if slopes.is_vertical() {
        document.paragraph("The slope is infinite here, so there is no gradient and no subgradient.");
    } else if slopes.is_smooth() {
        let formula = slopes.formula.iter().map(|formula| Line::equation("gradient", formula));
        document.lines(formula.chain([Line::equation("gradient", lower).note("at this point")]));
    } else if slopes.fall() {
        document
            .paragraph("There is no gradient here, and the function is not convex. Along each axis, its slopes are");
        document.lines([Line::equation("before", lower), Line::equation("after", upper)]);
    } else {
        let what = match slopes.is_box {
            true => "The subdifferential is the set of `g` with",
            false => "The least and greatest entries of a subgradient `g` are",
        };
        document.paragraph(format!("This is a kink or an edge of the domain. {what}"));
        document.lines([Line::bare(format!("{} <= g <= {}", on_one_line(&lower), on_one_line(&upper)))]);
    }
    document
}

pub fn value_json(value: &Value, slopes: Option<&Slopes>) -> Json {
    let mut object = json!({"value": json::value(value)});
    let side = |side: &crate::linalg::Dense| json::value(&side.clone().into());
    match slopes {
        Some(slopes) if slopes.is_vertical() => {}
        Some(slopes) if slopes.is_smooth() => object["gradient"] = side(&slopes.lower),
        Some(slopes) if slopes.fall() => {
            object["slopes"] = json!({"before": side(&slopes.lower), "after": side(&slopes.upper)});
        }
        Some(slopes) => {
            object["subdifferential"] =
                json!({"lower": side(&slopes.lower), "upper": side(&slopes.upper), "is_box": slopes.is_box})
        }
        None => {}
    }
    object
}
