//! Shapes for the undeclared parameters of a formula, from how they are used.

use super::scope::{Read, Scope};
use crate::atoms;
use crate::expr::{Assumption, Constraint, Expr, Param, Relation, Role, Shape, Structure, Symbol};
use crate::syntax::ast::{self, Comparison, DefBody, ExprKind, Index, NormKind, ProductOp, Statement, StatementKind};

/// Names that stand for a single number unless their use says otherwise.
const GREEK: [&str; 13] =
    ["alpha", "beta", "gamma", "delta", "epsilon", "eps", "eta", "kappa", "lambda", "mu", "rho", "sigma", "tau"];

pub(super) fn declared_names(statement: &Statement) -> Vec<String> {
    match &statement.kind {
        StatementKind::Var(all) => all.iter().map(|one| one.name.text.clone()).collect(),
        StatementKind::Param { names, .. } => {
            let sizes = names.iter().flat_map(|one| &one.sizes).flat_map(names_in).map(|(name, _)| name.to_owned());
            names.iter().map(|one| one.name.text.clone()).chain(sizes).collect()
        }
        StatementKind::Let { name, .. } => vec![name.text.clone()],
        _ => Vec::new(),
    }
}

/// The expressions in a statement, each with the names that it binds itself.
pub(super) fn trees_of(statement: &Statement) -> Vec<(&ast::Expr, Vec<String>)> {
    match &statement.kind {
        StatementKind::Let { value, .. } => vec![(value, Vec::new())],
        StatementKind::Def { params, body: DefBody::Formula(tree), .. } => {
            vec![(tree, params.iter().map(|param| param.text.clone()).collect())]
        }
        StatementKind::Assume(comparisons) => {
            comparisons.iter().flat_map(sides).map(|side| (side, Vec::new())).collect()
        }
        _ => Vec::new(),
    }
}

fn sides(comparison: &Comparison) -> Vec<&ast::Expr> {
    [&comparison.first].into_iter().chain(comparison.rest.iter().map(|(_, side)| side)).collect()
}

/// The expressions directly inside, in groups whose members have one shape or are scalars.
pub(super) fn children(tree: &ast::Expr) -> Vec<Vec<&ast::Expr>> {
    let apart = |all: Vec<_>| all.into_iter().map(|one| vec![one]).collect();
    match &tree.kind {
        ExprKind::Number(_) | ExprKind::Text(_) | ExprKind::Name(_) => Vec::new(),
        ExprKind::Norm(inner, NormKind::Order(order)) => apart(vec![&**inner, order]),
        ExprKind::Negate(inner)
        | ExprKind::Transpose(inner)
        | ExprKind::Abs(inner)
        | ExprKind::Norm(inner, _)
        | ExprKind::Conjugate { arg: inner, .. } => vec![vec![inner]],
        ExprKind::Sum(terms) => vec![terms.iter().map(|(_, term)| term).collect()],
        ExprKind::Product(first, rest) => {
            apart([&**first].into_iter().chain(rest.iter().map(|(_, factor)| factor)).collect())
        }
        ExprKind::Power { base, exponent, .. } => apart(vec![&**base, exponent]),
        ExprKind::Index(inner, indices) => {
            let positions = indices.iter().flat_map(|index| match index {
                Index::All => Vec::new(),
                Index::One(position) => vec![position],
                Index::Range(from, to) => vec![from, to],
            });
            apart([&**inner].into_iter().chain(positions).collect())
        }
        ExprKind::Literal(rows) => apart(rows.iter().flatten().collect()),
        ExprKind::Call { args, .. } => apart(args.iter().collect()),
        ExprKind::Indexed { body, ranges, .. } => {
            apart([&**body].into_iter().chain(ranges.iter().flat_map(|range| [&range.from, &range.to])).collect())
        }
        ExprKind::Indicator(comparisons) => comparisons.iter().map(sides).collect(),
        ExprKind::Piecewise(pieces) => apart(
            pieces.iter().flat_map(|(condition, value)| condition.iter().flat_map(sides).chain([value])).collect(),
        ),
        ExprKind::Extremum { body, conditions, .. } | ExprKind::Argmin { body, conditions, .. } => {
            [vec![&**body]].into_iter().chain(conditions.iter().map(sides)).collect()
        }
    }
}

fn visit<'a>(tree: &'a ast::Expr, see: &mut dyn FnMut(&'a ast::Expr)) {
    see(tree);
    children(tree).into_iter().flatten().for_each(|child| visit(child, see));
}

