//! What is known while one function is studied, and the signs of constants.

use super::algebra::{infinity, is_infinite};
use super::{Ask, Found};
use crate::expr::{
    Assumption, Constraint, Evaluator, Expr, Facts, Lambda, Node, Relation, Role, Shape, Substitution, Symbol, build,
    entrywise,
};
use std::cell::{Cell, RefCell};

/// The most work spent on one function, counted in products of two terms.
const FUEL: usize = 30_000;
const MOST_DEPTH: usize = 14;
const MOST_SUPPOSITIONS: usize = 3;
const RECALLED_CLAIMS: usize = 24;
/// A larger function is no job for exact reasoning.
const MOST_NODES: usize = 2000;

/// An open interval, or a point if its ends are the same. Either end may be infinite.
#[derive(Clone, Debug)]
pub struct Span {
    pub lower: Expr,
    pub upper: Expr,
}

impl Span {
    pub fn new(lower: &Expr, upper: &Expr) -> Self {
        Self { lower: lower.clone(), upper: upper.clone() }
    }

    pub fn line() -> Self {
        Self { lower: infinity(-1), upper: infinity(1) }
    }

    /// The lower end for a negative `side`, and otherwise the upper.
    pub fn end(&self, side: i64) -> &Expr {
        if side < 0 { &self.lower } else { &self.upper }
    }
}

/// Which parameters with no value a derivation may make an assumption about, where it could not go on otherwise.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Licence {
    None,
    Scalars,
    /// Arrays too, as when a lower bound must not pass an upper one.
    All,
}

pub struct Reasoner<'a> {
    pub facts: &'a Facts,
    /// The one variable.
    pub z: Expr,
    /// Stands for any value that a slope is solved for. Nothing is known of it, and nothing may be assumed.
    pub target: Expr,
    /// The most that may be assumed.
    licence: Licence,
    /// A scalar that stands for any entry of an array, and that array.
    arrays: RefCell<Vec<(Expr, Expr)>>,
    /// How many assumptions have been made that no fact gives.
    suppositions: Cell<usize>,
    /// Formulas with a root that was found for them.
    pub(super) roots: RefCell<Vec<(Expr, Expr)>>,
    fuel: Cell<usize>,
    depth: Cell<usize>,
}

impl<'a> Reasoner<'a> {
    pub fn new(facts: &'a Facts, licence: Licence) -> Self {
        Self {
            facts,
            target: Symbol::new("y", Role::Parameter, Shape::SCALAR).into(),
            z: Expr::variable("z", Shape::SCALAR),
            licence,
            arrays: RefCell::default(),
            suppositions: Cell::new(0),
            roots: RefCell::default(),
            fuel: Cell::new(FUEL),
            depth: Cell::new(0),
        }
    }

    /// The body of `f` in this variable, with a scalar for each array.
    pub fn body(&self, f: &Lambda) -> Option<Expr> {
        let is_alone = f.body.size() <= MOST_NODES && f.body.variables().iter().all(|found| *found == f.formal);
        is_alone.then(|| self.scalar(&f.body.replace(&f.formal, &self.z)))
    }

    /// `expr` with a scalar for each array.
    pub fn scalar(&self, expr: &Expr) -> Expr {
        let expr = &expr.narrowed();
        let inner = &mut |part: &Expr| self.scalar(part);
        match expr.node() {
            _ if expr.is_constant() && expr.is_scalar() => expr.clone(),
            Node::Indicator(all) => build::indicator(all.iter().map(|one| one.map(&mut *inner)).collect()),
            Node::Apply(applied) if applied.function.over == crate::expr::Over::Entries => {
                let function = Lambda { body: inner(&applied.function.body), name: None, ..applied.function.clone() };
                build::apply(function, inner(&applied.arg), applied.scale.as_ref().map(inner))
            }
            _ => entrywise::map_operands(expr, inner).unwrap_or_else(|| {
                if !expr.is_constant() {
                    return expr.clone();
                }
                let mut arrays = self.arrays.borrow_mut();
                if !arrays.iter().any(|(_, array)| array == expr) {
                    arrays.push((Symbol::new(expr.to_string(), Role::Parameter, Shape::SCALAR).into(), expr.clone()));
                }
                arrays.iter().find(|(_, array)| array == expr).map_or(expr, |(scalar, _)| scalar).clone()
            }),
        }
    }

