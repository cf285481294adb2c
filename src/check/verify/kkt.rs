//! The Lagrangian and the Karush-Kuhn-Tucker conditions, in symbols and in numbers.

use super::{Duality, Findings, Strength, Values, evaluator_at, sign_of};
use crate::atoms::NORM2;
use crate::calculus::{gradient, tidy};
use crate::check::geometry::nearest_point;
use crate::duality::Split;
use crate::expr::{Constraint, Evaluator, Expr, Node, Over, Relation, Sense, Substitution, Value, build};
use crate::model::Problem;
use crate::solve::{Lowered, Options, evaluator};

/// Computed solutions have half the digits of their value, and noise in place of their zeros.
pub(super) const SOLVED: Tolerance = Tolerance { relative: 2e-4, least_size: 1.0 };
/// The functions that are smooth inside their domains, besides those of one number that are one formula.
const SMOOTH: [&str; 7] = ["quad_form", "log_sum_exp", "log_det", "eigenvalues", "huber", "tr_inv", "inv_pos"];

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
    /// Of the minimisation.
    pub lagrangian: Expr,
    pub variables: Vec<Expr>,
    pub multipliers: Vec<Expr>,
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
    pub duality: &'a Duality<'a>,
    pub multipliers: Vec<Expr>,
    value: Expr,
}

/// The error allowed in a condition, as a share of the size of its terms.
#[derive(Clone, Copy)]
pub(super) struct Tolerance {
    pub relative: f64,
    pub least_size: f64,
}

/// A point with its multipliers, and any point of the dual.
pub(super) struct Tester {
    pub at: Evaluator<'static>,
    pub tolerance: Tolerance,
}

impl Tester {
    /// The size beside which an error in `constraint` is measured.
    fn size(&self, constraint: &Constraint) -> f64 {
        let size = |side| self.at.magnitude(side).and_then(|size| size.largest()).unwrap_or(0.0);
        (size(&constraint.lhs) + size(&constraint.rhs)).max(self.tolerance.least_size)
    }

    pub fn test(&self, kind: &'static str, constraint: &Constraint) -> Option<Condition> {
        let (left, right) = (self.at.value(&constraint.lhs).ok()?, self.at.narrow(&constraint.rhs).ok()?);
        let error = self.at.violation(constraint).ok()?.absolute.max(self.at.worst().absolute);
        let holds = error <= self.tolerance.relative * self.size(constraint);
        Some(Condition { kind, statement: constraint.to_string(), left, right, holds })
    }

    fn active(&self, constraint: &Constraint) -> Option<Vec<bool>> {
        let (excess, slack) =
            (self.at.excess(constraint).ok()?, self.tolerance.relative.min(1e-6) * self.size(constraint));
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

    pub fn bare(&self) -> Kkt {
        let (variables, multipliers) = (self.duality.primal.variables.clone(), self.multipliers.clone());
        let (conditions, prices, are_multipliers_borrowed) = Default::default();
        Kkt { lagrangian: self.value.clone(), variables, multipliers, conditions, prices, are_multipliers_borrowed }
    }

    /// The multipliers at a point of the dual, followed by that point.
    pub fn with_multipliers(&self, y: &Values) -> Option<Values> {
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
            let kkt = self.table(&x, &y, true, SOLVED, options);
            // A bound that stays in a domain shares its price with that domain, so only the dual's own conditions hold.
            let own = || self.derived(&Tester { at: evaluator_at(x.iter().chain(&y)), tolerance: SOLVED });
            Some(if kkt.holds() { kkt } else { own().map_or(kkt, |conditions| Kkt { conditions, ..self.bare() }) })
        };
        table().unwrap_or_else(|| self.bare())
    }

    pub fn feasibility(&self, tester: &Tester) -> impl Iterator<Item = Condition> {
        let (primal, terms) = (self.duality.primal, self.duality.primal.objective.terms());
        let bounds: Vec<Constraint> = terms.iter().filter_map(Expr::as_set).flatten().cloned().collect();
        let all = primal.constraints.iter().map(|one| one.constraint.clone()).chain(bounds);
        all.filter_map(|constraint| tester.test("primal feasibility", &constraint))
    }

    /// `y` has the multipliers, and may have a whole point of the dual.
    pub fn table(&self, x: &Values, y: &Values, has_dual_point: bool, tolerance: Tolerance, options: &Options) -> Kkt {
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
        kkt.conditions = match (self.gradients(&tester), has_dual_point.then(|| self.derived(&tester)).flatten()) {
            (Some(gradients), _) => gradients,
            (None, Some(conditions)) => return Kkt { conditions, ..kkt },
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

    /// The conditions that came with the dual, which need no gradient.
    fn derived(&self, tester: &Tester) -> Option<Vec<Condition>> {
        Some(
            self.duality
                .derivation?
                .conditions
                .iter()
                .filter_map(|one| tester.test(one.kind, &one.constraint))
                .collect(),
        )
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
            Node::Call(atom, _) if atom.name == NORM2.name => {
                tester.at.scalar(part).is_ok_and(|size| size <= SOLVED.relative)
            }
            Node::Call(atom, _) if SMOOTH.contains(&atom.name) => false,
            Node::Call(atom, args) => {
                let is_at_end =
                    |z: Value| z.fold(false, |any, z| any || z <= atom.domain.lower + SOLVED.relative) != Ok(false);
                let is_formula = !atom.derivative.is_empty() && !atom.definition.starts_with("piecewise");
                !is_formula || tester.at.value(&args[0]).is_ok_and(is_at_end)
            }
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
            let lowered = Lowered::new(&Split::of(&problem).ok().filter(Split::is_convex)?, &evaluator()).ok()?;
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
        let holds =
            distance.is_ok_and(|squared| squared.sqrt() <= tester.tolerance.relative.max(SOLVED.relative) * size);
        let point =
            build::column(primal.variables.iter().map(|one| Expr::variable(one.name(), crate::expr::Shape::SCALAR)));
        Condition { kind: "stationarity", statement: format!("{point} == prox_L({point})"), left, right, holds }
    }
}
