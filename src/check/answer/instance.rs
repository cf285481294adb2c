//! An answer beside the derived formula, with numbers for every size and parameter.

use super::examples::particular;
use super::points::{Points, rounded};
use super::trial::{Comparison, Trial};
use super::{Counterexample, Grade, Task, slips};
use crate::analysis::{Derived, Prox, evaluator_at};
use crate::calculus::{Conjugate, gradient, tidy, tidy_constraints};
use crate::duality::Split;
use crate::expr::{Evaluator, Expr, Node, Sense, Value, build, chains};
use crate::model::{Formula, Problem};
use std::collections::HashSet;

/// The fewest points that must agree.
const FEWEST_POINTS: usize = 12;

/// The question and the answer, read with one setting of the sizes and the parameters.
pub struct Instance {
    pub formula: Formula,
    pub derived: Derived,
    pub step: Option<Expr>,
    pub answer: Expr,
}

#[derive(Default)]
pub struct Tally {
    agreed: usize,
    finite: usize,
    failed: usize,
    /// Points at which the definition sided with the answer against the derived formula.
    disputed: usize,
    settings: usize,
}

impl Tally {
    pub fn grade(&self, is_same: bool, has_unit_step: bool) -> Grade {
        let step = if has_unit_step { ", for a step of 1" } else { "" };
        let settings = if self.settings > 1 {
            format!(", over {} choices of the sizes and parameters", self.settings)
        } else {
            String::new()
        };
        match () {
            _ if is_same => Grade::Correct(format!("it is the same as the derived formula after simplification{step}")),
            _ if self.disputed > 0 => {
                Grade::Unknown("the derived formula and the definition disagree where the answer differs".into())
            }
            _ if self.agreed < FEWEST_POINTS || self.finite == 0 || self.failed > self.agreed / 4 => Grade::Unknown(
                "it is not the derived formula as written, and too few points could be evaluated to compare them"
                    .into(),
            ),
            _ => Grade::Correct(format!(
                "it agrees at {} points, with kinks and boundaries among them{settings}{step}",
                self.agreed
            )),
        }
    }
}

impl Instance {
    pub fn is_convex(&self) -> bool {
        let Formula { variable, body, scope, .. } = &self.formula;
        let problem = Problem::new(Sense::Minimize, body, vec![variable.clone()], Vec::new(), scope.clone());
        Split::of(&problem).is_ok_and(|split| split.is_convex())
    }

    pub fn is_same(&self) -> bool {
        let facts = &self.formula.scope.facts;
        let plain = |expr: &Expr| {
            let Conjugate { finite, domain } = Conjugate::of(expr);
            let sides =
                tidy_constraints(&domain, facts).into_iter().map(|one| (one.excess(), one.ascending().relation));
            (build::expand(&tidy(&finite, facts)), sides.collect::<HashSet<_>>())
        };
        plain(&self.answer) == plain(&self.derived.formula)
    }

    /// Points of the true domain: subgradients for a conjugate, and prox points for an envelope.
    fn inside(&self, task: Task<'_>, trial: &Trial) -> Points {
        let (x, is_conjugate) = (&self.formula.variable, matches!(task, Task::Conjugate));
        let prox = Prox::of(&self.formula, Some("1"), true).ok().filter(|_| !trial.is_map).map(|prox| prox.map.formula);
        let slope = is_conjugate
            .then(|| gradient(&self.formula.body, x))
            .flatten()
            .map(|slope| slope + build::indicator(Conjugate::of(&self.formula.body).domain));
        let maps = prox.map(|prox| if is_conjugate { x - prox } else { prox }).into_iter().chain(slope);
        let from = trial.plain_points(32);
        let images = |map: Expr| {
            let at =
                |point: &Vec<f64>| evaluator_at(x, &trial.point(point)).value(&map).ok()?.entries(point.len()).ok();
            from.iter().rev().take(if map.is_closed_form() { 32 } else { 8 }).filter_map(at).collect::<Points>()
        };
        maps.flat_map(images).collect()
    }

    /// Whether the definition, solved numerically, is nearer to the answer than to the derived formula.
    fn is_disputed(&self, trial: &Trial, at: &[f64]) -> bool {
        let by_definition = |other: &Expr| {
            Trial { truth: particular(&self.derived.definition), answer: other.clone(), ..trial.clone() }.compare(at)
        };
        trial.truth.is_closed_form()
            && by_definition(&trial.truth) == Comparison::Differs
            && matches!(by_definition(&trial.answer), Comparison::Finite | Comparison::Outside)
    }

