//! Weak duality at feasible pairs, with each gap split into parts that cannot be negative.

use super::{Duality, Findings, Values, evaluator_at, sign_of};
use crate::expr::{Expr, build};

/// The share of their size by which computed values may cross, their points being feasible only to a solver's accuracy.
const CROSSING: f64 = 1e-5;

/// A feasible point of each problem.
#[derive(Clone, Debug)]
pub struct Pair {
    pub primal: f64,
    pub dual: f64,
    /// How much worse the primal value is.
    pub gap: f64,
    /// One for each name in [`WeakDuality::parts`], if they could be computed. They add up to the gap.
    pub parts: Option<Vec<f64>>,
}

#[derive(Clone, Debug, Default)]
pub struct WeakDuality {
    /// Each term, by its formula, and then each constraint.
    pub parts: Vec<String>,
    /// At the best points that were found, which are the solutions if `are_attained`.
    pub at_solutions: Option<Pair>,
    pub are_attained: bool,
    pub sampled: Vec<Pair>,
}

impl Pair {
    fn noise(&self) -> f64 {
        CROSSING * self.primal.abs().max(self.dual.abs()).max(1.0)
    }
}

impl Duality<'_> {
    /// The gap's parts, each with its name.
    fn parts(&self) -> Vec<(String, Expr)> {
        let terms = self
            .terms()
            .iter()
            .map(|term| (term.function.replace(&term.formal, &term.arg).to_string(), term.slack.clone()));
        let constraints = self.primal.constraints.iter().zip(self.multipliers).map(|(one, multiplier)| {
            (one.constraint.to_string(), -build::total(&(multiplier * one.constraint.excess())))
        });
        let mut parts: Vec<(String, Expr)> = terms.chain(constraints).collect();
        if self.derivation.is_none() {
            let gap = self.primal.cost() + self.dual.cost();
            parts.insert(
                0,
                (self.primal.objective.to_string(), gap - build::add(parts.iter().map(|part| part.1.clone()))),
            );
        }
        parts
    }

    fn pair(&self, parts: &[(String, Expr)], x: &Values, y: &Values) -> Option<Pair> {
        let evaluator = evaluator_at(x.iter().chain(y));
        let (primal, dual) =
            (evaluator.scalar(&self.primal.objective).ok()?, evaluator.scalar(&self.dual.objective).ok()?);
        let mut pair = Pair { primal, dual, gap: sign_of(self.primal) * (primal - dual), parts: None };
        let values: Option<Vec<f64>> = parts.iter().map(|(_, part)| evaluator.scalar(part).ok()).collect();
        pair.parts = values.filter(|values| (values.iter().sum::<f64>() - pair.gap).abs() <= pair.noise());
        pair.gap.is_finite().then_some(pair)
    }
}

impl WeakDuality {
    pub(super) fn of(duality: &Duality<'_>, found: &Findings) -> Self {
        let parts = duality.parts();
        let solved = |side: &super::Optimum| side.point.clone().filter(|_| side.is_settled);
        let (x, y) = (solved(&found.primal), solved(&found.dual));
        let all = |samples: &'_ [Values], best: &Option<Values>| match samples {
            [] => best.iter().cloned().collect(),
            samples => samples.to_vec(),
        };
        let (primals, duals): (Vec<Values>, Vec<Values>) = (all(&found.samples.0, &x), all(&found.samples.1, &y));
        let pairs = primals.iter().flat_map(|x| duals.iter().map(move |y| (x, y)));
        let is_sampled = !found.samples.0.is_empty() || !found.samples.1.is_empty();
        WeakDuality {
            are_attained: [&found.primal, &found.dual].iter().all(|side| side.attainment.is_attained() == Some(true)),
            at_solutions: x.as_ref().zip(y.as_ref()).and_then(|(x, y)| duality.pair(&parts, x, y)),
            sampled: pairs.filter(|_| is_sampled).filter_map(|(x, y)| duality.pair(&parts, x, y)).collect(),
            parts: parts.into_iter().map(|(name, _)| name).collect(),
        }
    }

    /// Whether no pair has its values the wrong way round. One that did would show a fault in the dual.
    pub fn holds(&self) -> bool {
        self.at_solutions.iter().chain(&self.sampled).all(|pair| pair.gap >= -pair.noise())
    }
}