    /// The scalars that stand for arrays, each with its array.
    pub fn arrays(&self) -> Vec<(Expr, Expr)> {
        self.arrays.borrow().clone()
    }

    /// With the arrays back.
    pub fn restored(&self, expr: &Expr) -> Expr {
        let arrays = self.arrays.borrow();
        if arrays.is_empty() { expr.clone() } else { arrays.iter().cloned().collect::<Substitution>().apply(expr) }
    }

    /// Fails once the work has gone on too long.
    pub(super) fn spend(&self, work: usize) -> Option<()> {
        self.fuel.set(self.fuel.get().checked_sub(work)?);
        Some(())
    }

    /// Runs a step of search, unless the search has gone on too long. If it fails, it leaves no assumption.
    pub fn deeper<T>(&self, cost: usize, step: impl FnOnce() -> Option<T>) -> Option<T> {
        self.spend(10 * cost)?;
        let depth = Some(self.depth.get()).filter(|depth| depth + cost <= MOST_DEPTH)?;
        self.depth.set(depth + cost);
        let suppositions = self.suppositions.get();
        let result = self.facts.attempt(step);
        if result.is_none() {
            self.suppositions.set(suppositions);
        }
        self.depth.set(depth);
        result
    }

    /// As `deeper`, for a step that is no recursion.
    pub fn attempt<T>(&self, step: impl FnOnce() -> Option<T>) -> Option<T> {
        self.deeper(0, step)
    }

    /// The sign of a constant as the facts give it, with no algebra.
    pub(super) fn stated_sign(&self, constant: &Expr, is_strict: bool) -> Option<i64> {
        if !constant.any(&mut |part| part.as_symbol().is_some()) {
            let value = |expr: &Expr| Evaluator::new().scalar(expr).ok().filter(|value| !value.is_nan());
            let size: f64 = constant.terms().iter().filter_map(value).map(f64::abs).sum();
            let value = value(constant)?;
            return Some(if value.abs() < 1e-14 * size || value == 0.0 { 0 } else { value.signum() as i64 });
        }
        let constant = Some(constant)
            .filter(|constant| !constant.contains(&self.target))
            .map(|constant| self.restored(constant))?;
        let relations =
            if is_strict { [Relation::Greater, Relation::Less] } else { [Relation::GreaterEq, Relation::LessEq] };
        let range = self.facts.range(&constant);
        let holds = |relation: Relation| range.is(relation) && self.facts.holds(&constant, relation);
        let known = relations.into_iter().zip([1, -1]).find(|(relation, _)| holds(*relation));
        known.map(|(_, sign)| sign).or_else(|| self.supposed_sign(&constant, is_strict))
    }

    /// From what this derivation, or one just before it, has assumed.
    fn supposed_sign(&self, constant: &Expr, is_strict: bool) -> Option<i64> {
        let claims = (self.licence > Licence::None).then(|| self.facts.latest_claims(RECALLED_CLAIMS))?;
        let is_enough = |claim: &&Constraint| match claim.ascending().relation {
            Relation::Less => true,
            relation => relation == Relation::LessEq && !is_strict,
        };
        let ratio = claims.iter().filter(is_enough).find_map(|claim| (constant / claim.excess()).as_number())?;
        Some(if ratio.is_negative() { 1 } else { -1 })
    }

    /// 1 if the formula is nonnegative on the span, -1 if it is nonpositive, and 0 if it is zero however it is read.
    pub fn weak_sign(&self, expr: &Expr, span: &Span) -> Option<i64> {
        self.examine(expr, span, Ask::Weak)?.sign()
    }

