//! The functions and binders that have a notation of their own.

use super::math::{Level, Math, comparisons, fenced, joined, math, norm, raised, slashed};
use super::names::{operator, symbol};
use crate::syntax::ast::{Comparison, Declaration, Expr, ExprKind, Range};

pub(super) fn call(name: &str, args: &[Expr]) -> Math {
    let whole = |text: String| Math(text, Level::Whole);
    let list = || joined(args, ", ", |arg| math(arg).0);
    let applied = |name: &str| whole(format!("{name}{}", fenced("(", &list(), ")")));
    match (name, args) {
        ("abs", [x]) => whole(fenced("|", &math(x).0, "|")),
        ("sqrt", [x]) => whole(format!("\\sqrt{{{}}}", math(x).0)),
        ("square", [x]) => raised(x, "2"),
        ("inv", [x]) => raised(x, "-1"),
        ("pinv", [x]) => raised(x, "\\dagger"),
        ("sqrtm", [x]) => raised(x, "1/2"),
        ("pos", [x]) => Math(format!("{}_{{+}}", fenced("(", &math(x).0, ")")), Level::Entry),
        ("norm0", [x]) => norm(x, "0"),
        ("norm1", [x]) => norm(x, "1"),
        ("norm2" | "norm", [x]) => norm(x, "2"),
        ("norm_inf", [x]) => norm(x, "\\infty"),
        ("norm_fro", [x]) => norm(x, "F"),
        ("norm_nuc", [x]) => norm(x, "*"),
        ("norm" | "norm_p", [x, p]) => norm(x, &slashed(p)),
        ("mixed_norm", [x, p, q]) => norm(x, &format!("{},{}", slashed(p), slashed(q))),
        ("sum_squares", [x]) => Math(format!("{}^{{2}}", fenced("\\|", &math(x).0, "\\|")), Level::Factor),
        ("quad_form", [x, p]) => {
            let (matrix, vector) = (math(p).at_least(Level::Factor), math(x).at_least(Level::Factor));
            Math(format!("{} {matrix} {vector}", raised(x, "\\top").0), Level::Product)
        }
        ("dot", [_, _]) => whole(fenced("\\langle ", &list(), "\\rangle")),
        ("sum", [x]) => total(x),
        ("ones", _) => whole("\\mathbf{1}".into()),
        ("zeros", _) => whole("\\mathbf{0}".into()),
        ("eye", _) => whole("I".into()),
        ("exp" | "log" | "cosh" | "sinh" | "max" | "min", _) => applied(&format!("\\{name}")),
        ("maximum" | "minimum", _) => applied(&format!("\\{}", &name[..3])),
        ("log_det", _) => applied("\\log\\det"),
        ("trace", _) => applied("\\operatorname{tr}"),
        ("lambert_w", _) => applied("W"),
        ("lambda_max" | "lambda_min" | "sigma_max", _) => applied(&format!("\\{}}}", name.replace('_', "_{\\"))),
        ("lambda_sum_largest", _) => applied("\\operatorname{lambda\\_sum\\_largest}"),
        _ => applied(&operator(name)),
    }
}

/// The sum of all entries, over an index that the operand does not use.
fn total(operand: &Expr) -> Math {
    let inner = math(operand);
    let is_free = |index: &&str| !inner.0.split(|letter: char| !letter.is_alphabetic()).any(|word| word == *index);
    let index = ["i", "j", "k"].into_iter().find(is_free).unwrap_or("\\ell");
    let is_bare = inner.1 == Level::Whole && matches!(operand.kind, ExprKind::Name(_) | ExprKind::Call { .. });
    let entries = if is_bare { inner.0 } else { fenced("(", &inner.0, ")") };
    Math(format!("\\sum_{{{index}}} {entries}_{{{index}}}"), Level::Operator)
}

/// `sum(E for i in 1:m)` and its kin.
pub(super) fn indexed(name: &str, body: &Expr, ranges: &[Range]) -> Math {
    let sign = |Range { index, from, to }: &Range| {
        let (index, from, to) = (symbol(&index.text), math(from).0, math(to).0);
        match name {
            "sum" => format!("\\sum_{{{index}={from}}}^{{{to}}}"),
            _ => format!("\\operatorname*{{{}}}_{{{from} \\le {index} \\le {to}}}", super::escaped(name)),
        }
    };
    Math(format!("{} {}", joined(ranges, " ", sign), math(body).at_least(Level::Product)), Level::Operator)
}

pub(super) fn extremum(sign: &str, body: &Expr, over: &[Declaration], conditions: &[Comparison]) -> Math {
    let variables = joined(over, ",\\,", |variable| symbol(&variable.name.text));
    let such_that = if conditions.is_empty() { String::new() } else { format!(" : {}", comparisons(conditions)) };
    let inside = fenced("\\{", &format!("{}{such_that}", math(body).0), "\\}");
    Math(format!("{sign}_{{{variables}}} {inside}"), Level::Operator)
}
