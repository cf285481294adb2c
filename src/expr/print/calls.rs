//! Calls, with the notations that norms, powers and perspectives have of their own.

use super::{Level, Text, arrays, list, text};
use crate::expr::{Applied, Atom, Expr, Linear, Node, Over, build, rows};

/// `||arg||`, unless what is inside would make that hard to read.
pub(super) fn in_bars(arg: &Expr) -> Option<String> {
    let inner = arg.to_string();
    (!inner.contains('|') && arg.is_affine()).then(|| format!("||{inner}||"))
}

/// A norm, with the subscript that it has on a vector, and on a matrix if it has one.
pub(super) fn norm(arg: &Expr, name: &str, on_vector: &str, on_matrix: Option<&str>) -> Text {
    let subscript = if arg.shape().is_matrix() { on_matrix } else { Some(on_vector) };
    Text::whole(
        in_bars(arg).zip(subscript).map_or_else(|| format!("{name}({arg})"), |(bars, subscript)| bars + subscript),
    )
}

/// The order of a norm as text, and its argument.
fn order(call: &Expr) -> Option<(String, &Expr)> {
    let summed = call.operand_of(&Linear::Total);
    let Node::Call(atom, args) = summed.unwrap_or(call).node() else { return None };
    let order = match (atom.name, summed) {
        ("norm2", None) => "2".into(),
        ("norm_inf", None) => "inf".into(),
        ("norm_p", None) => args[1].to_string(),
        ("abs", Some(_)) => "1".into(),
        _ => return None,
    };
    Some((order, &args[0]))
}

/// The `outer`-norm of `rows`, if those are the norms of a matrix's rows.
pub(super) fn mixed_norm(rows: &Expr, outer: &str) -> Option<Text> {
    let Node::Apply(Applied { function, arg, scale: None }) = rows.node() else { return None };
    let (inner, _) = order(&function.body).filter(|(_, of)| **of == function.formal)?;
    Some(Text::whole(format!("mixed_norm({arg}, {inner}, {outer})")))
}

pub(super) fn call(whole: &Expr, atom: &Atom, args: &[Expr]) -> Text {
    let args = &args[..atom.params.len()];
    if !atom.is_entrywise() && args[0].shape().is_column() && rows::needs_index(&args[0]) {
        let mixed = order(whole).and_then(|(outer, rows)| mixed_norm(rows, &outer));
        if let Some(text) =
            mixed.or_else(|| matches!(atom.name, "max" | "min").then(|| arrays::indexed(atom.name, &args[0])))
        {
            return text;
        }
    }
    match (atom.name, args) {
        ("norm2", [x]) => norm(x, if x.shape().is_matrix() { "norm_fro" } else { "norm2" }, "_2", Some("_F")),
        ("norm_nuc", [x]) => norm(x, "norm_nuc", "_*", Some("_*")),
        ("nonzero", [x]) if x.is_scalar() => Text::whole(format!("norm0({x})")),
        ("norm_inf", [x]) => norm(x, "norm_inf", "_inf", None),
        ("norm_p", [x, p]) if !x.shape().is_matrix() => Text::whole(format!("norm({x}, {p})")),
        ("power", [x, p]) => {
            let operator = if whole.is_scalar() { "^" } else { ".^" };
            Text(
                format!("{}{operator}{}", text(x).at_least(Level::Whole), text(p).at_least(Level::Whole)),
                Level::Power,
            )
        }
        ("quad_form", [x, p]) if x.as_symbol().is_some() => {
            Text(format!("{x}'*{}*{x}", text(p).at_least(Level::Whole)), Level::Product)
        }
        _ => Text::whole(format!("{}({})", atom.name, list(args))),
    }
}

/// The call that a perspective is, if the language has a name for it.
pub(super) fn named_perspective(Applied { function, arg, scale }: &Applied) -> Option<String> {
    let (formal, scale) = (&function.formal, scale.as_ref()?);
    let is_minus = |name: &str| matches!((-&function.body).node(), Node::Call(atom, args) if atom.name == name && args[0] == *formal);
    match function.over {
        Over::Whole if function.body == build::total(&formal.pow(2)) => Some(format!("quad_over_lin({arg}, {scale})")),
        Over::Entries if is_minus("entr") => Some(format!("rel_entr({arg}, {scale})")),
        Over::Entries if is_minus("log") => Some(format!("rel_entr({scale}, {arg})")),
        _ => None,
    }
}

pub(super) fn apply(applied: &Applied) -> Text {
    match (named_perspective(applied), &applied.function.name) {
        (Some(named), _) => Text::whole(named),
        (_, Some(name)) => Text::whole(format!("{name}({})", applied.arg)),
        _ => match order(&applied.function.body)
            .filter(|(_, of)| **of == applied.function.formal && applied.scale.is_none())
        {
            Some((order, _)) => Text::whole(format!("row_norms({}, {order})", applied.arg)),
            // Only a step or a message shows other rows that are in no sum and no constraint.
            None => Text::whole(format!(
                "[{} for each row {} of {}]",
                applied.function.body, applied.function.formal, applied.arg
            )),
        },
    }
}
