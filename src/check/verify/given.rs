//! The optimality conditions at the user's own point.

use super::kkt::{Condition, Kkt, Lagrangian, SOLVED, Tester, Tolerance};
use super::{Findings, Strength, Values, evaluator_at};
use crate::expr::{Constraint, Expr, Relation, Value};
use crate::model::nearest;
use crate::solve::{Options, evaluator};
use crate::syntax::Diagnostic;

/// Values by name, and the relative error that they may have.
pub(super) struct Given<'a> {
    pub values: &'a [(String, Value)],
    pub tolerance: f64,
}

impl Lagrangian<'_> {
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
        let own = Tolerance { relative: given.tolerance, least_size: 0.0 };
        let rough = Tolerance { relative: given.tolerance.max(SOLVED.relative), ..SOLVED };
        let tolerance = if is_borrowed && found.dual.exact.is_none() { rough } else { own };
        let least_size = if found.primal.exact.is_some() { 0.0 } else { SOLVED.least_size };
        let tester = Tester { at: evaluator_at(&x), tolerance: Tolerance { least_size, ..own } };
        let mut kkt = match &multipliers {
            Some(multipliers) => self.table(&x, multipliers, is_whole, tolerance, options),
            None => Kkt { conditions: self.feasibility(&tester).collect(), ..self.bare() },
        };
        // A formula for a gradient can vanish outside its function's domain.
        let finite = primal.cost().partition(|term| term.as_set().is_some()).1;
        let cost = evaluator_at(&x).strict().scalar(&finite).unwrap_or(f64::NAN);
        if !cost.is_finite() {
            let (statement, left, right) =
                (format!("{finite} < inf"), Value::Scalar(cost), Value::Scalar(f64::INFINITY));
            kkt.conditions.insert(0, Condition { kind: "primal feasibility", statement, left, right, holds: false });
        }
        // Without multipliers of the user's, or without convexity, only the value shows that a point is optimal.
        let is_out_of_reach = found.primal.attainment.is_attained() == Some(false);
        if is_borrowed || !self.duality.is_convex || is_out_of_reach {
            if !found.primal.is_settled && !is_out_of_reach {
                return Err(Diagnostic::new("the optimum could not be settled, so the point cannot be judged"));
            }
            let best = Expr::parameter_like("optimum", &primal.objective, Value::Scalar(found.primal.value));
            let reached = tester.test("optimality", &Constraint::new(&primal.objective, Relation::Equal, best));
            kkt.conditions.extend(reached.map(|one| Condition { holds: one.holds && !is_out_of_reach, ..one }));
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
}