/// Each use of a name, and whether something in `tree` binds that name.
pub(super) fn names_in(tree: &ast::Expr) -> Vec<(&str, bool)> {
    let (mut used, mut bound) = (Vec::new(), vec!["inf", "pi", "end"]);
    visit(tree, &mut |part| match &part.kind {
        ExprKind::Name(name) => used.push(name.as_str()),
        ExprKind::Indexed { ranges, .. } => bound.extend(ranges.iter().map(|range| range.index.text.as_str())),
        ExprKind::Indicator(all) => {
            bound.extend(all.iter().flat_map(|one| &one.family).map(|range| range.index.text.as_str()))
        }
        ExprKind::Extremum { over, .. } | ExprKind::Argmin { over, .. } => {
            bound.extend(over.iter().map(|one| one.name.text.as_str()))
        }
        _ => {}
    });
    used.into_iter().map(|name| (name, bound.contains(&name))).collect()
}

pub(super) fn has_matrix_function(tree: &ast::Expr) -> bool {
    let mut found = false;
    visit(tree, &mut |part| {
        found |= match &part.kind {
            ExprKind::Norm(_, kind) => matches!(kind, NormKind::Frobenius | NormKind::Nuclear),
            ExprKind::Indicator(all) => all
                .iter()
                .flat_map(|one| &one.rest)
                .any(|(relation, _)| matches!(relation, Relation::SuccEq | Relation::PrecEq)),
            ExprKind::Call { name, .. } => atoms::find(&name.text)
                .is_some_and(|atom| matches!(atom.params[0].1, Param::Matrix | Param::Square | Param::Symmetric)),
            _ => false,
        };
    });
    found
}

/// How a name is used: with this shape, and if it is a scalar, whether it multiplies something.
struct Use {
    shape: Shape,
    structure: Option<Structure>,
    is_weight: bool,
}

impl Use {
    fn of(shape: &Shape) -> Self {
        Self { shape: shape.clone(), structure: None, is_weight: false }
    }

    const WEIGHT: Use = Use { shape: Shape::SCALAR, structure: None, is_weight: true };
}

struct Inference<'a> {
    scope: &'a mut Scope,
    whole: &'a ast::Expr,
    open: Vec<&'a str>,
}

impl Scope {
    /// Declares each unknown name in `tree`, other than the `hidden` ones, as a parameter with no value.
    pub(super) fn infer(&mut self, tree: &ast::Expr, hidden: &[String]) -> Read<()> {
        let is_open = |(name, is_bound): &(&str, bool)| {
            !is_bound && self.find(name).is_none() && !hidden.iter().any(|known| known == name)
        };
        let open: Vec<&str> = names_in(tree).into_iter().filter(is_open).map(|(name, _)| name).collect();
        if !open.is_empty() {
            let mut inference = Inference { scope: self, whole: tree, open };
            inference.walk(tree, &Use::of(&Shape::SCALAR));
        }
        Ok(())
    }
}

