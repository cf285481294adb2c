//! Typesets a syntax tree.

use super::calls;
use super::names::{escaped, operator, symbol};
use crate::syntax::ast::{
    Comparison, Expr, ExprKind, Index, NormKind, ProductOp, Range, Relation, Sense, StatementKind,
};
use crate::syntax::parse;

/// Stands for `...` in an abridged array, and marks the name of a biconjugate, while a text is parsed.
const DOTS: &str = "fenchel_dots";

/// How tightly a formula holds together.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Level {
    Sum,
    Product,
    /// A large operator with its operand, which can end a product but not start one.
    Operator,
    /// A fraction, or anything with a superscript.
    Factor,
    /// With a subscript.
    Entry,
    Whole,
}

pub(super) struct Math(pub String, pub Level);

impl Math {
    /// In parentheses if it holds less tightly than `level`.
    pub fn at_least(self, level: Level) -> String {
        if self.1 >= level { self.0 } else { fenced("(", &self.0, ")") }
    }
}

/// An expression or a comparison in the language, as the inside of a maths environment.
///
/// What does not parse is set as text.
pub fn formula(text: &str) -> String {
    let source = text.replace("...", DOTS);
    let only = |source: &str| parse(source).ok().filter(|all| all.len() == 1)?.pop().map(|statement| statement.kind);
    let readings = ["", "assume ", "subject to "].into_iter().filter_map(|lead| only(&format!("{lead}{source}")));
    let mut typeset = readings.filter_map(|reading| match reading {
        StatementKind::Expression(tree) => Some(with_domain(&tree).unwrap_or_else(|| math(&tree).0)),
        StatementKind::Assume(all) => Some(comparisons(&all)),
        StatementKind::Constraint { comparison: one, .. } => Some(comparison(&one)),
        _ => None,
    });
    typeset.next().unwrap_or_else(|| format!("\\text{{{}}}", escaped(text)))
}

