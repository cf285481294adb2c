//! Compares a dual problem with the derived one.
//!
//! Its optimum must be the derived dual's. Beyond that, two concave functions are the same if they have the same
//! maximum less the squared distance from each centre. That test needs no feasible point, and lets the derived dual
//! keep variables that the user has eliminated.

use super::examples::particular_problem;
use super::readings::{Reading, readings};
use super::{Counterexample, Grade, slips};
use crate::check::Optimum;
use crate::check::geometry::{Numeric, solve};
use crate::check::verify::{agreement, evaluator_at, optimum_of, sign_of};
use crate::duality::{Dual, Split};
use crate::expr::{Constraint, Expr, Number, Relation, Sense, Value, build};
use crate::model::{Labelled, Problem};
use crate::solve::{Lowered, Options, evaluator};
use std::time::{Duration, Instant};

/// The distances of the centres from the solution, beside its size.
const REACHES: [f64; 12] = [1.0, 3.0, 0.3, 10.0, 1.0, 3.0, 30.0, 2.0, 5.0, 0.1, 10.0, 100.0];
const TOLERANCE: f64 = 2e-6;
/// How long a slip is sought.
const PATIENCE: Duration = Duration::from_secs(3);

type Values = Vec<(Expr, Value)>;

/// The derived dual, solved.
pub struct Key {
    pub dual: Dual,
    pub optimum: Optimum,
    pub options: Options,
}

fn restated(like: &Problem, cost: &Expr, constraints: Vec<Constraint>) -> Problem {
    Problem::new(Sense::Minimize, cost, like.variables.clone(), Labelled::numbered(constraints), like.scope.clone())
}

fn constraints_of(problem: &Problem) -> Vec<Constraint> {
    problem.constraints.iter().map(|one| one.constraint.clone()).collect()
}

/// The objective and the constraints, as one expression.
pub fn whole(problem: &Problem) -> Expr {
    &problem.objective + build::indicator(constraints_of(problem))
}

/// The cost at a point, which is infinite outside the constraints.
fn cost_at(problem: &Problem, point: &Values) -> Option<f64> {
    let at = evaluator_at(point);
    let cost = at.scalar(&(problem.cost() + build::indicator(constraints_of(problem)))).ok()?;
    Some(if at.worst().absolute > 1e-6 { f64::INFINITY } else { cost })
}

/// The least of `cost` plus the squared distances of `parts` from `centres`, within the problem's constraints.
fn envelope(
    problem: &Problem,
    cost: &Expr,
    parts: &[Expr],
    centres: &[Value],
    options: &Options,
) -> Option<(f64, Values)> {
    let square = |(part, centre): (&Expr, &Value)| {
        build::total(&(part - Expr::parameter_like("centre", part, centre.clone())).pow(2))
    };
    let problem =
        restated(problem, &(cost + build::add(parts.iter().zip(centres).map(square))), constraints_of(problem));
    let split = Split::of(&problem).ok().filter(Split::is_convex)?;
    let lowered = Lowered::new(&split, &evaluator()).ok()?;
    match solve(&lowered.program, options) {
        Numeric::Point { x, value, is_accurate: true } => Some((value, lowered.values(&problem.variables, &x).ok()?)),
        Numeric::Infeasible => Some((f64::INFINITY, Vec::new())),
        _ => None,
    }
}

/// Centres around a point, or around the origin.
fn centres(variables: &[Expr], around: &[(Expr, Value)]) -> Vec<Vec<Value>> {
    let (at, mut random) = (evaluator_at(around), fastrand::Rng::with_seed(5));
    let mut centre = |variable: &Expr, reach: f64| {
        let (rows, cols) = variable.shape().sizes().unwrap_or((1, 1));
        let entries = at.value(variable).and_then(|value| value.entries(1)).unwrap_or(vec![0.0; rows * cols]);
        let size = crate::linalg::vector::norm_inf(&entries).clamp(1.0, 1e3);
        let moved = entries.iter().map(|entry| entry.clamp(-1e3, 1e3) + reach * size * (2.0 * random.f64() - 1.0));
        Value::from_entries(rows, cols, moved.collect())
    };
    REACHES.iter().map(|reach| variables.iter().map(|variable| centre(variable, *reach)).collect()).collect()
}

