//! What is known of signs and bounds, and a record of what a result has rested on.

use super::{
    Constraint, Evaluator, Expr, Interval, Linear, Monotone, Node, Number, Relation, Role, Semantics, Structure, build,
};
use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt;

/// Something about the parameters that a result rests on.
#[derive(Clone, Debug, PartialEq)]
pub enum Assumption {
    Holds(Constraint),
    Structure(Expr, Structure),
    /// A property of a matrix, such as "has full row rank".
    Property(Expr, &'static str),
}

impl fmt::Display for Assumption {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Assumption::Holds(constraint) => write!(out, "{constraint}"),
            Assumption::Structure(matrix, Structure::Symmetric) => write!(out, "{matrix} is symmetric"),
            Assumption::Structure(matrix, Structure::Psd) => write!(out, "{matrix} is positive semidefinite"),
            Assumption::Structure(matrix, Structure::Pd) => write!(out, "{matrix} is positive definite"),
            Assumption::Property(matrix, property) => write!(out, "{matrix} {property}"),
        }
    }
}

/// Bounds on parameters and variables. A parameter's value, where it has one, decides its sign.
#[derive(Clone, Debug, Default)]
pub struct Facts {
    bounds: HashMap<Expr, Interval>,
    used: RefCell<Vec<Assumption>>,
    pub(super) structures: RefCell<HashMap<Expr, Structure>>,
}

/// `expr` as `scale*core + shift`, with one `core` for all such multiples and shifts.
fn normalised(expr: &Expr) -> Option<(Number, Expr, Number)> {
    let (shift, rest) = expr.narrowed().partition(|term| term.as_number().is_some());
    let (scale, _) = rest.terms().iter().map(Expr::split_coefficient).min_by_key(|(_, core)| core.fingerprint())?;
    Some((scale, rest.scaled(scale.recip()), shift.as_number()?))
}

impl Facts {
    /// Takes `constraint` as true.
    pub fn assume(&mut self, constraint: &Constraint) {
        let (excess, allowed) = (constraint.excess(), Interval::related(constraint.ascending().relation));
        self.bound(&excess, allowed);
        // `x >= l` and `l >= 0` give `x >= 0`, and so for the smallest entry of any `l`.
        let is_subject = |term: &&Expr| term.as_number().is_none() && term.is_constant() == excess.is_constant();
        for term in excess.terms().iter().filter(is_subject).take(4) {
            let rest = self.range(&(term - &excess));
            self.bound(term, allowed.plus(rest));
        }
    }

    fn bound(&mut self, expr: &Expr, range: Interval) {
        if let Some((scale, core, shift)) = normalised(expr) {
            let range = range.plus(Interval::point(-shift.value())).times(Interval::point(scale.recip().value()));
            self.bounds.entry(core).and_modify(|known| *known = known.intersection(range)).or_insert(range);
        }
    }

    /// An interval that holds every entry of `expr`.
    pub fn range(&self, expr: &Expr) -> Interval {
        let span = |(low, high): (f64, f64), entry: f64| {
            if entry.is_nan() { (f64::NEG_INFINITY, f64::INFINITY) } else { (low.min(entry), high.max(entry)) }
        };
        if expr.is_constant()
            && let Ok((low, high)) =
                Evaluator::new().narrow(expr).and_then(|value| value.fold((f64::INFINITY, f64::NEG_INFINITY), span))
        {
            return Interval::closed(low, high);
        }
        let stated = (!self.bounds.is_empty()).then(|| normalised(expr)).flatten().and_then(|(scale, core, shift)| {
            Some(self.bounds.get(&core)?.times(Interval::point(scale.value())).plus(Interval::point(shift.value())))
        });
        self.derived(expr).intersection(stated.unwrap_or(Interval::ALL))
    }