    /// 1 if the formula is positive on the span, -1 if it is negative, and 0 if it is zero.
    pub fn strict_sign(&self, expr: &Expr, span: &Span) -> Option<i64> {
        self.examine(expr, span, Ask::Strict)?.sign()
    }

    /// The sign of a constant that is not zero.
    pub fn nonzero_sign(&self, constant: &Expr) -> Option<i64> {
        self.strict_sign(constant, &Span::line()).filter(|sign| *sign != 0)
    }

    pub fn is_nonnegative(&self, expr: &Expr, span: &Span) -> bool {
        self.attempt(|| self.weak_sign(expr, span).filter(|sign| *sign >= 0)).is_some()
            || (expr.is_constant() && self.facts.holds(&self.restored(expr), Relation::Equal))
    }

    /// Whether `a <= b`, for constants that may be infinite.
    pub fn is_at_most(&self, a: &Expr, b: &Expr) -> bool {
        match (is_infinite(a), is_infinite(b)) {
            _ if a == b => true,
            (false, false) => self.is_nonnegative(&(b - a), &Span::line()),
            (first, second) => (first && a.leads_with_minus()) || (second && !b.leads_with_minus()),
        }
    }

    /// Whether two formulas are the same on the span, whatever the parameters are.
    pub fn is_same(&self, a: &Expr, b: &Expr, span: &Span) -> bool {
        let vanishes = || {
            let difference = self.factored(&(a - b), span);
            let is_literal = !difference.any(&mut |part| part.as_symbol().is_some());
            (is_literal && self.stated_sign(&difference, false) == Some(0)).then_some(())
        };
        a == b || (!is_infinite(a) && !is_infinite(b) && self.attempt(vanishes).is_some())
    }

    /// Whether two constants are equal, if only by the values of the parameters.
    pub fn is_equal(&self, a: &Expr, b: &Expr) -> bool {
        self.is_same(a, b, &Span::line())
            || (!is_infinite(a) && !is_infinite(b) && self.facts.holds(&self.restored(&(a - b)), Relation::Equal))
    }

    /// The sign of a constant that is known only not to have the other, taking it as not zero either.
    pub fn supposed_nonzero(&self, constant: &Expr, licence: Licence) -> Option<i64> {
        self.attempt(|| {
            let sign = self.weak_sign(constant, &Span::line())?;
            self.suppose(&(constant * sign), true, licence).then_some(sign)
        })
    }

    /// Takes a constant whose sign nothing decides as nonnegative, or positive, and records that.
    pub fn suppose(&self, constant: &Expr, is_strict: bool, licence: Licence) -> bool {
        let ask = if is_strict { Ask::Strict } else { Ask::Weak };
        let (number, factors) = self.factored(constant, &Span::line()).factors();
        let (mut sign, mut open) = (if number.is_negative() { -1 } else { 1 }, Vec::new());
        for (base, power) in factors {
            match self.examine(&base, &Span::line(), ask) {
                Some(Found::Sign(known)) => sign *= known.pow(power.unsigned_abs() % 2),
                _ if power % 2 == 0 && !is_strict => {}
                _ => open.push((base, power)),
            }
        }
        let [(base, power)] = &open[..] else { return false };
        let (is_strict, claim) = (is_strict || *power < 0, base * sign);
        let whole = self.restored(&claim);
        let needed = if whole.is_scalar() { Licence::Scalars } else { Licence::All };
        let relation = if is_strict { Relation::Greater } else { Relation::GreaterEq };
        let is_open = Evaluator::new().narrow(&whole).is_err() && !self.is_nonnegative(&-&claim, &Span::line());
        let is_allowed = licence >= needed && self.licence >= needed && sign != 0 && power % 2 != 0;
        if !is_allowed || !is_open || self.suppositions.get() >= MOST_SUPPOSITIONS {
            return false;
        }
        self.facts.record(Assumption::Holds(Constraint::new(whole, relation, 0).balanced()));
        self.suppositions.set(self.suppositions.get() + 1);
        true
    }
}