fn named(point: &[(Expr, Value)]) -> Vec<(String, Value)> {
    point.iter().map(|(variable, value)| (variable.to_string(), value.clone())).collect()
}

impl Key {
    /// The least cost of the derived dual.
    fn cost(&self) -> f64 {
        sign_of(&self.dual.problem) * self.optimum.value
    }

    fn readings(&self, answer: &Problem, own: &Optimum) -> Vec<Reading> {
        let point = |side: &Optimum| side.point.clone().unwrap_or_default();
        readings(&self.dual, &point(&self.optimum), &answer.variables, &point(own))
    }

    /// The reading under which `answer`, whose optimum is `own`, is the derived dual.
    fn matching(&self, answer: &Problem, own: &Optimum) -> Option<Reading> {
        let ours = &self.dual.problem;
        (own.is_settled && agreement(sign_of(answer) * own.value, self.cost(), None) != Some(false)).then_some(())?;
        if answer.variables.is_empty() {
            return ours.variables.is_empty().then(Vec::new);
        }
        let (mut candidates, mut agreed) = (self.readings(answer, own), 0);
        for centre in centres(&answer.variables, own.point.as_deref().unwrap_or_default()) {
            let Some((theirs, _)) = envelope(answer, &answer.cost(), &answer.variables, &centre, &self.options) else {
                continue;
            };
            let is_equal = |reading: &Reading| {
                let (value, _) = envelope(ours, &ours.cost(), reading, &centre, &self.options)?;
                Some(value == theirs || (value - theirs).abs() <= TOLERANCE * value.abs().min(theirs.abs()).max(1.0))
            };
            let results: Vec<Option<bool>> = candidates.iter().map(is_equal).collect();
            agreed += usize::from(results.contains(&Some(true)));
            candidates = candidates
                .into_iter()
                .zip(results)
                .filter(|(_, result)| *result != Some(false))
                .map(|(one, _)| one)
                .collect();
            candidates.first()?;
        }
        candidates.into_iter().next().filter(|_| 3 * agreed >= 2 * REACHES.len())
    }

    /// A problem one usual slip away from `answer` that is the derived dual, with that slip in words.
    fn repair(&self, answer: &Problem, own: Option<&Optimum>, weights: &[Expr]) -> Option<(Problem, String)> {
        let (cost, constraints, started) = (answer.cost(), constraints_of(answer), Instant::now());
        let with = |place: usize, new: Option<Constraint>| {
            let (before, after) = (&constraints[..place], constraints.get(place + 1..).unwrap_or_default());
            restated(answer, &cost, [before, new.as_slice(), after].concat())
        };
        let sense = (
            restated(answer, &-&cost, constraints.clone()),
            "it should be the other of `minimize` and `maximize`".into(),
        );
        let shift = own.map(|own| self.cost() - sign_of(answer) * own.value).filter(|shift| shift.is_finite());
        let shifted = shift.map(|shift| {
            (
                restated(answer, &(&cost + Expr::from(Number::from(shift))), constraints.clone()),
                slips::constant(sign_of(answer) * shift),
            )
        });
        let signs = answer
            .variables
            .iter()
            .flat_map(|one| [Relation::GreaterEq, Relation::LessEq].map(|sign| Constraint::new(one, sign, 0)));
        let missing = signs
            .map(|sign| (with(constraints.len(), Some(sign.clone())), format!("the constraint `{sign}` is missing")));
        let turned = constraints.iter().enumerate().flat_map(|(place, one)| {
            let turned = Constraint::new(&one.lhs, one.mirrored().relation, &one.rhs);
            let slip = format!("a sign is wrong: `{one}` should be `{turned}`");
            [(with(place, Some(turned)), slip), (with(place, None), format!("the constraint `{one}` does not belong"))]
        });

        let edited = slips::repairs(&whole(answer), weights).into_iter().map(|repair| {
            let (set, objective) = repair.whole.partition(|term| term.as_set().is_some());
            let all = set.terms().iter().filter_map(Expr::as_set).flatten().cloned().collect();
            (restated(answer, &(objective * sign_of(answer) as i64), all), repair.slip())
        });
        let candidates = [sense].into_iter().chain(shifted).chain(missing).chain(turned).chain(edited);
        let is_right = |(problem, _): &(Problem, String)| {
            optimum_of(problem, &self.options).is_some_and(|own| self.matching(problem, &own).is_some())
        };
        let candidates = candidates.map(|(problem, slip)| (particular_problem(&problem), slip));
        candidates.take_while(|_| started.elapsed() < PATIENCE).find(is_right)
    }