    fn derived(&self, expr: &Expr) -> Interval {
        let many = Interval::closed(1.0, f64::INFINITY);
        let hull = |parts: &mut dyn Iterator<Item = &Expr>| parts.map(|part| self.range(part)).reduce(Interval::hull);
        match expr.node() {
            Node::Number(number) => Interval::point(number.value()),
            Node::Symbol(symbol) if symbol.role == Role::Size => many,
            Node::Symbol(symbol) => {
                symbol.definition.as_ref().map_or(Interval::ALL, |definition| self.range(definition))
            }
            Node::Add(terms) if terms.iter().any(|term| is_divergence(expr, term)) => Interval::NONNEGATIVE,
            Node::Add(terms) => terms.iter().fold(Interval::point(0.0), |sum, term| sum.plus(self.range(term))),
            Node::Product(number, factors) => {
                factors.iter().fold(Interval::point(number.value()), |product, (base, power)| {
                    product.times(self.range(base).power(*power))
                })
            }
            // This spares a pass over the data.
            Node::MatMul(chain)
                if chain.iter().any(|factor| !factor.is_constant() && self.range(factor) == Interval::ALL) =>
            {
                Interval::ALL
            }
            Node::MatMul(chain) => chain.iter().fold(many, |product, factor| product.times(self.range(factor))),
            Node::Linear(Linear::Total | Linear::Cumsum, operand) => self.range(operand).times(many),
            Node::Linear(Linear::DiagonalMatrix, operand) => self.range(operand).hull(Interval::point(0.0)),
            Node::Linear(Linear::Diff, _) | Node::Extremum(_) => Interval::ALL,
            Node::Linear(_, operand) => self.range(operand),
            Node::Stack(rows) => hull(&mut rows.iter().flatten()).unwrap_or(Interval::ALL),
            Node::Identity => Interval::closed(0.0, 1.0),
            Node::Piecewise(pieces) => hull(&mut pieces.iter().map(|(_, value)| value)).unwrap_or(Interval::ALL),
            Node::Indicator(_) => Interval::NONNEGATIVE,
            Node::Unspecified(function, _) => {
                if function.is_norm {
                    Interval::NONNEGATIVE
                } else {
                    Interval::ALL
                }
            }
            Node::Apply(applied) if applied.scale.is_some() => {
                self.range(&applied.function.body).times(Interval::NONNEGATIVE)
            }
            Node::Apply(applied) => self.range(&applied.function.body),
            Node::Call(atom, args) if expr.definition().is_some() => {
                atom.range.intersection(self.range(&args[args.len() - 1]))
            }
            Node::Call(atom, args) => {
                let image = match (atom.semantics, atom.monotone, args.len()) {
                    (Semantics::Entrywise(function), Monotone::Increasing | Monotone::Absolute, 1) => {
                        let inner = self.range(&args[0]).intersection(atom.domain);
                        let inner = if atom.monotone == Monotone::Absolute { inner.abs() } else { inner };
                        // A strict bound stays strict only where the function is not flat.
                        let rises = function(&[inner.lower + 1e-6]) > function(&[inner.lower]);
                        Interval {
                            lower_open: inner.lower_open && rises,
                            ..Interval::closed(function(&[inner.lower]), function(&[inner.upper]))
                        }
                    }
                    _ if atom.name == "power" && self.range(&args[0]).is(Relation::Greater) => Interval::POSITIVE,
                    _ if atom.name == "maximum" || atom.name == "minimum" => {
                        hull(&mut args.iter()).unwrap_or(Interval::ALL)
                    }
                    _ => Interval::ALL,
                };
                if image.lower <= image.upper { atom.range.intersection(image) } else { atom.range }
            }
        }
    }

    /// Whether every entry of `expr` is known to stand in `relation` to zero. Nothing is recorded.
    pub fn knows(&self, expr: &Expr, relation: Relation) -> bool {
        self.range(expr).is(relation) || (expr.is_constant() && self.range(&build::expand(expr)).is(relation))
    }

    /// As `knows`, and a yes is recorded as an assumption on the parameters.
    pub fn holds(&self, expr: &Expr, relation: Relation) -> bool {
        let holds = self.knows(expr, relation);
        if holds && expr.is_constant() {
            self.record_sign(expr, relation);
        }
        holds
    }

    /// Whether the values show that no entry is zero, which is recorded.
    pub fn has_no_zero(&self, expr: &Expr) -> bool {
        let has_none =
            Evaluator::new().narrow(expr).and_then(|value| value.fold(true, |all, entry| all && entry != 0.0))
                == Ok(true);
        if has_none && expr.any(&mut |part| part.as_symbol().is_some()) {
            self.record(Assumption::Holds(Constraint::new(expr.split_coefficient().1, Relation::NotEqual, 0)));
        }
        has_none
    }

    pub fn is_positive(&self, expr: &Expr) -> bool {
        self.holds(expr, Relation::Greater)
    }

    pub fn is_nonnegative(&self, expr: &Expr) -> bool {
        self.holds(expr, Relation::GreaterEq)
    }

