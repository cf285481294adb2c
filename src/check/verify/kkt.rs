//! The Lagrangian and the Karush-Kuhn-Tucker conditions, in symbols and in numbers.

use super::{Duality, Findings, Given, Strength, Values, evaluator_at, sign_of};
use crate::atoms::NORM2;
use crate::calculus::{gradient, tidy};
use crate::check::geometry::nearest_point;
use crate::duality::Split;
use crate::expr::{Constraint, Evaluator, Expr, Node, Over, Relation, Sense, Substitution, Value, build};
use crate::model::{Problem, nearest};
use crate::solve::{Lowered, Options, evaluator};
use crate::syntax::Diagnostic;

/// The relative error allowed at computed solutions, which have half the digits of their value.
const SOLVED: f64 = 2e-4;
/// The functions that are smooth inside their domains, besides those of one number that have a derivative.
const SMOOTH: [&str; 6] = ["quad_form", "log_sum_exp", "log_det", "eigenvalues", "huber", "tr_inv"];

/// One condition, tested at a point.
#[derive(Clone, Debug)]
pub struct Condition {
    /// Such as "stationarity" or "complementary slackness".
    pub kind: &'static str,
    /// In the language.
    pub statement: String,
    pub left: Value,
    pub right: Value,
    pub holds: bool,
}

/// A constraint with its multiplier.
#[derive(Clone, Debug)]
pub struct Price {
    pub label: String,
    pub constraint: Constraint,
    /// The multiplier's name in the Lagrangian.
    pub name: String,
    pub multiplier: Value,
    /// Whether each entry holds with equality. A semidefinite constraint has one entry: whether it is singular.
    pub active: Vec<bool>,
    /// The rate at which the optimum moves as the right side rises, where it has a rate.
    pub sensitivity: Value,
}

#[derive(Clone, Debug)]
pub struct Kkt {
    /// Of the minimisation, with its variables and then its multipliers as `arguments`.
    pub lagrangian: Expr,
    pub arguments: Vec<Expr>,
    /// Empty if there is no pair of points to test them at.
    pub conditions: Vec<Condition>,
    pub prices: Vec<Price>,
    /// For the user's own point, whether its multipliers were taken from the solution.
    pub are_multipliers_borrowed: bool,
}

impl Kkt {
    pub fn holds(&self) -> bool {
        self.conditions.iter().all(|condition| condition.holds)
    }
}

pub(super) struct Lagrangian<'a> {
    duality: &'a Duality<'a>,
    multipliers: Vec<Expr>,
    value: Expr,
}

/// A point with its multipliers, and any point of the dual.
struct Tester {
    at: Evaluator<'static>,
    tolerance: f64,
}

impl Tester {
    /// The size beside which an error in `constraint` is measured.
    fn size(&self, constraint: &Constraint) -> f64 {
        let size = |side| self.at.magnitude(side).and_then(|size| size.largest()).unwrap_or(0.0);
        (size(&constraint.lhs) + size(&constraint.rhs)).max(1.0)
    }

    fn test(&self, kind: &'static str, constraint: &Constraint) -> Option<Condition> {
        let (left, right) = (self.at.value(&constraint.lhs).ok()?, self.at.narrow(&constraint.rhs).ok()?);
        let error = self.at.violation(constraint).ok()?.absolute.max(self.at.worst().absolute);
        let holds = error <= self.tolerance * self.size(constraint);
        Some(Condition { kind, statement: constraint.to_string(), left, right, holds })
    }

    fn active(&self, constraint: &Constraint) -> Option<Vec<bool>> {
        let (excess, slack) = (self.at.excess(constraint).ok()?, self.tolerance.min(1e-6) * self.size(constraint));
        let entries = match constraint.is_semidefinite() {
            true => vec![*crate::linalg::factor::eigen(&*excess.dense().ok()?)?.0.last()?],
            false => excess.entries(1).ok()?,
        };
        Some(entries.iter().map(|excess| excess.abs() <= slack).collect())
    }
}

