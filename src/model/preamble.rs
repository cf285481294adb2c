//! The statements that declare a problem's parameters, kept so that a printed dual can repeat them.

use super::{Given, Inputs};
use crate::expr::{Constraint, Expr, Relation, Structure, Value, decimal};
use crate::syntax::Span;
use crate::syntax::ast::{self, Declaration, DefBody, ExprKind, Statement, StatementKind};
use std::path::{Component, Path, PathBuf};

#[derive(Clone, Debug)]
enum Line {
    /// Text, with the places in it of quoted paths and the files that they name.
    Always(String, Vec<(Span, PathBuf)>),
    /// Needed only if other text uses this name.
    IfUsed(String, String),
}

#[derive(Clone, Debug, Default)]
pub struct Preamble {
    lines: Vec<Line>,
}

fn at(source: &str, span: Span) -> &str {
    source.get(span.start..span.end).unwrap_or_default()
}

/// Whether `name` stands in `text` as a whole word.
pub fn has_word(text: &str, name: &str) -> bool {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').any(|word| word == name)
}

impl Preamble {
    /// Keeps an `assume` or a `def` as it was written.
    pub(super) fn note(&mut self, statement: &Statement, source: &str) {
        let text = at(source, statement.span).to_owned();
        match &statement.kind {
            StatementKind::Def { name, body: DefBody::Formula(_), .. } => {
                self.lines.push(Line::IfUsed(name.text.clone(), text))
            }
            StatementKind::Assume(_) | StatementKind::Def { .. } => self.lines.push(Line::Always(text, Vec::new())),
            _ => {}
        }
    }

    /// Keeps a size that no parameter's shape brings in.
    pub(super) fn size(&mut self, size: &Expr) {
        let value = size.as_symbol().and_then(|symbol| symbol.value.as_ref()).and_then(Value::as_scalar);
        let value = value.map_or_else(|| " >= 1".into(), |value| format!(" = {}", decimal(value)));
        self.lines.push(Line::IfUsed(size.name().into(), format!("param {}{value}", size.name())));
    }

    /// Keeps a `param` statement, with the values that were `given` from outside in place of its own.
    pub(super) fn parameters(
        &mut self,
        names: &[Declaration],
        tree: Option<&ast::Expr>,
        given: Option<&[Option<Given>]>,
        source: &str,
        inputs: &Inputs,
    ) {
        let heads: Vec<String> = names.iter().map(|one| head(one, source)).collect();
        if let Some(given) = given.filter(|given| given.iter().any(Option::is_some)) {
            for (head, given) in heads.iter().zip(given) {
                let value = if let Some(Given::Text(text)) = given { format!(" = {text}") } else { String::new() };
                self.lines.push(Line::Always(format!("param {head}{value}"), Vec::new()));
            }
            return;
        }
        let mut text = format!("param {}", heads.join(", "));
        let mut paths = Vec::new();
        if let Some(tree) = tree {
            text += " = ";
            for (span, path) in load_paths(tree) {
                let place = |offset: usize| offset - tree.span.start + text.len();
                paths.push((Span { start: place(span.start), end: place(span.end) }, inputs.folder.join(path)));
            }
            text += at(source, tree.span);
        }
        self.lines.push(Line::Always(text, paths));
    }

    /// The statements that `body` needs before it. With a `folder`, paths are rewritten to work from there.
    pub fn lines(&self, body: &str, folder: Option<&Path>) -> Vec<String> {
        let mut needed: Vec<String> = Vec::new();
        for line in self.lines.iter().rev() {
            match line {
                Line::IfUsed(name, text) => {
                    let is_used = needed.iter().any(|later| has_word(later, name))
                        || (text.starts_with("param") && has_word(body, name));
                    needed.extend(is_used.then(|| text.clone()));
                }
                Line::Always(text, paths) => {
                    let mut text = text.clone();
                    for ((span, path), folder) in paths.iter().rev().zip(folder.into_iter().cycle()) {
                        text.replace_range(span.start..span.end, &format!("\"{}\"", relative(path, folder).display()));
                    }
                    needed.push(text);
                }
            }
        }
        needed.reverse();
        needed
    }
}

/// `A[m, n] psd`, `lambda > 0`
fn head(declaration: &Declaration, source: &str) -> String {
    let sizes: Vec<&str> = declaration.sizes.iter().map(|size| at(source, size.span)).collect();
    let sizes = if sizes.is_empty() { String::new() } else { format!("[{}]", sizes.join(", ")) };
    let structure = declaration.structure.map_or("", Structure::keyword);
    let bounds = match &declaration.bounds[..] {
        [(Relation::GreaterEq, lower), (Relation::LessEq, upper)] => {
            format!(" in [{}, {}]", at(source, lower.span), at(source, upper.span))
        }
        bounds => bounds
            .iter()
            .map(|(relation, bound)| format!(" {} {}", Constraint::sign(*relation), at(source, bound.span)))
            .collect(),
    };
    format!("{}{sizes}{structure}{bounds}", declaration.name.text)
}

/// The quoted paths of the `load` calls in `tree`, in order.
fn load_paths(tree: &ast::Expr) -> Vec<(Span, &str)> {
    match &tree.kind {
        ExprKind::Call { name, args, .. } if name.text == "load" => args
            .iter()
            .filter_map(|arg| if let ExprKind::Text(path) = &arg.kind { Some((arg.span, path.as_str())) } else { None })
            .collect(),
        _ => super::infer::children(tree).into_iter().flatten().flat_map(load_paths).collect(),
    }
}

/// The way from `folder` to `file`.
fn relative(file: &Path, folder: &Path) -> PathBuf {
    let folder = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
    let (Ok(file), Ok(folder)) = (file.canonicalize(), folder.canonicalize()) else { return file.into() };
    let shared = file.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    if shared <= 1 {
        return file;
    }
    folder.components().skip(shared).map(|_| Component::ParentDir).chain(file.components().skip(shared)).collect()
}
