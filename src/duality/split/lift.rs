//! Replaces each convex function by a variable above it, and so finds out whether the whole is convex.

use super::{Block, Origin, Usage};
use crate::calculus::structure;
use crate::expr::{Constraint, Expr, Facts, Lambda, Linear, Monotone, Node, Over, Relation, Shape, build};
use std::collections::HashMap;

/// Why an expression could not be shown to be convex.
#[derive(Clone, Debug)]
pub(super) enum Cause {
    /// It curves the wrong way, or no rule covers it.
    Curvature,
    /// This constant in it has no known sign.
    Sign(Expr),
    Indefinite(Expr),
    /// A function of the variables multiplies another.
    Product,
    /// It applies a function that is not monotone to one that is not affine.
    Composition,
    Equality,
    NoConjugate,
}

/// `term`, with the sign that it has in a convex position, is not known to be convex.
#[derive(Clone, Debug)]
pub(super) struct Failure {
    pub term: Expr,
    pub cause: Cause,
}

impl Failure {
    pub fn new(term: &Expr, cause: Cause) -> Self {
        Self { term: term.clone(), cause }
    }
}

pub(super) type Lifted = Result<Expr, Failure>;

pub(super) struct Lifter<'a> {
    pub facts: &'a Facts,
    pub variables: Vec<Expr>,
    pub blocks: Vec<Block>,
    /// Whether what is being lifted is a term of the objective, inside no function.
    pub is_outermost: bool,
    /// Several rules may try one part, which must not cost a power of its depth.
    failures: HashMap<Expr, Failure>,
}

impl<'a> Lifter<'a> {
    pub fn new(facts: &'a Facts, variables: Vec<Expr>) -> Self {
        Self { facts, variables, blocks: Vec::new(), is_outermost: false, failures: HashMap::new() }
    }

    pub fn objective(&mut self, cost: &Expr) -> Lifted {
        self.is_outermost = true;
        let lifted = self.sum(cost, true);
        self.is_outermost = false;
        lifted
    }

    /// An affine expression that is at least `expr` in every entry, and can be made equal to it.
    pub fn above(&mut self, expr: &Expr) -> Lifted {
        if expr.is_affine() && expr.as_set().is_none() {
            return Ok(expr.clone());
        }
        if let Some(failure) = self.failures.get(expr) {
            return Err(failure.clone());
        }
        self.attempt(|lifter| lifter.lift(expr))
            .or_else(|failure| self.lone_quadratic(expr).ok_or(failure))
            .inspect_err(|failure| drop(self.failures.insert(expr.clone(), failure.clone())))
    }

    /// `above` for `sign` 1, and for -1 an affine expression that is at most `expr`.
    pub fn beyond(&mut self, expr: &Expr, sign: i64) -> Lifted {
        Ok(self.above(&(expr * sign))? * sign)
    }

    /// Runs `lift`, and forgets what it made if it fails.
    pub fn attempt(&mut self, lift: impl FnOnce(&mut Self) -> Lifted) -> Lifted {
        let (variables, blocks, facts) = (self.variables.len(), self.blocks.len(), self.facts);
        let mut failure = None;
        let lifted = facts.attempt(|| lift(self).map_err(|found| failure = Some(found)).ok());
        lifted.ok_or_else(|| {
            self.variables.truncate(variables);
            self.blocks.truncate(blocks);
            failure.unwrap_or_else(|| Failure::new(&0.into(), Cause::Curvature))
        })
    }

    /// Runs `lift` on something inside a function.
    pub fn nested<T>(&mut self, lift: impl FnOnce(&mut Self) -> T) -> T {
        let was_outermost = std::mem::replace(&mut self.is_outermost, false);
        let lifted = lift(self);
        self.is_outermost = was_outermost;
        lifted
    }