impl<'a> Lagrangian<'a> {
    pub fn of(duality: &'a Duality<'a>) -> Self {
        let (primal, mut multipliers) = (duality.primal, Vec::new());
        for (one, multiplier) in primal.constraints.iter().zip(duality.multipliers) {
            let excess = one.constraint.excess().broadcast(&one.constraint.shape());
            let is_own =
                multiplier.is_variable() && multiplier.shape() == excess.shape() && !multipliers.contains(multiplier);
            let name = format!("mu_{}", one.label.replace('.', "_"));
            multipliers.push(if is_own { multiplier.clone() } else { Expr::variable_like(name, &excess) });
        }
        let terms = primal.constraints.iter().zip(&multipliers).map(|(one, m)| build::dot(m, &one.constraint.excess()));
        Lagrangian { value: primal.cost() + build::add(terms), duality, multipliers }
    }

    fn bare(&self) -> Kkt {
        let arguments = [&self.duality.primal.variables[..], &self.multipliers].concat();
        let (conditions, prices, are_multipliers_borrowed) = Default::default();
        Kkt { lagrangian: self.value.clone(), arguments, conditions, prices, are_multipliers_borrowed }
    }

    /// The multipliers at a point of the dual, followed by that point.
    fn with_multipliers(&self, y: &Values) -> Option<Values> {
        let at = evaluator_at(y);
        let value = |(own, of): (&Expr, &Expr)| Some((own.clone(), at.value(&of.broadcast(own.shape())).ok()?));
        self.multipliers.iter().zip(self.duality.multipliers).map(value).chain(y.iter().cloned().map(Some)).collect()
    }

    pub fn at_solutions(&self, found: &Findings, options: &Options) -> Kkt {
        let solution =
            |side: &super::Optimum| side.point.clone().filter(|_| side.attainment.is_attained() == Some(true));
        let table = || {
            (found.theorem.strength() == Strength::Holds).then_some(())?;
            let (x, y) = (solution(&found.primal)?, self.with_multipliers(&solution(&found.dual)?)?);
            Some(self.table(&x, &y, true, SOLVED, options))
        };
        table().unwrap_or_else(|| self.bare())
    }

    pub fn at_given(&self, given: &Given, found: &Findings, options: &Options) -> Result<Kkt, Diagnostic> {
        let (primal, dual) = (self.duality.primal, self.duality.dual);
        let named = self.resolved(given.values)?;
        let pick = |variables: &[Expr]| -> Values {
            named.iter().filter(|(one, _)| variables.contains(one)).cloned().collect()
        };
        let (x, y) = (pick(&primal.variables), pick(&dual.variables));
        if let Some(missing) = primal.variables.iter().find(|one| x.iter().all(|(known, _)| known != *one)) {
            return Err(Diagnostic::new(format!("`{missing}` has no value")).help(format!("add `--at {missing}=...`")));
        }
        let is_borrowed = named.len() == x.len() && !self.multipliers.is_empty();
        let is_solved =
            found.theorem.strength() == Strength::Holds && found.dual.attainment.is_attained() == Some(true);
        let zeros = self
            .multipliers
            .iter()
            .filter_map(|one| Some((one.clone(), evaluator().value(&Expr::zeros(one.shape())).ok()?)));
        let is_whole = !y.is_empty() && y.len() == dual.variables.len();
        let multipliers = match &found.dual.point {
            Some(best) if is_borrowed && is_solved => self.with_multipliers(best),
            _ if is_borrowed => None,
            _ if is_whole => self.with_multipliers(&y).map(|all| [all, named.clone()].concat()),
            _ => Some(zeros.chain(named.iter().cloned()).collect()),
        };
        let tolerance =
            if is_borrowed && found.dual.exact.is_none() { given.tolerance.max(SOLVED) } else { given.tolerance };
        let tester = Tester { at: evaluator_at(&x), tolerance: given.tolerance };
        let mut kkt = match &multipliers {
            Some(multipliers) => self.table(&x, multipliers, is_whole, tolerance, options),
            None => Kkt { conditions: self.feasibility(&tester).collect(), ..self.bare() },
        };
        // Without multipliers of the user's, or without convexity, only the value shows that a point is optimal.
        if is_borrowed || !self.duality.is_convex {
            if !found.primal.is_settled {
                return Err(Diagnostic::new("the optimum could not be settled, so the point cannot be judged"));
            }
            let best = Expr::parameter_like("optimum", &primal.objective, Value::Scalar(found.primal.value));
            kkt.conditions
                .extend(tester.test("optimality", &Constraint::new(&primal.objective, Relation::Equal, best)));
        }
        Ok(Kkt { are_multipliers_borrowed: is_borrowed && multipliers.is_some(), ..kkt })
    }

