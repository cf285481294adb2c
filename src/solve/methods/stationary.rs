//! The proximal gradient method on a problem that is not convex, where no gap can judge it.
//!
//! It runs on the derived gradient and prox as they print, and claims only a point that a step leaves where it is.

use super::runner::{bounded, has_run_away, if_few, repeat};
use super::shared::composite::{describe, named};
use super::shared::descent::{Oracle, Place, Stepper};
use super::shared::resolvent::{Formulas, Resolvent};
use super::shared::{distance, symbols};
use super::study::{Space, Study, Tangent};
use super::{End, Method, Outcome, Record, Settings, Stationary, Trouble};
use crate::calculus::{gradient, is_smooth};
use crate::duality::Split;
use crate::expr::{EvalError, Evaluator, Expr, Sense, Value, build, entrywise};
use crate::linalg::vector::{norm_inf, norm2};
use crate::model::Problem;
use crate::solve::{Limits, Lowered, Options, Point, evaluator};
use crate::syntax::Diagnostic;

/// A part of the objective that is convex, as a problem of its own.
struct ConvexPart(Problem, Split, Lowered);

impl ConvexPart {
    fn of(whole: &Problem, part: &Expr) -> Option<Self> {
        let problem = Problem::new(Sense::Minimize, part, whole.variables.clone(), Vec::new(), whole.scope.clone());
        let split = Split::of(&problem).ok().filter(|split| split.blocks.iter().all(|block| block.is_convex))?;
        let lowered = Lowered::new(&split, &evaluator()).ok()?;
        Some(ConvexPart(problem, split, lowered))
    }
}

enum Prox<'a> {
    Derived(Formulas<'a>),
    Convex(Resolvent<'a>),
}

struct Symbolic<'a> {
    space: Space,
    f: Expr,
    gradients: Vec<(Expr, Expr)>,
    prox: Prox<'a>,
}

impl Symbolic<'_> {
    fn evaluator(&self, x: &[f64]) -> Evaluator<'static> {
        let mut evaluator = evaluator();
        self.space.values(x).into_iter().for_each(|(variable, value)| evaluator.bind(&variable, value));
        evaluator
    }

    fn differentiate(&self, x: &[f64]) -> Result<Tangent, EvalError> {
        let evaluator = self.evaluator(x);
        let slopes = self.gradients.iter().map(|(variable, slope)| Ok((variable.clone(), evaluator.value(slope)?)));
        let gradient = self.space.entries(&slopes.collect::<Result<Vec<_>, EvalError>>()?)?;
        Ok(Tangent { value: evaluator.scalar(&self.f)?, gradient, point: Point::default() })
    }
}

impl Oracle for Symbolic<'_> {
    fn tangent(&self, x: &[f64]) -> Tangent {
        let nothing = |_| Tangent { value: f64::INFINITY, gradient: vec![0.0; x.len()], point: Point::default() };
        self.differentiate(x).unwrap_or_else(nothing)
    }

    fn prox(&self, x: &[f64], step: f64) -> Result<Vec<f64>, Trouble> {
        match &self.prox {
            _ if !norm2(x).is_finite() => Ok(x.to_vec()),
            Prox::Derived(formulas) => formulas.at(&self.space, x, step).ok_or(Trouble::NoInnerSolution),
            Prox::Convex(resolvent) => resolvent.prox(x, step),
        }
    }
}

/// Whether `method` is one of those that run on such a problem.
pub fn takes(method: &Method) -> bool {
    ["gradient", "projected-gradient", "proximal-gradient"].contains(&method.name)
}

/// The smooth terms' sum, and the other terms with the constraints' indicators.
fn divide(problem: &Problem, method: &Method) -> Result<(Expr, Vec<Expr>), String> {
    let (f, rest) = problem.cost().partition(is_smooth);
    let sets = problem.constraints.iter().map(|one| build::indicator(vec![one.constraint.clone()]));
    let g: Vec<Expr> = rest.terms().into_iter().chain(sets).filter(|term| !term.is_constant()).collect();
    let is_refused = |term: &&Expr| match method.name {
        "gradient" => true,
        "projected-gradient" => term.as_set().is_none(),
        _ => false,
    };
    g.iter().find(is_refused).map_or(Ok((f, g.clone())), |term| Err(format!("`{term}` is not differentiable")))
}

/// The formulas, if they are closed forms or take only minimisations over one number.
fn cheap_prox<'a>(problem: &'a Problem, g: &[Expr], is_convex: bool) -> Option<Formulas<'a>> {
    let is_plain = |term: &Expr| {
        let mut leaves = Vec::new();
        entrywise::affine_leaves(term, &mut leaves);
        leaves.iter().all(Expr::is_variable)
    };
    Formulas::derive(problem, g).filter(|found| found.is_closed_form() || !is_convex && g.iter().all(is_plain))
}