    fn lift(&mut self, expr: &Expr) -> Lifted {
        if matches!(expr.node(), Node::Add(_)) {
            return self.sum(expr, false);
        }
        let (weight, core) = expr.split_constant();
        let signs = if weight.leads_with_minus() { [-1, 1] } else { [1, -1] };
        let mut failure = None;
        if let Some(set) = expr.as_set().filter(|_| expr.is_constant()) {
            return set.iter().try_for_each(|one| self.constraint(one, Origin::Set)).map(|()| 0.into());
        }
        for sign in signs {
            let lifted = self.attempt(|lifter| match lifter.facts.is_nonnegative(&(&weight * sign)) {
                true => Ok((lifter.signed(&core, sign)? * &weight * sign).broadcast(expr.shape())),
                false => Err(Failure::new(expr, Cause::Sign(weight.clone()))),
            });
            match lifted {
                Ok(lifted) => return Ok(lifted),
                Err(found) if failure.is_none() || !matches!(found.cause, Cause::Sign(_)) => failure = Some(found),
                Err(_) => {}
            }
        }
        Err(failure.unwrap_or_else(|| Failure::new(expr, Cause::Curvature)))
    }

    /// Above `sign*core`, where `core` has no constant factor.
    fn signed(&mut self, core: &Expr, sign: i64) -> Lifted {
        let whole = core * sign;
        match core.node() {
            Node::Add(_) => self.above(&whole),
            Node::Indicator(all) if sign > 0 => {
                all.iter().try_for_each(|one| self.constraint(one, Origin::Set)).map(|()| 0.into())
            }
            Node::Call(..) if core.definition().is_some() => {
                self.above(&(core.definition().unwrap_or(core) * sign)).map_err(|failure| match failure.cause {
                    Cause::Curvature => Failure::new(&whole, Cause::Curvature),
                    _ => failure,
                })
            }
            Node::Linear(Linear::Total, inner) => self.total(core, inner, sign),
            Node::Linear(Linear::Diff, _) | Node::Indicator(_) => Err(Failure::new(&whole, Cause::Curvature)),
            Node::Linear(..) | Node::Stack(_) => self.through(core, sign),
            Node::MatMul(chain) => {
                let constants = || chain.iter().filter(|factor| factor.is_constant());
                match constants().find(|factor| !self.facts.is_nonnegative(factor)) {
                    _ if constants().count() + 1 < chain.len() => Err(Failure::new(&whole, Cause::Product)),
                    Some(mixed) => Err(Failure::new(&whole, Cause::Sign(mixed.clone()))),
                    None => self.through(core, sign),
                }
            }
            Node::Apply(applied) if applied.function.over == Over::Rows => self.by_rows(applied, sign),
            Node::Apply(applied) if applied.scale.is_some() => self.perspective(applied, sign),
            Node::Extremum(inner) => self.inner_problem(core, inner, sign),
            _ if crate::expr::entrywise::is_entrywise(core) => self.entrywise(core, sign),
            _ => self.whole(core, sign),
        }
    }

    /// Above `sign*core`, for a linear `core` that increases with each child.
    fn through(&mut self, core: &Expr, sign: i64) -> Lifted {
        let mut failure = None;
        let lifted = core.map_children(&mut |child| {
            self.beyond(child, sign).unwrap_or_else(|found| {
                failure.get_or_insert(found);
                child.clone()
            })
        });
        failure.map_or_else(|| Ok(lifted * sign), Err)
    }