    /// The variable, multiplier or dual variable that each name stands for.
    fn resolved(&self, values: &[(String, Value)]) -> Result<Values, Diagnostic> {
        let primal = self.duality.primal;
        let symbols = primal.variables.iter().chain(&self.multipliers).chain(&self.duality.dual.variables);
        let labels = primal.constraints.iter().map(|one| one.label.as_str()).zip(&self.multipliers);
        let known: Vec<(&str, &Expr)> = symbols.map(|one| (one.name(), one)).chain(labels).collect();
        let resolve = |(name, value): &(String, Value)| {
            let Some((_, symbol)) = known.iter().find(|(known, _)| known == name) else {
                let help = nearest(name, known.iter().map(|(known, _)| *known)).map_or_else(
                    || "a multiplier goes by its constraint's label: c1, c2, ... unless you gave one".into(),
                    |closest| format!("did you mean `{closest}`?"),
                );
                return Err(Diagnostic::new(format!("`{name}` is neither a variable nor a multiplier")).help(help));
            };
            match value.shape() {
                sizes if symbol.shape().sizes() != Some(sizes) => {
                    Err(Diagnostic::new(format!("`{name}` is {}, and its value is not", symbol.shape())))
                }
                _ if symbol.is_symmetric() && !symbol.is_scalar() && !value.is_symmetric() => {
                    Err(Diagnostic::new(format!("`{name}` is symmetric, and its value is not")))
                }
                _ => Ok(((*symbol).clone(), value.clone())),
            }
        };
        values.iter().map(resolve).collect()
    }

    fn feasibility(&self, tester: &Tester) -> impl Iterator<Item = Condition> {
        let (primal, terms) = (self.duality.primal, self.duality.primal.objective.terms());
        let bounds: Vec<Constraint> = terms.iter().filter_map(Expr::as_set).flatten().cloned().collect();
        let all = primal.constraints.iter().map(|one| one.constraint.clone()).chain(bounds);
        all.filter_map(|constraint| tester.test("primal feasibility", &constraint))
    }

    /// `y` has the multipliers, and may have a whole point of the dual.
    fn table(&self, x: &Values, y: &Values, has_dual_point: bool, tolerance: f64, options: &Options) -> Kkt {
        let (primal, tester) = (self.duality.primal, Tester { at: evaluator_at(x.iter().chain(y)), tolerance });
        let mut kkt = self.bare();
        for (one, multiplier) in primal.constraints.iter().zip(&self.multipliers) {
            let rate = sign_of(primal) * if one.constraint.is_descending() { 1.0 } else { -1.0 };
            kkt.prices.extend(tester.at.value(multiplier).ok().and_then(|value| {
                let (label, constraint, name) = (one.label.clone(), one.constraint.clone(), multiplier.to_string());
                let (active, sensitivity) = (tester.active(&constraint)?, value.map(|entry| rate * entry + 0.0).ok()?);
                Some(Price { label, constraint, name, multiplier: value, active, sensitivity })
            }));
        }
        kkt.conditions = match (self.gradients(&tester), self.duality.derivation.filter(|_| has_dual_point)) {
            (Some(gradients), _) => gradients,
            (None, Some(dual)) => {
                let conditions = dual.conditions.iter().filter_map(|one| tester.test(one.kind, &one.constraint));
                return Kkt { conditions: conditions.collect(), ..kkt };
            }
            (None, None) => vec![self.least(x, y, &tester, options)],
        };
        kkt.conditions.extend(self.feasibility(&tester));
        let inequalities = || {
            let pairs = primal.constraints.iter().map(|one| &one.constraint).zip(&self.multipliers);
            pairs.filter(|(constraint, _)| constraint.relation != Relation::Equal)
        };
        for (constraint, multiplier) in inequalities() {
            let sign = if constraint.is_semidefinite() { Relation::SuccEq } else { Relation::GreaterEq };
            kkt.conditions.extend(tester.test("dual feasibility", &Constraint::new(multiplier, sign, 0)));
        }
        for (constraint, multiplier) in inequalities() {
            let slackness = crate::duality::slackness(multiplier, &constraint.excess(), constraint.is_semidefinite());
            kkt.conditions.extend(tester.test(slackness.kind, &slackness.constraint));
        }
        kkt
    }