impl Inference<'_> {
    fn shape(&mut self, tree: &ast::Expr) -> Option<Shape> {
        self.scope.expression(tree).ok().map(|expr| expr.shape().clone())
    }

    fn has_variable(&self, tree: &ast::Expr) -> bool {
        names_in(tree).iter().any(|(name, _)| self.scope.find(name).is_some_and(|value| !value.is_constant()))
    }

    fn declare(&mut self, name: &str, usage: &Use) {
        if !self.open.contains(&name) || self.scope.find(name).is_some() {
            return;
        }
        let parameter = Expr::from(Symbol {
            structure: usage.structure,
            ..Symbol::new(name, Role::Parameter, usage.shape.clone())
        });
        if usage.is_weight || GREEK.contains(&name) {
            self.scope.facts.assume(&Constraint::new(&parameter, Relation::Greater, 0));
        }
        if let Some(structure) = usage.structure {
            self.scope.facts.record(Assumption::Structure(parameter.clone(), structure));
        }
        self.scope.values.insert(name.into(), parameter);
    }

    fn walk(&mut self, tree: &ast::Expr, usage: &Use) {
        match &tree.kind {
            ExprKind::Name(name) if GREEK.contains(&name.as_str()) && usage.structure.is_none() => {
                self.declare(name, &Use::WEIGHT)
            }
            ExprKind::Name(name) => self.declare(name, usage),
            ExprKind::Negate(inner) => self.walk(inner, usage),
            ExprKind::Power { base, exponent, .. } if !self.has_variable(tree) => {
                [base, exponent].into_iter().for_each(|part| self.walk(part, &Use::WEIGHT));
            }
            ExprKind::Transpose(inner) => match &inner.kind {
                ExprKind::Name(name) => self.declare(name, &Use::of(&usage.shape.transposed())),
                _ => self.walk(inner, &Use::of(&usage.shape.transposed())),
            },
            ExprKind::Product(first, rest) => self.product(
                [(ProductOp::Times, &**first)]
                    .into_iter()
                    .chain(rest.iter().map(|(op, factor)| (*op, factor)))
                    .collect(),
            ),
            ExprKind::Call { name, args, .. } if !args.is_empty() => {
                self.walk(&args[0], &Use::of(&Shape::SCALAR));
                let first = self.shape(&args[0]).unwrap_or(Shape::SCALAR);
                for (place, arg) in args.iter().enumerate().skip(1) {
                    let atom = atoms::find(&name.text);
                    let usage = match atom.and_then(|atom| atom.params.get(place)) {
                        Some((_, Param::SquareLike)) => Use {
                            structure: Some(Structure::Pd),
                            ..Use::of(&Shape::new(first.rows.clone(), first.rows.clone()))
                        },
                        Some((name, Param::Like | Param::Any)) if !matches!(*name, "M" | "p" | "k") => Use {
                            is_weight: atom
                                .is_some_and(|atom| matches!(atom.name, "kl_div" | "rel_entr" | "sorted_l1")),
                            ..Use::of(&first)
                        },
                        _ => Use::WEIGHT,
                    };
                    self.walk(arg, &usage);
                    if name.text == "dot" {
                        let second = self.shape(arg).unwrap_or(Shape::SCALAR);
                        self.walk(&args[0], &Use::of(&second));
                    }
                }
            }
            _ => children(tree)
                .into_iter()
                .for_each(|group| self.group(&group, usage, matches!(tree.kind, ExprKind::Indicator(_)))),
        }
    }

    /// Those with a variable come first, and give their shape to the rest.
    fn group(&mut self, group: &[&ast::Expr], usage: &Use, is_comparison: bool) {
        let (varying, constant): (Vec<&ast::Expr>, Vec<&ast::Expr>) =
            group.iter().partition(|tree| self.has_variable(tree));
        let mut shape = if varying.is_empty() && group.len() > 1 { usage.shape.clone() } else { Shape::SCALAR };
        let is_norm = |tree: &&ast::Expr| {
            matches!(tree.kind, ExprKind::Norm(..) | ExprKind::Abs(_))
                || matches!(&tree.kind, ExprKind::Call { name, .. } if name.text.contains("norm"))
        };
        let is_weight = (is_comparison && varying.iter().any(is_norm))
            || (varying.is_empty() && usage.is_weight && group.len() == 1);
        for tree in varying {
            self.walk(tree, &Use::of(&Shape::SCALAR));
            shape = self.shape(tree).and_then(|own| own.joined(&shape)).unwrap_or(shape);
        }
        constant.into_iter().for_each(|tree| self.walk(tree, &Use { is_weight, ..Use::of(&shape) }));
    }

    /// From the right, since each factor must fit what follows it.
    fn product(&mut self, factors: Vec<(ProductOp, &ast::Expr)>) {
        let mut right = Shape::SCALAR;
        let varying: Vec<&ast::Expr> =
            factors.iter().map(|(_, factor)| *factor).filter(|factor| self.has_variable(factor)).collect();
        let is_transposed = |tree: &ast::Expr| matches!(tree.kind, ExprKind::Transpose(_));
        for factor in varying.iter().rev() {
            self.walk(factor, &Use::of(&Shape::SCALAR));
            right = self.shape(factor).filter(|_| right.is_scalar()).unwrap_or(right);
        }
        let is_curved =
            varying.iter().any(|factor| self.scope.expression(factor).is_ok_and(|factor| !factor.is_affine()));
        let in_quadratic_form = varying.iter().any(|factor| is_transposed(factor));
        for (place, (operator, factor)) in factors.iter().enumerate().rev() {
            let is_entrywise =
                |operator: &ProductOp| matches!(operator, ProductOp::EntryTimes | ProductOp::EntryDivide);
            let is_capital = names_in(factor).first().is_some_and(|(name, _)| name.starts_with(char::is_uppercase));
            let is_open =
                names_in(factor).iter().any(|(name, _)| self.open.contains(name) && self.scope.find(name).is_none());
            let square = Shape::new(right.rows.clone(), right.rows.clone());
            let usage = match () {
                _ if !is_open || right.is_scalar() => Use::WEIGHT,
                _ if is_entrywise(operator) || factors.get(place + 1).is_some_and(|(next, _)| is_entrywise(next)) => {
                    Use { is_weight: is_curved, ..Use::of(&right) }
                }
                _ if *operator == ProductOp::Divide => Use::WEIGHT,
                _ if is_capital && in_quadratic_form => Use { structure: Some(Structure::Pd), ..Use::of(&square) },
                _ if is_capital => {
                    Use::of(&Shape::new(self.scope.new_size(["m", "k", "r"], None, self.whole), right.rows.clone()))
                }
                _ if is_transposed(factor) => Use::of(&right.transposed()),
                _ => Use::WEIGHT,
            };
            self.walk(factor, &usage);
            if let Some(shape) = self.shape(factor).filter(|shape| !shape.is_scalar() && shape.cols == right.rows) {
                right = Shape::new(shape.rows, right.cols);
            }
        }
    }
}
