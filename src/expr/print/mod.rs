//! Expressions as text in the language itself, as a person would write them.

mod arrays;
mod calls;
mod constraints;
mod product;

pub use constraints::chains;

use super::{Applied, Constraint, Dim, Expr, Goal, Node, Over, Role, Shape, Structure, Symbol, build};
use std::fmt;

/// How tightly a text holds together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Sum,
    Product,
    Power,
    Whole,
}

struct Text(String, Level);

impl Text {
    fn whole(text: String) -> Self {
        Text(text, Level::Whole)
    }

    /// In parentheses if it holds less tightly than `level`.
    fn at_least(self, level: Level) -> String {
        if self.1 >= level { self.0 } else { format!("({})", self.0) }
    }
}

/// A number in the fewest digits that read back exactly.
pub fn decimal(value: f64) -> String {
    let is_plain = value == 0.0 || !value.is_finite() || (1e-4..1e15).contains(&value.abs());
    if is_plain { format!("{}", value + 0.0) } else { format!("{value:e}") }
}

fn list<T: fmt::Display>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

fn sizes(shape: &Shape) -> String {
    if shape.is_column() { shape.rows.to_string() } else { list([&shape.rows, &shape.cols]) }
}

impl Structure {
    /// As it follows a name in a declaration.
    pub fn keyword(self) -> &'static str {
        match self {
            Structure::Symmetric => " symmetric",
            Structure::Psd => " psd",
            Structure::Pd => " pd",
        }
    }
}

/// `x[n]`, `S[3, 3] symmetric`: a symbol as `var`, `param` and `over` declare it.
pub fn declaration(symbol: &Expr) -> String {
    if symbol.is_scalar() {
        return symbol.name().into();
    }
    let structure = symbol.as_symbol().and_then(|symbol| symbol.structure).map_or("", Structure::keyword);
    format!("{}[{}]{structure}", symbol.name(), sizes(symbol.shape()))
}

/// An index whose name is in none of `parts`, and the words that give its range.
fn index_for(parts: &[&Expr], count: &Dim) -> (Expr, String) {
    let sizes = count.expr();
    let is_free =
        |name: &String| !parts.iter().chain([&&sizes]).any(|part| part.any(&mut |inner| inner.name() == name));
    let name = ["i", "j", "k"]
        .map(String::from)
        .into_iter()
        .chain((1..).map(|n| format!("i{n}")))
        .find(is_free)
        .unwrap_or_default();
    let range = format!("for {name} in 1:{count}");
    (Symbol::new(name, Role::Size, Shape::SCALAR).into(), range)
}

fn text(expr: &Expr) -> Text {
    match expr.node() {
        Node::Symbol(symbol) => Text::whole(symbol.name.clone()),
        Node::Number(_) | Node::Product(..) => product::product(expr),
        Node::Add(terms) if is_one_fraction(terms) => {
            let content = expr.split_content().0.abs();
            Text(format!("({})/{}", expr.scaled(content.recip()), content.recip()), Level::Product)
        }
        Node::Add(terms) => {
            let mut sum = String::new();
            for term in terms.iter().map(|term| text(term).at_least(Level::Product)) {
                match term.strip_prefix('-') {
                    _ if sum.is_empty() => sum = term,
                    Some(rest) => sum.extend([" - ", rest]),
                    None => sum.extend([" + ", &term]),
                }
            }
            Text(sum, Level::Sum)
        }
        Node::MatMul(chain) => Text(
            chain.iter().map(|factor| text(factor).at_least(Level::Whole)).collect::<Vec<_>>().join("*"),
            Level::Product,
        ),
        Node::Linear(map, operand) => arrays::linear(map, operand, expr.shape()),
        Node::Stack(rows) => arrays::stack(rows, expr.shape()),
        Node::Identity => Text::whole(format!("eye({})", expr.shape().rows)),
        Node::Call(atom, args) => calls::call(expr, atom, args),
        Node::Apply(applied) => calls::apply(applied),
        Node::Unspecified(function, arg) if function.dual => Text::whole(format!("conj({})({arg})", function.name)),
        Node::Unspecified(function, arg) => Text::whole(format!("{}({arg})", function.name)),
        Node::Piecewise(pieces) => Text::whole(format!("piecewise({})", list(pieces.iter().map(piece)))),
        Node::Indicator(constraints) => Text::whole(format!("indicator({})", list(chains(constraints)))),
        Node::Extremum(inner) => {
            let name = match inner.goal {
                Goal::Infimum => "infimum",
                Goal::Supremum => "supremum",
                Goal::Argmin => "argmin",
            };
            let conditions = list(chains(&inner.constraints));
            let conditions = if conditions.is_empty() { conditions } else { format!(" where {conditions}") };
            Text::whole(format!(
                "{name}({} over {}{conditions})",
                inner.body,
                list(inner.variables.iter().map(declaration))
            ))
        }
    }
}

/// Whether plain terms are all over one whole number, as in `(a - b)/3`.
fn is_one_fraction(terms: &[Expr]) -> bool {
    let size = |term: &Expr| term.split_coefficient().0.abs();
    let (numerator, denominator) = size(&terms[0]).parts();
    numerator.value() == 1.0
        && !terms[0].leads_with_minus()
        && denominator > 1
        && terms.iter().all(|term| {
            size(term) == size(&terms[0])
                && term.as_number().is_none()
                && !term.any(&mut |part| part.operand_of(&super::Linear::Total).is_some())
        })
}

/// The conditions of a piece came from one chain, and are in its order.
fn piece((conditions, value): &(Vec<Constraint>, Expr)) -> String {
    let Some(first) = conditions.first() else { return format!("else: {}", value.narrowed()) };
    let rest: String =
        conditions.iter().map(|one| format!(" {} {}", Constraint::sign(one.relation), one.rhs.narrowed())).collect();
    format!("{}{rest}: {}", first.lhs.narrowed(), value.narrowed())
}

impl fmt::Display for Expr {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A perspective with no name of its own is written `s*f(x/s)`, and its signs join those around it.
        let written_out = |part: &Expr| match part.node() {
            Node::Apply(applied @ Applied { function, arg, scale: Some(scale) })
                if function.over != Over::Rows && calls::named_perspective(applied).is_none() =>
            {
                Some(scale * build::apply(function.clone(), arg / scale, None))
            }
            _ => None,
        };
        let has_perspective = self.any(&mut |part| written_out(part).is_some());
        out.write_str(
            &text(&if has_perspective { self.rewrite(&mut |part| written_out(part)) } else { self.clone() }).0,
        )
    }
}
