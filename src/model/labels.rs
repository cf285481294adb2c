//! Class labels that are not +1 and -1 in a margin, where they would give a wrong model with a zero gap.

use super::Problem;
use crate::expr::{Evaluator, Expr, Linear, Node, Relation};
use crate::syntax::{Diagnostic, Span};

/// The most distinct whole numbers that are taken for classes.
const MOST_CLASSES: usize = 10;

/// A place where `labels .* scores` is used as a margin.
struct Margin {
    argument: Expr,
    /// Whether the function is one that only classifiers use, so that any whole numbers there are labels.
    is_plain: bool,
}

/// Refuses labels such as 0/1 or 1/2 in a margin loss or a margin constraint.
pub(super) fn check(problem: &Problem) -> Result<(), Diagnostic> {
    check_losses(&problem.objective, problem, None)?;
    problem.constraints.iter().try_for_each(|one| {
        let excess = one.constraint.excess();
        if one.constraint.relation != Relation::Equal && excess.is_affine() && has_positive_number(&excess) {
            refuse(&Margin { argument: excess.clone(), is_plain: false }, one.span)?;
        }
        check_losses(&excess, problem, one.span)
    })
}

fn check_losses(expr: &Expr, problem: &Problem, span: Option<Span>) -> Result<(), Diagnostic> {
    let mut result = Ok(());
    expr.any(&mut |part| {
        if let Some(margin) = margin_of(part) {
            result = refuse(&margin, None)
                .map_err(|error| Diagnostic { span: problem.scope.span_of(part).or(span), ..error });
        }
        result.is_err()
    });
    result
}

fn margin_of(call: &Expr) -> Option<Margin> {
    let (argument, is_plain) = match call.node() {
        Node::Call(atom, args) => match atom.name {
            "hinge" | "squared_hinge" | "logistic" => (&args[0], true),
            "pos" | "maximum" => (args.iter().find(|arg| !arg.is_constant() && has_positive_number(arg))?, true),
            "exp" => (&args[0], false),
            _ => return None,
        },
        Node::Apply(applied) if applied.function.name.is_some() => (&applied.arg, false),
        _ => return None,
    };
    Some(Margin { argument: argument.clone(), is_plain })
}

fn has_positive_number(sum: &Expr) -> bool {
    sum.terms().iter().filter_map(Expr::as_number).any(|number| number.value() > 0.0)
}

fn refuse(margin: &Margin, span: Option<Span>) -> Result<(), Diagnostic> {
    for labels in margin.argument.terms().iter().filter_map(labels_in) {
        let Some(classes) = classes(&labels) else { continue };
        let is_loaded = labels.as_symbol().is_some_and(|symbol| symbol.definition.is_none());
        let is_two_classes = classes.len() == 2 && labels.shape().len() > Some(2);
        if !(is_loaded || (margin.is_plain && is_two_classes)) {
            continue;
        }
        let listed = classes.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
        let help = match classes[..] {
            [low, high] => format!(
                "give `load` the option `positive={high}`, which makes that label +1 and the other -1, \
                 or write `sign({labels} - {})` for `{labels}`",
                (low + high) / 2.0
            ),
            _ => "choose one class to be +1 and make the others -1; for two classes, `load` has `positive=`".into(),
        };
        let message = format!("a margin needs labels that are +1 and -1, and those in `{labels}` are {listed}");
        return Err(Diagnostic { span, ..Diagnostic::new(message).help(help) });
    }
    Ok(())
}

/// The `y` of `y .* (X*w + c)` or `diag(y)*X*w`.
fn labels_in(term: &Expr) -> Option<Expr> {
    let (weight, scores) = term.split_constant();
    let is_score = |part: &Expr| matches!(part.node(), Node::MatMul(_)) && !part.is_constant();
    if !scores.terms().iter().any(is_score) {
        return None;
    }
    let diagonal = match scores.node() {
        Node::MatMul(chain) => chain[0].operand_of(&Linear::DiagonalMatrix).cloned(),
        _ => None,
    };
    let labels = diagonal.unwrap_or_else(|| weight.split_scalar().1);
    (labels.shape().is_column() && !labels.is_scalar()).then_some(labels)
}

/// The distinct entries in order, if they are a few whole numbers of which none is negative.
fn classes(labels: &Expr) -> Option<Vec<f64>> {
    let mut classes: Vec<f64> = Vec::new();
    for entry in Evaluator::new().narrow(labels).ok()?.entries(1).ok()? {
        if entry < 0.0 || entry.fract() != 0.0 || classes.len() > MOST_CLASSES {
            return None;
        }
        if !classes.contains(&entry) {
            classes.push(entry);
        }
    }
    classes.sort_by(f64::total_cmp);
    (2..=MOST_CLASSES).contains(&classes.len()).then_some(classes)
}