/// As [`formula`], for the text in prose and left of an equals sign, where `f*(y)` and `f**(x)` are conjugates.
pub fn label(text: &str) -> String {
    let is_function = |name: &str| matches!(name.trim_end_matches(char::is_numeric), "f" | "g" | "h" | "phi");
    let (mut source, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once('*') {
        let head = before.trim_end_matches(char::is_alphanumeric);
        let name = &before[head.len()..];
        let (twice, tail) = after.strip_prefix('*').map_or(("", after), |tail| (DOTS, tail));
        match tail.chars().next() {
            Some('(') if is_function(name) => source += &format!("{head}conj({name}{twice})"),
            None if source.is_empty() && head.is_empty() => {
                return format!("{}^{{{}}}", symbol(name), &text[name.len()..]);
            }
            _ => source += &rest[..rest.len() - tail.len()],
        }
        rest = tail;
    }
    match formula(&(source + rest)) {
        unparsed if unparsed.contains("conj(") => format!("\\text{{{}}}", escaped(text)),
        typeset => typeset,
    }
}

/// A sum with an indicator among its terms, as two cases.
fn with_domain(tree: &Expr) -> Option<String> {
    let terms = if let ExprKind::Sum(terms) = &tree.kind { terms.clone() } else { vec![(false, tree.clone())] };
    let (mut conditions, mut finite) = (Vec::new(), Vec::new());
    for term in terms {
        match term {
            (false, Expr { kind: ExprKind::Indicator(all), .. }) => conditions.extend(all),
            other => finite.push(other),
        }
    }
    let value = if finite.is_empty() { "0".into() } else { sum(&finite) };
    (!conditions.is_empty()).then(|| cases([(value, Some(comparisons(&conditions))), ("+\\infty".into(), None)]))
}

fn cases(pieces: impl IntoIterator<Item = (String, Option<String>)>) -> String {
    let piece = |(value, condition): (String, Option<String>)| match condition {
        Some(condition) => format!("{value} & \\text{{if }} {condition}"),
        None => format!("{value} & \\text{{otherwise}}"),
    };
    format!("\\begin{{cases}} {} \\end{{cases}}", joined(pieces, " \\\\ ", piece))
}

pub(super) fn joined<T>(items: impl IntoIterator<Item = T>, between: &str, each: impl FnMut(T) -> String) -> String {
    items.into_iter().map(each).collect::<Vec<_>>().join(between)
}

/// Between delimiters, which grow if what is inside is tall.
pub(super) fn fenced(left: &str, inside: &str, right: &str) -> String {
    let is_tall = ["\\frac", "\\sum", "\\begin", "\\left"].iter().any(|command| inside.contains(command));
    if is_tall { format!("\\left{left} {inside} \\right{right}") } else { format!("{left}{inside}{right}") }
}

pub(super) fn math(tree: &Expr) -> Math {
    let whole = |text: String| Math(text, Level::Whole);
    match &tree.kind {
        ExprKind::Number(text) => number(text),
        ExprKind::Text(text) => whole(format!("\\text{{{}}}", escaped(text))),
        ExprKind::Name(name) if name == DOTS => whole("\\dots".into()),
        ExprKind::Name(name) => {
            let name = symbol(name);
            let level = if name.contains("_{") { Level::Entry } else { Level::Whole };
            Math(name, level)
        }
        ExprKind::Negate(inner) => Math(format!("-{}", math(inner).at_least(Level::Product)), Level::Sum),
        ExprKind::Sum(terms) => Math(sum(terms), Level::Sum),
        ExprKind::Product(first, rest) => product(first, rest),
        ExprKind::Power { base, exponent, .. } => raised(base, &slashed(exponent)),
        ExprKind::Transpose(inner) => raised(inner, "\\top"),
        ExprKind::Index(inner, indices) => {
            let index = |index: &Index| match index {
                Index::All => ":".into(),
                Index::One(place) => math(place).0,
                Index::Range(from, to) => format!("{}:{}", math(from).0, math(to).0),
            };
            Math(format!("{}_{{{}}}", math(inner).at_least(Level::Whole), joined(indices, ",", index)), Level::Entry)
        }
        ExprKind::Literal(rows) => whole(literal(rows)),
        ExprKind::Abs(inner) => whole(fenced("|", &math(inner).0, "|")),
        ExprKind::Norm(inner, NormKind::Bare) => whole(fenced("\\|", &math(inner).0, "\\|")),
        ExprKind::Norm(inner, NormKind::Frobenius) => norm(inner, "F"),
        ExprKind::Norm(inner, NormKind::Nuclear) => norm(inner, "*"),
        ExprKind::Norm(inner, NormKind::Order(order)) => norm(inner, &slashed(order)),
        ExprKind::Call { name, args, .. } => calls::call(&name.text, args),
        ExprKind::Conjugate { name, arg } => {
            let (name, stars) = name.text.strip_suffix(DOTS).map_or((&*name.text, "*"), |name| (name, "**"));
            whole(format!("{}^{{{stars}}}{}", operator(name), fenced("(", &math(arg).0, ")")))
        }
        ExprKind::Indexed { name, body, ranges } => calls::indexed(&name.text, body, ranges),
        ExprKind::Indicator(all) => {
            whole(format!("\\operatorname{{indicator}}{}", fenced("(", &comparisons(all), ")")))
        }
        ExprKind::Piecewise(pieces) => {
            let outside =
                pieces.last().is_some_and(|(condition, _)| condition.is_some()).then(|| ("+\\infty".into(), None));
            let pieces = pieces.iter().map(|(condition, value)| (math(value).0, condition.as_ref().map(comparison)));
            Math(cases(pieces.chain(outside)), Level::Operator)
        }
        ExprKind::Extremum { sense, body, over, conditions } => {
            calls::extremum(if *sense == Sense::Minimize { "\\inf" } else { "\\sup" }, body, over, conditions)
        }
        ExprKind::Argmin { body, over, conditions } => {
            calls::extremum("\\operatorname*{argmin}", body, over, conditions)
        }
    }
}

fn number(text: &str) -> Math {
    match text.split_once(['e', 'E']) {
        Some(("1", exponent)) => Math(format!("10^{{{exponent}}}"), Level::Factor),
        Some((digits, exponent)) => Math(format!("{digits} \\cdot 10^{{{exponent}}}"), Level::Product),
        None => Math(text.into(), Level::Whole),
    }
}

pub(super) fn norm(inner: &Expr, subscript: &str) -> Math {
    Math(format!("{}_{{{subscript}}}", fenced("\\|", &math(inner).0, "\\|")), Level::Entry)
}

pub(super) fn raised(base: &Expr, exponent: &str) -> Math {
    Math(format!("{}^{{{exponent}}}", math(base).at_least(Level::Entry)), Level::Factor)
}

/// With a slash for a fraction, as suits a subscript or a superscript.
pub(super) fn slashed(tree: &Expr) -> String {
    match &tree.kind {
        ExprKind::Product(top, rest) if matches!(rest[..], [(ProductOp::Divide, _)]) => {
            format!("{}/{}", math(top).at_least(Level::Product), math(&rest[0].1).at_least(Level::Factor))
        }
        _ => math(tree).0,
    }
}

fn sum(terms: &[(bool, Expr)]) -> String {
    let term = |(place, (is_subtracted, term)): (usize, &(bool, Expr))| match (place, is_subtracted) {
        (0, false) => math(term).0,
        (0, true) => format!("-{}", math(term).at_least(Level::Product)),
        (_, false) => format!(" + {}", math(term).at_least(Level::Product)),
        (_, true) => format!(" - {}", math(term).at_least(Level::Product)),
    };
    joined(terms.iter().enumerate(), "", term)
}

fn product(first: &Expr, rest: &[(ProductOp, Expr)]) -> Math {
    if let ExprKind::Negate(positive) = &first.kind {
        return Math(format!("-{}", product(positive, rest).0), Level::Sum);
    }
    let mut so_far = math(first);
    // The parser keeps a product flat, so one that starts another was in parentheses.
    let mut is_open = false;
    let mut ends_entrywise = false;
    for (place, (operator, factor)) in rest.iter().enumerate() {
        let factor = math(factor);
        if *operator == ProductOp::Divide {
            (so_far, is_open) = (Math(format!("\\frac{{{}}}{{{}}}", so_far.0, factor.0), Level::Factor), false);
            continue;
        }
        let is_entrywise = *operator != ProductOp::Times;
        let goes_on = is_open && (is_entrywise || !ends_entrywise);
        let left = if goes_on { so_far.0 } else { so_far.at_least(Level::Factor) };
        let right = factor.at_least(if place + 1 == rest.len() { Level::Operator } else { Level::Factor });
        let sign = match operator {
            ProductOp::EntryTimes => " \\odot ",
            ProductOp::EntryDivide => " \\oslash ",
            _ if right.starts_with(|first: char| first.is_ascii_digit()) || right.starts_with("\\frac") => " \\cdot ",
            _ if left.contains("\\text{") || right.starts_with("\\text{") => " \\, ",
            _ => " ",
        };
        (so_far, is_open, ends_entrywise) = (Math(format!("{left}{sign}{right}"), Level::Product), true, is_entrywise);
    }
    so_far
}

/// A list with commas is a column in the language, and is set as a tuple.
fn literal(rows: &[Vec<Expr>]) -> String {
    let entries = |row: &Vec<Expr>, between| joined(row, between, |entry| math(entry).0);
    match rows {
        [only] => fenced("(", &entries(only, ",\\, "), ")"),
        _ => {
            let columns = "c".repeat(rows.iter().map(Vec::len).max().unwrap_or(1));
            let body = joined(rows, " \\\\ ", |row| entries(row, " & "));
            fenced("[", &format!("\\begin{{array}}{{{columns}}} {body} \\end{{array}}"), "]")
        }
    }
}

pub(super) fn comparisons(all: &[Comparison]) -> String {
    joined(all, ",\\ ", comparison)
}

fn comparison(Comparison { first, rest, family, .. }: &Comparison) -> String {
    let sign = |relation: &Relation| match relation {
        Relation::Less => "<",
        Relation::LessEq => "\\le",
        Relation::Equal => "=",
        Relation::NotEqual => "\\ne",
        Relation::GreaterEq => "\\ge",
        Relation::Greater => ">",
        Relation::SuccEq => "\\succeq",
        Relation::PrecEq => "\\preceq",
    };
    let links = joined(rest, "", |(relation, side)| format!(" {} {}", sign(relation), math(side).0));
    let range = |Range { index, from, to }: &Range| {
        format!(", \\quad {} = {}, \\dots, {}", symbol(&index.text), math(from).0, math(to).0)
    };
    format!("{}{links}{}", math(first).0, joined(family, "", range))
}
