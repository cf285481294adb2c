//! A syntax tree as text with every grouping spelt out, so that a test can say what it expects in one line.

use fenchel::syntax::ast::{
    Comparison, Declaration, DefBody, Expr, ExprKind, Index, NormKind, ProductOp, Range, Relation, Statement,
    StatementKind,
};

pub fn show(statements: &[Statement]) -> String {
    join(statements, "; ", statement)
}

fn join<T>(items: &[T], between: &str, show: impl Fn(&T) -> String) -> String {
    items.iter().map(show).collect::<Vec<_>>().join(between)
}

fn statement(statement: &Statement) -> String {
    match &statement.kind {
        StatementKind::Var(names) => format!("var {}", join(names, ", ", declaration)),
        StatementKind::Param { names, value } => {
            let value = value.as_ref().map(|value| format!(" = {}", expr(value))).unwrap_or_default();
            format!("param {}{value}", join(names, ", ", declaration))
        }
        StatementKind::Assume(facts) => format!("assume {}", join(facts, ", ", comparison)),
        StatementKind::Let { name, value } => format!("let {} = {}", name.text, expr(value)),
        StatementKind::Def { name, params, body } => {
            let body = if let DefBody::Formula(formula) = body { expr(formula) } else { format!("{body:?}") };
            format!("def {}({}) {body}", name.text, join(params, ", ", |param| param.text.clone()))
        }
        StatementKind::Objective { sense, value } => format!("{sense:?} {}", expr(value)),
        StatementKind::Constraint { label, comparison: constraint } => {
            format!("{}: {}", label.as_ref().map_or("_", |label| &label.text), comparison(constraint))
        }
        StatementKind::Expression(value) => expr(value),
    }
}

fn declaration(declared: &Declaration) -> String {
    let sizes = join(&declared.sizes, "", |size| format!("[{}]", expr(size)));
    let structure = declared.structure.map(|structure| format!(" {structure:?}")).unwrap_or_default();
    format!("{}{sizes}{structure}{}", declared.name.text, join(&declared.bounds, "", bound))
}

fn bound((relation, side): &(Relation, Expr)) -> String {
    let symbol = match relation {
        Relation::Less => "<",
        Relation::LessEq => "<=",
        Relation::Equal => "==",
        Relation::NotEqual => "!=",
        Relation::GreaterEq => ">=",
        Relation::Greater => ">",
        Relation::SuccEq => ">>",
        Relation::PrecEq => "<<",
    };
    format!(" {symbol} {}", expr(side))
}

fn comparison(comparison: &Comparison) -> String {
    format!("{}{}{}", expr(&comparison.first), join(&comparison.rest, "", bound), join(&comparison.family, "", range))
}

fn range(range: &Range) -> String {
    format!(" for {} in {}:{}", range.index.text, expr(&range.from), expr(&range.to))
}

fn factor((op, factor): &(ProductOp, Expr)) -> String {
    let symbol = match op {
        ProductOp::Times => "*",
        ProductOp::Divide => "/",
        ProductOp::EntryTimes => ".*",
        ProductOp::EntryDivide => "./",
    };
    format!(" {symbol} {}", expr(factor))
}

fn index(index: &Index) -> String {
    match index {
        Index::All => ":".into(),
        Index::One(at) => expr(at),
        Index::Range(from, to) => format!("{}:{}", expr(from), expr(to)),
    }
}

fn expr(node: &Expr) -> String {
    match &node.kind {
        ExprKind::Number(text) | ExprKind::Name(text) => text.clone(),
        ExprKind::Text(text) => format!("\"{text}\""),
        ExprKind::Negate(inner) => format!("(-{})", expr(inner)),
        ExprKind::Sum(terms) => {
            let term = |(minus, term): &(bool, Expr)| format!(" {} {}", if *minus { '-' } else { '+' }, expr(term));
            format!("({}{})", expr(&terms[0].1), join(&terms[1..], "", term))
        }
        ExprKind::Product(first, rest) => format!("({}{})", expr(first), join(rest, "", factor)),
        ExprKind::Power { base, exponent, entrywise } => {
            format!("({}{}{})", expr(base), if *entrywise { ".^" } else { "^" }, expr(exponent))
        }
        ExprKind::Transpose(inner) => format!("{}'", expr(inner)),
        ExprKind::Index(inner, indices) => format!("{}[{}]", expr(inner), join(indices, ", ", index)),
        ExprKind::Literal(rows) => format!("[{}]", join(rows, "; ", |row| join(row, ", ", expr))),
        ExprKind::Abs(inner) => format!("Abs({})", expr(inner)),
        ExprKind::Norm(inner, NormKind::Order(order)) => format!("Norm({}, {})", expr(inner), expr(order)),
        ExprKind::Norm(inner, NormKind::Bare) => format!("Norm({})", expr(inner)),
        ExprKind::Norm(inner, kind) => format!("{kind:?}({})", expr(inner)),
        ExprKind::Call { name, args, options } => {
            let options = join(options, "", |(name, value)| format!(", {}={}", name.text, expr(value)));
            format!("{}({}{options})", name.text, join(args, ", ", expr))
        }
        ExprKind::Conjugate { name, arg } => format!("Conjugate({}, {})", name.text, expr(arg)),
        ExprKind::Indexed { name, body, ranges } => format!("{}({}{})", name.text, expr(body), join(ranges, "", range)),
        ExprKind::Indicator(conditions) => format!("Indicator({})", join(conditions, ", ", comparison)),
        ExprKind::Piecewise(pieces) => {
            let piece = |(condition, value): &(Option<Comparison>, Expr)| {
                format!("{}: {}", condition.as_ref().map_or("else".into(), comparison), expr(value))
            };
            format!("Piecewise({})", join(pieces, ", ", piece))
        }
        ExprKind::Extremum { sense, body, over, conditions } => format!("{sense:?}({})", inner(body, over, conditions)),
        ExprKind::Argmin { body, over, conditions } => format!("Argmin({})", inner(body, over, conditions)),
    }
}

fn inner(body: &Expr, over: &[Declaration], conditions: &[Comparison]) -> String {
    format!("{}; {}; {}", expr(body), join(over, ", ", declaration), join(conditions, ", ", comparison))
}