pub fn solve(
    problem: &Problem,
    method: &Method,
    settings: &Settings,
    options: &Options,
) -> Result<Outcome, Diagnostic> {
    let refuse = |reason: String| Diagnostic::new(format!("{} does not apply: {reason}", method.name));
    let explain = |error: EvalError| Diagnostic::new(error.to_string());
    let (f, terms) = divide(problem, method).map_err(|reason| refuse(reason).help("try proximal-gradient"))?;
    let (g, limits) = (build::add(terms.clone()), bounded(&options.limits(), 100_000));
    let [smooth, rough] = [&f, &g].map(|part| ConvexPart::of(problem, part));
    let [smooth, rough] = [&smooth, &rough].map(|part| {
        part.as_ref()
            .and_then(|ConvexPart(problem, split, lowered)| Study::new(problem, split, lowered, settings, &limits).ok())
    });
    let prox = match (cheap_prox(problem, &terms, rough.is_some()), &rough) {
        (Some(formulas), _) => Prox::Derived(formulas),
        (_, Some(study)) => {
            Prox::Convex(Resolvent::new(study, study.terms.iter().collect()).map_err(|no| refuse(no.0))?)
        }
        _ => return Err(refuse(format!("`{g}` is not smooth, and has no prox in closed form"))),
    };
    let slope = |x: &Expr| Some((x.clone(), gradient(&f, x)?));
    let gradients = problem.variables.iter().map(slope).collect::<Option<_>>();
    let gradients = gradients.ok_or_else(|| refuse(format!("no rule gives the gradient of `{f}`")))?;
    let zero = |x: &Expr| Ok((x.clone(), evaluator().value(&Expr::zeros(x.shape()))?));
    let zeros: Vec<(Expr, Value)> = problem.variables.iter().map(zero).collect::<Result<_, _>>().map_err(explain)?;
    let oracle = Symbolic { space: Space::of(&zeros).map_err(explain)?, f, gradients, prox };
    let x = oracle.space.entries(&settings.start).map_err(explain)?;
    let start = Place { tangent: oracle.differentiate(&x).map_err(explain)?, x };
    if !start.tangent.is_finite() {
        return Err(refuse(format!("`{}` has no gradient at the start", oracle.f)).help("give another with `--start`"));
    }
    let lipschitz = smooth.and_then(|study| study.curvature(&study.terms.iter().collect::<Vec<_>>()).most);
    let stepper = Stepper::new(settings.step, lipschitz.map(f64::recip).filter(|step| step.is_normal()), &start);
    let lesson = settings.explains.then(|| {
        let mut lesson = named(&oracle.f, &g);
        let formulas = if let Prox::Derived(formulas) = &oracle.prox { Some(formulas) } else { None };
        describe(&mut lesson, problem, &oracle.f, formulas, Expr::clone);
        if let Some(lipschitz) = lipschitz {
            lesson.constant(symbols::free_name(problem, "L"), lipschitz, "a Lipschitz constant of the gradient of `f`");
        }
        stepper.describe(&mut lesson, &symbols::free_name(problem, "a"));
        lesson.remark(
            "With a short enough step `h` never rises, and the least squared length of the first `k` moves falls as \
             `1/k`. Without convexity, where the method ends depends on where it starts.",
        );
        lesson
    });
    let sign = if problem.sense == Sense::Minimize { 1.0 } else { -1.0 };
    let whole = &oracle.f + &g;
    let value = |x: &[f64]| sign * oracle.evaluator(x).scalar(&whole).unwrap_or(f64::NAN) + 0.0;
    let mut found = descend(&oracle, start, stepper, (settings, &limits), &value);
    if let Some(Trouble::Diverged { lipschitz: unknown, .. }) = &mut found.trouble {
        *unknown = lipschitz;
    }
    found.history.iter_mut().for_each(|record| record.dual *= sign);
    Ok(Outcome { lesson, ..found })
}

fn descend(
    oracle: &Symbolic<'_>,
    mut place: Place,
    mut stepper: Stepper,
    (settings, limits): (&Settings, &Limits),
    value: &dyn Fn(&[f64]) -> f64,
) -> Outcome {
    let record = |iteration: usize, x: &[f64], step| Record {
        iteration,
        primal: value(x),
        dual: f64::NEG_INFINITY,
        residuals: None,
        step,
        entries: if_few(x.to_vec()),
    };
    let (mut history, mut trouble, mut residual) = (vec![record(0, &place.x, None)], None, f64::INFINITY);
    let (mut steepest, mut first, mut iterations) = (f64::MIN_POSITIVE, norm_inf(&place.x), 0);
    repeat(|count| {
        let Some(next) = (!limits.reached(count)).then(|| stepper.take(oracle, &place)) else { return false };
        let Ok(next) = next.inspect_err(|failure| trouble = Some(*failure)) else { return false };
        first = if count == 0 { first.max(norm_inf(&next.x)) } else { first };
        if has_run_away(&next.x, first) || !next.tangent.is_finite() {
            trouble = Some(Trouble::Diverged { step: settings.step, lipschitz: None });
            return false;
        }
        let moved = distance(&next.x, &place.x);
        steepest =
            if count == 0 { steepest.max(moved / stepper.step).max(norm2(&place.tangent.gradient)) } else { steepest };
        (residual, place, iterations) = (moved / stepper.step / steepest, next, count + 1);
        let has_settled = moved <= 0.1 * limits.tolerance * norm2(&place.x) || residual <= 1e-6 * limits.tolerance;
        let goes_on = residual > limits.tolerance || !has_settled;
        let is_due =
            settings.records_all || history.last().is_none_or(|last| 50 * (count - last.iteration) >= count / 2);
        history.extend((is_due || !goes_on).then(|| record(iterations, &place.x, Some(stepper.step))));
        goes_on
    });
    let end = End::Stationary(Stationary {
        is_reached: trouble.is_none() && residual <= limits.tolerance,
        variables: oracle.space.values(&place.x),
        value: value(&place.x),
        residual,
        iterations,
    });
    Outcome { end, history, trouble, lesson: None }
}