    /// A point, feasible for one of the two, at which `answer` and `right` differ. They have the same variables.
    fn difference(&self, answer: &Problem, right: &Problem) -> Option<Counterexample> {
        let centres = centres(&answer.variables, &[]);
        let feasible = centres
            .iter()
            .flat_map(|centre| [answer, right].map(|of| envelope(of, &0.into(), &of.variables, centre, &self.options)));
        let plain = |(_, point): (f64, Values)| {
            let rounded = |unit: f64| {
                point
                    .iter()
                    .filter_map(|(one, value)| {
                        Some((one.clone(), value.map(|x| (x * unit).round() / unit + 0.0).ok()?))
                    })
                    .collect()
            };
            [rounded(1.0), rounded(100.0), point.clone()]
        };
        feasible.flatten().flat_map(plain).find_map(|point: Values| {
            let (yours, theirs) = (cost_at(answer, &point)?, cost_at(right, &point)?);
            let [yours, right] = [yours, theirs].map(|cost| Value::Scalar(sign_of(answer) * cost + 0.0));
            let differs = agreement(yours.as_scalar()?, right.as_scalar()?, None) == Some(false);
            differs.then(|| Counterexample::new(named(&point), "objective", yours, right))
        })
    }

    /// A feasible point of a problem that is not convex, at which it beats the derived dual's optimum.
    fn beyond(&self, answer: &Problem) -> Option<Counterexample> {
        centres(&answer.variables, &[]).iter().find_map(|centre| {
            let (_, point) = envelope(answer, &0.into(), &answer.variables, centre, &self.options)?;
            let cost = cost_at(answer, &point)
                .filter(|cost| *cost < self.cost() && agreement(*cost, self.cost(), None) == Some(false))?;
            let [yours, right] = [cost, self.cost()].map(|cost| Value::Scalar(sign_of(answer) * cost + 0.0));
            Some(Counterexample::new(named(&point), "bound on the optimum", yours, right))
        })
    }

    pub fn mark(&self, primal: &Problem, written: &Problem) -> Grade {
        let answer = &particular_problem(written);
        let own = optimum_of(answer, &self.options);
        if let Some(reading) = own.as_ref().and_then(|own| self.matching(answer, own)) {
            let renamed =
                answer.variables.iter().zip(&reading).filter(|(own, ours)| own.to_string() != ours.to_string());
            let names: Vec<String> = renamed.map(|(own, ours)| format!("`{own} = {ours}`")).collect();
            let names =
                if names.is_empty() { String::new() } else { format!(", with {} in its terms", names.join(", ")) };
            return Grade::Correct(format!(
                "it has the optimum of the derived dual, and agrees with it around {} other points{names}",
                REACHES.len()
            ));
        }
        let right = sign_of(answer) * self.cost() + 0.0;
        let by_value = own
            .as_ref()
            .filter(|own| own.is_settled && agreement(own.value, right, None) == Some(false))
            .map(|own| Counterexample::new(Vec::new(), "optimum", Value::Scalar(own.value), Value::Scalar(right)));
        let repair = self.repair(written, own.as_ref(), &slips::weights(&whole(primal)));
        let counterexample =
            by_value.or_else(|| self.difference(answer, &repair.as_ref()?.0)).or_else(|| self.beyond(answer));
        match (counterexample, own.is_some_and(|own| own.is_settled)) {
            (Some(counterexample), _) => Grade::Wrong { counterexample, slip: repair.map(|(_, slip)| slip) },
            (None, true) => Grade::Unknown(
                "it has the right optimum, but no renaming of its variables makes it the derived dual".into(),
            ),
            (None, false) => {
                Grade::Unknown("it could not be solved, as it is not a convex problem or is badly posed".into())
            }
        }
    }
}
