//! Visiting and rewriting trees.

use super::{Applied, Constraint, Expr, Extremum, Lambda, Linear, Node, build};
use std::collections::{HashMap, HashSet};

impl Node {
    /// Visits every expression held directly by this node, bodies of functions included.
    pub fn for_each_child<'a>(&'a self, visit: &mut dyn FnMut(&'a Expr)) {
        let sides = |constraints: &'a [Constraint]| constraints.iter().flat_map(|one| [&one.lhs, &one.rhs]);
        match self {
            Node::Number(_) | Node::Symbol(_) | Node::Identity => {}
            Node::Add(parts) | Node::MatMul(parts) | Node::Call(_, parts) => parts.iter().for_each(visit),
            Node::Product(_, factors) => factors.iter().for_each(|(base, _)| visit(base)),
            Node::Linear(Linear::Slice { row, col }, operand) => [operand, row, col].into_iter().for_each(visit),
            Node::Linear(_, operand) | Node::Unspecified(_, operand) => visit(operand),
            Node::Stack(rows) => rows.iter().flatten().for_each(visit),
            Node::Apply(Applied { function, arg, scale }) => {
                [arg, &function.body].into_iter().chain(scale).for_each(visit)
            }
            Node::Piecewise(pieces) => {
                pieces.iter().flat_map(|(conditions, value)| sides(conditions).chain([value])).for_each(visit)
            }
            Node::Indicator(constraints) => sides(constraints).for_each(visit),
            Node::Extremum(inner) => [&inner.body].into_iter().chain(sides(&inner.constraints)).for_each(visit),
        }
    }
}

impl Expr {
    /// This node over changed children, simplified again. The body of an applied function is left alone.
    pub fn map_children(&self, change: &mut dyn FnMut(&Expr) -> Expr) -> Expr {
        self.rebuilt(change).broadcast(self.shape())
    }

    /// As `map_children`, with whatever shape the new children give.
    pub(super) fn rebuilt(&self, change: &mut dyn FnMut(&Expr) -> Expr) -> Expr {
        let mut constraints = |all: &[Constraint]| all.iter().map(|one| one.map(&mut *change)).collect::<Vec<_>>();
        match self.node() {
            Node::Number(_) | Node::Symbol(_) | Node::Identity => self.clone(),
            Node::Indicator(all) => build::indicator(constraints(all)),
            Node::Extremum(inner) => {
                let constraints = constraints(&inner.constraints);
                build::extremum(Extremum { constraints, body: change(&inner.body), ..inner.clone() })
            }
            Node::Piecewise(pieces) => build::piecewise(
                pieces
                    .iter()
                    .map(|(all, value)| (all.iter().map(|one| one.map(&mut *change)).collect(), change(value)))
                    .collect(),
            ),
            Node::Add(terms) => build::add(terms.iter().map(change)),
            Node::Product(number, factors) => {
                build::product(*number, factors.iter().map(|(base, power)| (change(base), *power)))
            }
            Node::MatMul(factors) => build::matmul(factors.iter().map(change)),
            Node::Linear(Linear::Slice { row, col }, operand) => {
                build::slice(&change(operand), &change(row), &change(col), self.shape())
            }
            Node::Linear(map, operand) => build::linear(map, &change(operand), self.shape()),
            Node::Stack(rows) => build::stack(rows.iter().map(|row| row.iter().map(&mut *change).collect()).collect()),
            Node::Call(atom, args) => build::call(atom, args.iter().map(change).collect()),
            Node::Apply(Applied { function, arg, scale }) => {
                build::apply(function.clone(), change(arg), scale.as_ref().map(change))
            }
            Node::Unspecified(function, arg) => build::unspecified(function.clone(), change(arg)),
        }
    }

    /// Rewrites from the leaves up: `rule` sees each node after its children.
    pub fn rewrite(&self, rule: &mut dyn FnMut(&Expr) -> Option<Expr>) -> Expr {
        let rebuilt = self.map_children(&mut |child| child.rewrite(rule));
        rule(&rebuilt).unwrap_or(rebuilt)
    }

    /// Whether `test` holds here or anywhere inside.
    pub fn any(&self, test: &mut dyn FnMut(&Expr) -> bool) -> bool {
        let mut found = test(self);
        self.node().for_each_child(&mut |child| found = found || child.any(test));
        found
    }

    /// Whether `part`, which holds a symbol, occurs inside.
    pub fn contains(&self, part: &Expr) -> bool {
        if self.symbol_bits() & part.symbol_bits() != part.symbol_bits() {
            return false;
        }
        let mut found = self == part;
        self.node().for_each_child(&mut |child| found = found || child.contains(part));
        found
    }

    /// The free variables, in the order in which they first appear.
    pub fn variables(&self) -> Vec<Expr> {
        fn collect(expr: &Expr, seen: &mut HashSet<Expr>, found: &mut Vec<Expr>) {
            match expr.node() {
                _ if expr.is_constant() => return,
                Node::Symbol(_) if seen.insert(expr.clone()) => found.push(expr.clone()),
                Node::Apply(applied) => {
                    return [&applied.arg]
                        .into_iter()
                        .chain(&applied.scale)
                        .for_each(|part| collect(part, seen, found));
                }
                Node::Extremum(inner) => seen.extend(inner.variables.iter().cloned()),
                _ => {}
            }
            expr.node().for_each_child(&mut |child| collect(child, seen, found));
        }
        let mut found = Vec::new();
        collect(self, &mut HashSet::new(), &mut found);
        found
    }

    /// With `new` in place of every `old`, which holds a symbol.
    pub fn replace(&self, old: &Expr, new: &Expr) -> Expr {
        Substitution::from_iter([(old.clone(), new.clone())]).apply(self)
    }

    /// Whether it holds no unsolved inner problem.
    pub fn is_closed_form(&self) -> bool {
        !self.any(&mut |part| matches!(part.node(), Node::Extremum(_)))
    }
}

/// Several replacements, made at once.
#[derive(Clone, Debug, Default)]
pub struct Substitution {
    pairs: HashMap<Expr, Expr>,
    symbol_bits: u128,
    has_constants: bool,
}

impl Substitution {
    pub fn insert(&mut self, old: Expr, new: Expr) {
        self.symbol_bits |= old.symbol_bits();
        self.has_constants |= old.is_constant();
        self.pairs.insert(old, new);
    }

    pub fn get(&self, old: &Expr) -> Option<&Expr> {
        self.pairs.get(old)
    }

    pub fn apply(&self, expr: &Expr) -> Expr {
        if expr.symbol_bits() & self.symbol_bits == 0 {
            return expr.clone();
        }
        match (self.pairs.get(expr), expr.node()) {
            (Some(new), _) => new.clone(),
            (None, Node::Apply(Applied { function, arg, scale })) if self.has_constants => {
                let function = Lambda { body: self.apply(&function.body), ..function.clone() };
                build::apply(function, self.apply(arg), scale.as_ref().map(|scale| self.apply(scale)))
            }
            (None, _) => expr.map_children(&mut |child| self.apply(child)),
        }
    }
}

impl FromIterator<(Expr, Expr)> for Substitution {
    fn from_iter<I: IntoIterator<Item = (Expr, Expr)>>(pairs: I) -> Self {
        let mut substitution = Self::default();
        pairs.into_iter().for_each(|(old, new)| substitution.insert(old, new));
        substitution
    }
}
