//! `load(...)`: its options, and a record of each file read.

use super::scope::{Read, Scope, nearest};
use crate::data;
use crate::expr::{Evaluator, Expr, Role, Shape, Symbol, Value};
use crate::syntax::Diagnostic;
use crate::syntax::ast::{self, Declaration, ExprKind, Name};
use std::path::PathBuf;
use std::time::Instant;

const OPTIONS: [&str; 6] = ["format", "target", "drop", "positive", "missing", "features"];

/// A data file that was read.
#[derive(Clone, Debug)]
pub struct DataFile {
    pub path: PathBuf,
    pub options: data::Options,
    /// What it held, without its targets.
    pub table: Value,
    /// The header's names for the columns of `table`.
    pub columns: Vec<String>,
    pub summary: String,
    pub seconds: f64,
}

impl From<data::DataError> for Diagnostic {
    fn from(error: data::DataError) -> Self {
        Diagnostic { message: error.message, help: error.help, span: None }
    }
}

impl Expr {
    /// A parameter that holds `value`.
    pub fn data(name: impl Into<String>, value: Value) -> Expr {
        let (rows, cols) = value.shape();
        Symbol { value: Some(value), ..Symbol::new(name, Role::Parameter, Shape::fixed(rows, cols)) }.into()
    }
}

fn text(tree: &ast::Expr) -> Read<String> {
    match &tree.kind {
        ExprKind::Text(text) | ExprKind::Number(text) => Ok(text.clone()),
        ExprKind::Negate(inner) => Ok(format!("-{}", text(inner)?)),
        _ => Err(Diagnostic::new("this must be text in quotes").at(tree.span)),
    }
}

impl Scope {
    pub(super) fn load_one(&mut self, args: &[ast::Expr], options: &[(Name, ast::Expr)]) -> Read<Expr> {
        if !self.is_declaring {
            return Err(Diagnostic::new("`load` belongs in a `param` statement")
                .help("write `param A = load(...)`, and use `A` here"));
        }
        self.load(args, options, false).map(|(table, _)| table)
    }

    /// The features and targets of `param A, b = load(...)`.
    pub(super) fn load_pair(&mut self, tree: &ast::Expr, names: &[Declaration]) -> Read<[Expr; 2]> {
        match (&tree.kind, names) {
            (ExprKind::Call { name, args, options }, [_, _]) if name.text == "load" => {
                let (table, target) = self.load(args, options, true).map_err(|error| error.at(tree.span))?;
                Ok([table, target.ok_or_else(|| Diagnostic::new("this file has no targets"))?])
            }
            _ => Err(Diagnostic::new("only `load` gives a value to two names at once")
                .help("give each parameter its own `=`")
                .at(tree.span)),
        }
    }

    fn load(
        &mut self,
        args: &[ast::Expr],
        given: &[(Name, ast::Expr)],
        wants_target: bool,
    ) -> Read<(Expr, Option<Expr>)> {
        let [path] = args else {
            return Err(Diagnostic::new("`load` takes one path, and options by name")
                .help("write `load(\"data.csv\", target=\"y\")`"));
        };
        let written = text(path)?;
        let mut options = data::Options { wants_target, ..data::Options::default() };
        for (name, value) in given {
            match (name.text.as_str(), &value.kind) {
                ("format", _) => options.format = Some(text(value)?),
                ("target", _) => options.target = Some(text(value)?),
                ("positive", _) => options.positive = Some(text(value)?),
                ("missing", _) => options.missing = Some(text(value)?),
                ("drop", ExprKind::Literal(rows)) => {
                    options.drop = rows.iter().flatten().map(text).collect::<Read<_>>()?
                }
                ("drop", _) => options.drop = vec![text(value)?],
                ("features", _) => {
                    let count = Evaluator::new()
                        .scalar(&self.expression(value)?)
                        .ok()
                        .filter(|count| count.fract() == 0.0 && *count >= 1.0);
                    options.features =
                        Some(count.ok_or_else(|| Diagnostic::new("`features` is a whole number").at(value.span))?
                            as usize);
                }
                (other, _) => {
                    let help = nearest(other, OPTIONS.into_iter()).map_or_else(
                        || format!("the options are {}", OPTIONS.join(", ")),
                        |closest| format!("did you mean `{closest}`?"),
                    );
                    return Err(Diagnostic::new(format!("`load` has no option `{other}`")).help(help).at(name.span));
                }
            }
        }
        let (path, started) = (self.inputs.folder.join(&written), Instant::now());
        let loaded = data::load(&path, &options)?;
        let (table, name) = (Value::from(loaded.matrix), format!("load(\"{written}\")"));
        let seconds = started.elapsed().as_secs_f64();
        self.data.push(DataFile {
            path,
            options,
            table: table.clone(),
            columns: loaded.columns,
            summary: loaded.summary,
            seconds,
        });
        Ok((Expr::data(&name, table), loaded.target.map(|target| Expr::data(&name, Value::vector(target)))))
    }
}
