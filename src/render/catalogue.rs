//! The catalogue of built-in functions, from their registry.

use super::{Document, Line};
use crate::atoms::GROUPS;
use crate::expr::{Atom, Curvature, Interval, Param, decimal};
use serde_json::{Value as Json, json};

/// `huber(x, M = 1)`
fn signature(atom: &Atom) -> String {
    let required = atom.params.len() - atom.defaults.len();
    let param = |(place, (name, _)): (usize, &(&str, Param))| match place.checked_sub(required) {
        Some(optional) => format!("{name} = {}", atom.defaults[optional]),
        None => (*name).to_owned(),
    };
    format!("{}({})", atom.name, atom.params.iter().enumerate().map(param).collect::<Vec<_>>().join(", "))
}

fn subject(atom: &Atom) -> &'static str {
    atom.params.first().map_or("x", |(name, _)| name)
}

fn domain(atom: &Atom) -> String {
    let Interval { lower, upper, .. } = atom.domain;
    match (lower.is_finite(), upper.is_finite()) {
        (false, false) => String::new(),
        (true, false) => format!("{} >= {}", subject(atom), decimal(lower)),
        (false, true) => format!("{} <= {}", subject(atom), decimal(upper)),
        (true, true) => format!("{} <= {} <= {}", decimal(lower), subject(atom), decimal(upper)),
    }
}

fn curvature(atom: &Atom) -> Option<&'static str> {
    match atom.curvature {
        Curvature::Convex => Some("convex"),
        Curvature::Concave => Some("concave"),
        Curvature::Neither => None,
    }
}

/// The formulas that `atom` has, each after its name.
fn formulas(atom: &Atom) -> Vec<(&'static str, String)> {
    let all = [
        ("definition", atom.definition.to_owned()),
        ("domain", domain(atom)),
        ("requires", atom.requires.to_owned()),
        ("conjugate", atom.conjugate.to_owned()),
        ("prox", atom.prox.to_owned()),
    ];
    all.into_iter().filter(|(_, formula)| !formula.is_empty()).collect()
}

/// Every function, with a line on each.
pub fn list() -> Document {
    let mut document = Document::default();
    for group in GROUPS {
        document
            .paragraph(group.title)
            .table(group.atoms.iter().map(|atom| vec![signature(atom), atom.summary.into()]));
    }
    document
}

/// One function in full.
pub fn entry(atom: &Atom) -> Document {
    let mut document = Document::default();
    let curvature = curvature(atom).map(|word| format!(" It is {word} in `{}`.", subject(atom))).unwrap_or_default();
    document.paragraph(format!("{}: {}{curvature}", signature(atom), atom.summary));
    document.lines(formulas(atom).into_iter().map(|(name, formula)| match name {
        "definition" => Line::equation("f(x)".replace('x', subject(atom)), formula),
        "conjugate" => Line::equation("f*(y)", formula),
        "prox" => {
            Line::equation("prox(x)".replace("(x", &format!("({}", subject(atom))), formula).note("with step `t`")
        }
        "domain" => Line::bare(formula).note("the closure of the domain"),
        _ => Line::bare(formula).note("is required"),
    }));
    if atom.curvature == Curvature::Concave && !(atom.conjugate.is_empty() && atom.prox.is_empty()) {
        document.remark("The conjugate and the prox are those of `-f`, which is convex.");
    }
    document
}

pub fn entry_json(atom: &Atom) -> Json {
    let group = GROUPS.iter().find(|group| group.atoms.iter().any(|member| member.name == atom.name));
    let mut object = json!({
        "name": atom.name,
        "signature": signature(atom),
        "group": group.map(|group| group.title),
        "summary": atom.summary,
        "curvature": curvature(atom),
    });
    for (name, formula) in formulas(atom) {
        object[name] = formula.into();
    }
    object
}

/// The page `docs/atoms.md`.
pub fn markdown() -> String {
    let mut page = String::from(
        "# Built-in functions\n\n\
         This page is the output of `fenchel atoms --markdown`, and `fenchel atoms NAME` shows one entry.\n\n\
         A conjugate is written in `y`, and a prox has the step `t`. For a concave function they are those of its\n\
         negative. A domain is given by its closure. Where an entry lists no conjugate or prox, `fenchel conj` and\n\
         `fenchel prox` work from the definition.\n",
    );
    for group in GROUPS {
        page += &format!("\n## {}\n", group.title);
        for atom in group.atoms {
            let curvature = curvature(atom).map(|word| format!(" It is {word}.")).unwrap_or_default();
            page += &format!("\n### `{}`\n\n{}{curvature}\n", signature(atom), atom.summary);
            let items: String =
                formulas(atom).iter().map(|(name, formula)| format!("- {name}: `{formula}`\n")).collect();
            if !items.is_empty() {
                page += &format!("\n{items}");
            }
        }
    }
    page
}