    /// Records the plainest facts that give this one: `lambda > 0` for `1/(2*lambda) > 0`.
    fn record_sign(&self, expr: &Expr, relation: Relation) {
        let expr = expr.narrowed();
        if Facts::default().range(&without_values(&expr)).is(relation) {
            return;
        }
        let is_strict = matches!(relation, Relation::Greater | Relation::Less | Relation::NotEqual);
        let sign_of = |base: &Expr, power: i32| {
            let weak = [Relation::GreaterEq, Relation::LessEq].into_iter().filter(|_| !is_strict && power > 0);
            weak.chain([Relation::Greater, Relation::Less])
                .find(|sign| self.knows(base, *sign))
                .map(|sign| (base.clone(), sign))
        };
        let parts: Option<Vec<_>> = match expr.node() {
            _ if relation == Relation::Equal => None,
            Node::Product(_, factors) => factors.iter().map(|(base, power)| sign_of(base, *power)).collect(),
            Node::Add(terms) if relation != Relation::NotEqual => {
                terms.iter().map(|term| self.knows(term, relation).then(|| (term.clone(), relation))).collect()
            }
            _ => None,
        };
        match parts {
            Some(parts) => parts.iter().for_each(|(part, sign)| self.record_sign(part, *sign)),
            None => self.record(Assumption::Holds(Constraint::new(expr, relation, 0).balanced())),
        }
    }

    pub fn record(&self, assumption: Assumption) {
        self.used.borrow_mut().push(assumption);
    }

    /// Runs `attempt`, and forgets what it recorded if it comes to nothing.
    pub fn attempt<T>(&self, attempt: impl FnOnce() -> Option<T>) -> Option<T> {
        let before = self.used.borrow().len();
        attempt().or_else(|| {
            self.used.borrow_mut().truncate(before);
            None
        })
    }

    /// The last `count` distinct comparisons that were recorded, newest first.
    pub fn latest_claims(&self, count: usize) -> Vec<Constraint> {
        let mut claims = Vec::new();
        for assumption in self.used.borrow().iter().rev().take(64 * count) {
            if let Assumption::Holds(claim) = assumption
                && claims.len() < count
                && !claims.contains(claim)
            {
                claims.push(claim.clone());
            }
        }
        claims
    }

    /// What has been recorded, less repeats and weaker forms.
    pub fn assumptions(&self) -> Vec<Assumption> {
        let used = self.used.borrow();
        let mut seen = std::collections::HashSet::new();
        let texts: std::collections::HashSet<String> = used.iter().map(ToString::to_string).collect();
        let is_implied = |text: &str| {
            [(">=", ">"), ("<=", "<"), ("!=", ">"), ("!=", "<"), ("semidefinite", "definite")]
                .iter()
                .any(|(weak, strong)| text.contains(weak) && texts.contains(&text.replace(weak, strong)))
        };
        // `p > 1` says all that `p >= 0` does.
        let bound = |one: &Assumption| match one {
            Assumption::Holds(claim) if claim.relation != Relation::NotEqual && !claim.is_semidefinite() => {
                let shift = Interval::point(claim.rhs.as_number()?.value());
                Some((claim.lhs.clone(), Interval::related(claim.relation).plus(shift)))
            }
            _ => None,
        };
        let mut tightest: HashMap<Expr, Interval> = HashMap::new();
        for (subject, range) in used.iter().filter_map(bound) {
            tightest.entry(subject).and_modify(|known| *known = known.intersection(range)).or_insert(range);
        }
        let is_tight = |(subject, range): (Expr, Interval)| {
            let best = tightest[&subject];
            (range.lower.is_finite() && range.lower >= best.lower)
                || (range.upper.is_finite() && range.upper <= best.upper)
        };
        used.iter()
            .filter(|one| {
                bound(one).is_none_or(is_tight) && !is_implied(&one.to_string()) && seen.insert(one.to_string())
            })
            .cloned()
            .collect()
    }
}

/// With each parameter replaced by one of which nothing is known.
fn without_values(expr: &Expr) -> Expr {
    expr.rewrite(&mut |part| {
        let symbol = part.as_symbol()?;
        Some(super::Symbol { value: None, definition: None, ..symbol.clone() }.into())
    })
}

/// Whether `sum` is `kl_div(x, z)`, of which `term` is the `rel_entr(x, z)`.
fn is_divergence(sum: &Expr, term: &Expr) -> bool {
    let Node::Apply(super::Applied { function, arg, scale: Some(scale) }) = term.node() else { return false };
    let is_entropy =
        matches!((-&function.body).node(), Node::Call(atom, args) if atom.name == "entr" && args[0] == function.formal);
    is_entropy && *sum == term - arg + scale
}