    /// An affine stand-in for the argument of a convex function that moves with it as `monotone` says.
    pub fn argument(&mut self, arg: &Expr, monotone: Monotone, of: &Expr) -> Lifted {
        self.nested(|lifter| match (monotone, arg.node()) {
            _ if arg.is_affine() => Ok(arg.clone()),
            (Monotone::Increasing, _) => lifter.beyond(arg, 1),
            (Monotone::Decreasing, _) => lifter.beyond(arg, -1),
            (Monotone::Absolute, Node::Stack(rows)) => {
                let row = |row: &Vec<Expr>| row.iter().map(|block| lifter.argument(block, monotone, of)).collect();
                Ok(build::stack(rows.iter().map(row).collect::<Result<_, _>>()?))
            }
            (Monotone::Absolute, _) if lifter.facts.knows(arg, Relation::GreaterEq) => lifter.beyond(arg, 1),
            (Monotone::Absolute, _) if lifter.facts.knows(arg, Relation::LessEq) => lifter.beyond(arg, -1),
            _ => Err(Failure::new(of, Cause::Composition)),
        })
    }

    pub fn constraint(&mut self, constraint: &Constraint, origin: Origin) -> Result<(), Failure> {
        let constraint = if origin == Origin::Set { structure::by_entry(constraint) } else { constraint.clone() };
        let excess = constraint.excess().broadcast(&constraint.shape());
        let (over, relation) = match constraint.ascending().relation {
            Relation::Equal | Relation::PrecEq if !excess.is_affine() => {
                return Err(Failure::new(&excess, Cause::Equality));
            }
            Relation::Equal => (Over::Entries, Relation::Equal),
            Relation::PrecEq => (Over::Whole, Relation::PrecEq),
            _ => (Over::Entries, Relation::LessEq),
        };
        // A bound on a size is two bounds, which other terms in the same entries can then join.
        if let (Origin::Set, Relation::LessEq, Some([inner])) =
            (origin, relation, constraint.ascending().lhs.args_of(&crate::atoms::ABS))
            && inner.is_affine()
            && constraint.ascending().rhs.is_constant()
        {
            return [inner.clone(), -inner].iter().try_for_each(|side| {
                self.constraint(&Constraint::new(side, relation, constraint.ascending().rhs), origin)
            });
        }
        let arg = self.nested(|lifter| lifter.above(&excess))?.broadcast(excess.shape());
        let arg = if over == Over::Whole { arg.symmetric_part() } else { arg };
        let function = Lambda::on(&arg, over, |z| build::indicator(vec![Constraint::new(z, relation, 0)]));
        self.blocks.push(Block::new(function, arg, None, Usage::Weighted(1.into()), origin));
        Ok(())
    }

    /// A new variable above the convex `function` at each group of the affine `arg`.
    pub fn epigraph(&mut self, function: Lambda, arg: Expr, scale: Option<Expr>) -> Expr {
        let groups = match function.over {
            Over::Entries => Shape::of_all([&arg, &function.body].into_iter().chain(&scale)),
            Over::Rows => Shape::vector(arg.shape().rows.clone()),
            Over::Whole => Shape::SCALAR,
        };
        let arg = if function.over == Over::Entries { arg.broadcast(&groups) } else { arg };
        let height = Expr::variable("t", groups);
        self.variables.push(height.clone());
        self.blocks.push(Block::new(function, arg, scale, Usage::Epigraph(height.clone()), Origin::Function));
        height
    }
}

impl Block {
    pub(super) fn new(function: Lambda, arg: Expr, scale: Option<Expr>, usage: Usage, origin: Origin) -> Self {
        let height_dual =
            if let Usage::Epigraph(height) = &usage { Some(Expr::variable_like("h", height)) } else { None };
        let scale_dual = scale.as_ref().and(height_dual.as_ref()).map(|like| Expr::variable_like("r", like));
        // A function of a symmetric matrix has a symmetric subgradient, if it treats an entry and its mirror alike.
        let is_symmetric =
            function.over != Over::Rows && function.body.is_scalar() && scale.as_ref().is_none_or(Expr::is_scalar);
        let dual = if is_symmetric && (function.over == Over::Whole || origin != Origin::Function) {
            Expr::variable_like("y", &arg)
        } else {
            Expr::variable("y", arg.shape().clone())
        };
        Self { function, arg, scale, usage, origin, is_convex: true, dual, scale_dual, height_dual }
    }
}
