//! Weak and strong duality, attainment and the optimality conditions.

mod convex;
mod given;
mod kkt;
mod nonconvex;
mod study;
mod verdict;
mod weak;

pub use kkt::{Condition, Kkt, Price};
pub use verdict::{Attainment, Optimum, Strength, Theorem, Verdict};
pub use weak::{Pair, WeakDuality};

use super::exact::{Exact, float};
use super::geometry::Model;
use crate::duality::{Dual, Split, Term};
use crate::expr::{Evaluator, Expr, Sense, Value};
use crate::model::Problem;
use crate::solve::{Options, Solver, evaluator};
use crate::syntax::Diagnostic;
use given::Given;
use kkt::Lagrangian;
use study::Study;

/// Beside their size, values that differ by less than the first are the same, and by more than the second are not.
const CLOSENESS: (f64, f64) = (2e-7, 2e-5);
/// The most entries in a point that is rounded to fractions and checked.
const MOST_ROUNDED: usize = 60;

/// Variables with their values.
type Values = Vec<(Expr, Value)>;

/// What the study of the two problems gives.
struct Findings {
    theorem: Theorem,
    witness: Values,
    primal: Optimum,
    dual: Optimum,
    /// Further feasible points of the primal, and of the dual.
    samples: (Vec<Values>, Vec<Values>),
}

/// A dual problem, with what ties it to its primal.
struct Duality<'a> {
    primal: &'a Problem,
    dual: &'a Problem,
    /// For each constraint of the primal, in the variables of the dual.
    multipliers: &'a [Expr],
    /// `None` for a dual that did not come from conjugates.
    derivation: Option<&'a Dual>,
    is_convex: bool,
}

/// 1 for a minimisation, and -1 for a maximisation.
pub(super) fn sign_of(problem: &Problem) -> f64 {
    if problem.sense == Sense::Minimize { 1.0 } else { -1.0 }
}

/// Whether two computed optima of `model` are the same, unless they are too near to say.
pub(super) fn agreement(a: f64, b: f64, model: Option<&Model>) -> Option<bool> {
    let cost = model.map(|model| model.cost.clone()).unwrap_or_default();
    let unit = cost.terms.values().map(|weight| float(weight).abs()).reduce(f64::max).unwrap_or(1.0);
    let (difference, size) = ((a - b).abs(), a.abs().max(b.abs()).max(unit.min(1.0)));
    // A large constant in the objective can hide a gap, but not in the digits that the solver is sure of.
    let varying = size.min((a - float(&cost.constant)).abs().max(unit).max(1e-6 * size));
    match () {
        _ if a.is_nan() || b.is_nan() => None,
        _ if a.is_infinite() || b.is_infinite() => Some(a == b),
        _ if difference <= CLOSENESS.0 * varying => Some(true),
        _ => (difference > CLOSENESS.1 * varying).then_some(false),
    }
}

/// An evaluator at `values`, which lets a point stray from a domain and notes how far.
pub(super) fn evaluator_at<'a>(values: impl IntoIterator<Item = &'a (Expr, Value)>) -> Evaluator<'static> {
    let mut evaluator = evaluator().tolerant(1.0);
    values.into_iter().for_each(|(variable, value)| evaluator.bind(variable, value.clone()));
    evaluator
}

/// The optimum of a problem on its own, if it is convex.
pub(super) fn optimum_of(problem: &Problem, options: &Options) -> Option<Optimum> {
    let split = Split::of(problem).ok().filter(Split::is_convex)?;
    Some(Study::new(problem, &split, options).ok()?.settled_optimum())
}

impl Duality<'_> {
    fn terms(&self) -> &[Term] {
        self.derivation.map_or(&[], |dual| &dual.terms)
    }

    /// Rounds both points to fractions. If they are then feasible, with one value, weak duality proves them optimal.
    fn prove(&self, found: &mut Findings) -> Option<()> {
        let rounded = |problem: &Problem, side: &Optimum| {
            let point = side.point.as_ref()?;
            let entries = point.iter().map(|(variable, _)| variable.shape().len()).sum::<Option<usize>>()?;
            let at = |distance| Exact::near(point, distance).and_then(|exact| Some((exact.objective(problem)?, exact)));
            (entries <= MOST_ROUNDED).then(|| [2e-4, 1e-6, 1e-12].into_iter().filter_map(at).collect::<Vec<_>>())
        };
        (found.primal.exact.is_none() || found.dual.exact.is_none()).then_some(())?;
        let (primal, dual) = (rounded(self.primal, &found.primal)?, rounded(self.dual, &found.dual)?);
        let mut pairs = primal.iter().flat_map(|primal| dual.iter().map(move |dual| (primal, dual)));
        let ((value, x), (_, y)) = pairs.find(|((primal, _), (dual, _))| primal == dual)?;
        found.primal.prove(self.primal, x, value.clone());
        found.dual.prove(self.dual, y, value.clone());
        if found.theorem.strength() != Strength::Holds || found.theorem == Theorem::EqualOnFaces {
            found.theorem = Theorem::MatchingPair;
        }
        Some(())
    }

    fn verdict(&self, mut found: Findings, given: Option<&Given>, options: &Options) -> Result<Verdict, Diagnostic> {
        self.prove(&mut found);
        let weak = WeakDuality::of(self, &found);
        let lagrangian = Lagrangian::of(self);
        let kkt = match given {
            Some(given) => lagrangian.at_given(given, &found, options)?,
            None => lagrangian.at_solutions(&found, options),
        };
        let Findings { theorem, witness, primal, dual, .. } = found;
        let theorem = if weak.holds() { theorem } else { Theorem::Disagreement };
        Ok(Verdict {
            theorem,
            witness,
            is_convex: self.is_convex,
            dual_problem: self.dual.clone(),
            primal,
            dual,
            weak,
            kkt,
        })
    }
}

fn run(problem: &Problem, given: Option<&Given>, options: &Options) -> Result<Verdict, Diagnostic> {
    let solver = match Solver::new(problem) {
        Ok(solver) => solver,
        Err(refusal) => {
            let quadratics = nonconvex::Quadratics::of(problem).ok_or(refusal)?;
            let dual = quadratics.dual();
            let (found, multipliers) =
                (quadratics.examine(&dual, options), &dual.variables[..problem.constraints.len()]);
            let duality = Duality { primal: problem, dual: &dual, multipliers, derivation: None, is_convex: false };
            return duality.verdict(found, given, options);
        }
    };
    let Dual { problem: dual, multipliers, split, .. } = &*solver.dual;
    let is_convex = split.is_convex();
    let found = if is_convex { convex::examine(&solver, options) } else { nonconvex::examine(&solver, options) }?;
    Duality { primal: problem, dual, multipliers, derivation: Some(&solver.dual), is_convex }
        .verdict(found, given, options)
}

/// Solves a problem and its dual apart, and finds out whether their optima are equal and attained, and why.
///
/// # Errors
/// If the problem has no dual that can be derived, or a parameter has no value.
pub fn verify(problem: &Problem, options: &Options) -> Result<Verdict, Diagnostic> {
    run(problem, None, options)
}

/// As [`verify`], with the optimality conditions tested at `values`, to a relative `tolerance`.
///
/// They name every variable, and then any multipliers, by their own names or by their constraints' labels.
///
/// # Errors
/// As for [`verify`], and if a name is unknown, a variable is left out or a value has the wrong size.
pub fn verify_at(
    problem: &Problem,
    values: &[(String, Value)],
    tolerance: f64,
    options: &Options,
) -> Result<Verdict, Diagnostic> {
    run(problem, Some(&Given { values, tolerance }), options)
}