    /// Stationarity in each variable, if the Lagrangian has a gradient at the point.
    fn gradients(&self, tester: &Tester) -> Option<Vec<Condition>> {
        let stationary = |variable: &Expr| {
            let slope = tidy(&gradient(&self.value, variable)?, &Default::default());
            let condition = tester.test("stationarity", &Constraint::new(slope, Relation::Equal, 0))?;
            condition.left.fold(true, |all, entry| all && entry.is_finite()).ok()?.then_some(condition)
        };
        // At a kink, a gradient's formula still has a value, which is only one of the subgradients.
        let may_kink = |part: &Expr| match part.node() {
            _ if part.is_constant() => false,
            Node::Call(atom, _) if atom.name == NORM2.name => tester.at.scalar(part).is_ok_and(|size| size <= SOLVED),
            Node::Call(atom, _) => atom.derivative.is_empty() && !SMOOTH.contains(&atom.name),
            Node::Piecewise(_) | Node::Indicator(_) | Node::Extremum(_) => true,
            Node::Apply(applied) => applied.scale.is_some() || applied.function.over == Over::Rows,
            _ => false,
        };
        let conditions: Vec<Condition> = self.duality.primal.variables.iter().map(stationary).collect::<Option<_>>()?;
        (conditions.iter().all(|one| one.holds) || !self.value.any(&mut |part| may_kink(part))).then_some(conditions)
    }

    /// Stationarity with no gradient: a prox step on the Lagrangian leaves the point where it is.
    fn least(&self, x: &Values, y: &Values, tester: &Tester, options: &Options) -> Condition {
        let primal = self.duality.primal;
        let fixed = y.iter().filter(|(one, _)| self.multipliers.contains(one));
        let fixed: Substitution =
            fixed.map(|(one, value)| (one.clone(), Expr::parameter_like(one.name(), one, value.clone()))).collect();
        let problem = Problem::new(
            Sense::Minimize,
            &fixed.apply(&self.value),
            primal.variables.clone(),
            Vec::new(),
            primal.scope.clone(),
        );
        let step = || {
            let lowered = Lowered::new(
                &Split::of(&problem).ok().filter(|split| split.blocks.iter().all(|block| block.is_convex))?,
                &evaluator(),
            )
            .ok()?;
            let mut from = lowered.columns.stack(x).ok()?;
            from.truncate(lowered.columns.range(primal.variables.last()?).ok()?.end);
            let mut to = nearest_point(&lowered.program, &from, options)?;
            to.truncate(from.len());
            Some((Value::vector(from), Value::vector(to)))
        };
        let (left, right) = step().unwrap_or((Value::Scalar(f64::NAN), Value::Scalar(f64::NAN)));
        let distance =
            left.zip(&right, |a, b| (a - b).abs()).and_then(|moves| moves.fold(0.0, |sum, one| sum + one * one));
        let size = left.largest().unwrap_or(0.0).max(1.0);
        let holds = distance.is_ok_and(|squared| squared.sqrt() <= tester.tolerance.max(SOLVED) * size);
        let point =
            build::column(primal.variables.iter().map(|one| Expr::variable(one.name(), crate::expr::Shape::SCALAR)));
        Condition { kind: "stationarity", statement: format!("{point} == prox_L({point})"), left, right, holds }
    }
}