    /// The grade, if a counterexample turns up.
    pub fn test(&self, task: Task<'_>, tally: &mut Tally) -> Option<Grade> {
        let sizes = self.formula.variable.shape().sizes()?;
        let (variable, truth) = (self.derived.variable.clone(), particular(&self.derived.formula));
        let answer = particular(&self.answer).broadcast(truth.shape());
        let trial = Trial { variable, sizes, truth, answer, overrides: Vec::new(), is_map: self.step.is_some() };
        let points = trial.points(self.inside(task, &trial));
        tally.settings += 1;
        tally.finite += usize::from(!trial.truth.contains(&trial.variable));
        for point in &points {
            match trial.compare(point) {
                Comparison::Finite => (tally.agreed, tally.finite) = (tally.agreed + 1, tally.finite + 1),
                Comparison::Outside => tally.agreed += 1,
                Comparison::Failed => tally.failed += 1,
                Comparison::Unsure => {}
                Comparison::Differs if tally.disputed > 8 || self.is_disputed(&trial, point) => tally.disputed += 1,
                Comparison::Differs => {
                    let mut plainer = [1, 2, 3, 6].into_iter().map(|digits| rounded(point, digits));
                    let point =
                        plainer.find(|point| trial.compare(point) == Comparison::Differs).unwrap_or(point.clone());
                    let at = trial.evaluator(&point);
                    let (yours, right) = (at.value(&trial.answer).ok()?, at.value(&trial.truth).ok()?);
                    let at = vec![(trial.variable.to_string(), trial.point(&point))];
                    let slip = self.slip(&trial, &[&[point][..], &points].concat());
                    return Some(Grade::Wrong { counterexample: Counterexample::new(at, "", yours, right), slip });
                }
            }
        }
        None
    }

    fn slip(&self, trial: &Trial, points: &[Vec<f64>]) -> Option<String> {
        let weights = slips::weights(&(&self.formula.body + self.step.clone().unwrap_or(0.into()).pow(2)));
        let points = &points[..points.len().min(if trial.is_closed_form() { usize::MAX } else { 30 })];
        let is_right = |trial: &Trial, answer: &Expr| {
            let trial = Trial { answer: particular(answer), ..trial.clone() };
            let results = || points.iter().map(|point| trial.compare(point));
            results().all(|one| one != Comparison::Differs && one != Comparison::Failed)
                && results().any(|one| one == Comparison::Finite)
        };
        let Conjugate { domain, .. } = Conjugate::of(&trial.truth);
        let restricted = &trial.answer + build::indicator(domain.clone());
        let domain = (!domain.is_empty() && is_right(trial, &restricted)).then(|| chains(&domain).join("` and `"));
        let has_set = trial.answer.any(&mut |part| matches!(part.node(), Node::Indicator(_)));
        let missing = domain
            .map(|domain| format!("the domain is {}: it is `{domain}`", if has_set { "too large" } else { "missing" }));
        // With `lambda = 2`, a missing half looks like a missing `lambda`. Other values tell them apart.
        let mut moved = trial.clone();
        let value = |weight: &Expr| trial.evaluator(&points[0]).scalar(weight).ok();
        moved.overrides.extend(
            weights
                .iter()
                .zip(1..)
                .filter_map(|(one, place)| Some((one.clone(), Value::Scalar(value(one)? * 1.01f64.powi(place))))),
        );
        let repairs = slips::repairs(&self.answer.broadcast(trial.truth.shape()), &weights)
            .into_iter()
            .filter(|one| (has_set || missing.is_none()) && is_right(trial, &one.whole));
        let repair = repairs.take(6).min_by_key(|one| !is_right(&moved, &one.whole));
        repair.map(|repair| repair.slip()).or(missing).or_else(|| constant(trial, points, is_right))
    }
}

/// The slip, if the answer is off by a constant.
fn constant(trial: &Trial, points: &[Vec<f64>], is_right: impl Fn(&Trial, &Expr) -> bool) -> Option<String> {
    let difference = |point: &Vec<f64>| {
        let at: Evaluator<'_> = trial.evaluator(point);
        Some(at.scalar(&trial.truth).ok()? - at.scalar(&trial.answer).ok()?).filter(|difference| difference.is_finite())
    };
    let shift = points.iter().find_map(difference)?;
    is_right(trial, &(&trial.answer + Expr::from(crate::expr::Number::from(shift)))).then(|| slips::constant(shift))
}
