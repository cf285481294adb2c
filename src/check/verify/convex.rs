//! Strong duality for a convex problem: by a theorem where one applies, and otherwise by solving both sides.

use super::study::{Footing, Study, least};
use super::{Attainment, Findings, Optimum, Strength, Theorem, agreement, sign_of};
use crate::check::geometry::{Face, Numeric, Recession};
use crate::duality::Split;
use crate::expr::{Expr, Value};
use crate::solve::{Options, Solution, Solver, Status};
use crate::syntax::Diagnostic;

/// With more coefficients than this, the dual is not solved apart: the primal's certificate gives its value.
const MOST_SOLVED_TWICE: usize = 100_000;
/// A relative gap that the error in an optimum that is only approached cannot explain.
const WIDE: f64 = 0.02;

fn sides(solution: &Solution) -> (Optimum, Optimum) {
    let side = |value, point: &Vec<(Expr, Value)>, is_settled| {
        let point = f64::is_finite(value).then(|| point.clone());
        Optimum { value, point, is_settled, ..Optimum::default() }
    };
    let is_optimal = solution.status == Status::Optimal;
    (
        side(solution.primal_value, &solution.variables, solution.status != Status::Stopped),
        side(solution.dual_value, &solution.dual_variables, is_optimal || solution.status == Status::Unbounded),
    )
}

/// The qualification that the primal meets, if it is feasible.
fn qualification(primal: &Study<'_>, optimum: &Optimum) -> Option<Theorem> {
    match &primal.footing {
        Footing::Polyhedral if optimum.is_settled && sign_of(primal.problem) * optimum.value < f64::INFINITY => {
            Some(if primal.class.is_finite { Theorem::FiniteEverywhere } else { Theorem::Polyhedral })
        }
        Footing::Face(face) if face.blocks.is_empty() => Some(if face.model.sets.iter().all(|set| set.is_term) {
            Theorem::RelativeInterior
        } else {
            Theorem::Slater
        }),
        _ => None,
    }
}

/// A theorem that rules out a gap, though it gives no multipliers.
fn closure(primal: &Study<'_>, options: &Options) -> Option<Theorem> {
    match (&primal.footing, primal.model.as_ref()?) {
        (Footing::Polyhedral, _) => None,
        (_, model) if matches!(model.recession(options), Recession::Harmless) => Some(Theorem::Compactness),
        (Footing::Face(_), _) if primal.class.is_quadratic => Some(Theorem::ConvexQuadratic),
        _ => None,
    }
}

/// Multipliers exist if the primal keeps its cost with tangent planes in place of the sets that have no interior.
fn multipliers(face: &Face, primal: &Optimum, cost: f64, options: &Options) -> Attainment {
    let relaxed = match least(&face.linearised(), options).0 {
        Numeric::Point { value, is_accurate: true, .. } => value,
        Numeric::Unbounded => f64::NEG_INFINITY,
        _ => return Attainment::Unknown,
    };
    match agreement(cost, relaxed, Some(&face.model)) {
        Some(true) => Attainment::Linearised,
        Some(false) if face.is_smooth && primal.attainment.is_attained() == Some(true) => Attainment::NoMultipliers,
        _ => Attainment::Unknown,
    }
}

/// Where the two optima are equal, one that is in doubt or only approached takes the other's value.
fn share(p: &mut Optimum, d: &mut Optimum) {
    let rank = |side: &Optimum| (side.is_settled, side.exact.is_some(), side.attainment.is_attained() == Some(true));
    let (better, worse) = if rank(p) >= rank(d) { (p, d) } else { (d, p) };
    if better.is_settled && (!worse.is_settled || worse.attainment.is_attained() == Some(false)) {
        (worse.value, worse.is_settled) = (better.value, true);
    } else if !better.is_settled && (better.value - worse.value).abs() <= 0.1 * WIDE * better.value.abs().max(1.0) {
        worse.value = better.value;
    }
}

/// The primal optimum, and the dual's if a certificate came with it.
fn solve_primal(
    primal: &Study<'_>,
    solver: &Solver<'_>,
    options: &Options,
) -> Result<(Optimum, Option<Optimum>), Diagnostic> {
    Ok(match primal.exact_optimum() {
        Some(optimum) => (optimum, None),
        None if primal.proper_face().is_some() || matches!(primal.footing, Footing::Unknown) => {
            (primal.optimum(), None)
        }
        None => {
            let (p, d) = sides(&solver.solve(&[], None, options, &mut |_| {})?);
            (p, Some(d))
        }
    })
}

/// The verdict from any `proved` theorem and the two optima. If both `converged`, a wide gap needs no more digits.
fn decide(proved: Option<Theorem>, p: &Optimum, d: &Optimum, converged: bool, primal: &Study<'_>) -> Theorem {
    let sign = sign_of(primal.problem);
    let is_unbounded = |side: &Optimum, sign: f64| side.is_settled && sign * side.value == f64::NEG_INFINITY;
    // Only the other side's feasibility shows that a value which is still in doubt is finite.
    let is_wide = converged
        && (p.value - d.value).is_finite()
        && (p.value - d.value).abs() >= WIDE * p.value.abs().max(d.value.abs()).max(1.0);
    let is_near = (p.value - d.value).abs() <= 0.1 * WIDE * p.value.abs().max(1.0);
    let is_lost = !p.is_settled && !d.is_settled && !is_near;
    let are_equal = match (&p.exact, &d.exact) {
        (Some(p), Some(d)) => Some(p == d),
        _ if p.is_settled && d.is_settled => agreement(p.value, d.value, primal.model.as_ref()),
        _ => (is_wide && proved.is_none()).then_some(false),
    };
    match (proved, are_equal) {
        (_, Some(false)) if proved.is_some() || sign * p.value < sign * d.value => Theorem::Disagreement,
        _ if is_unbounded(p, sign) || is_unbounded(d, -sign) => Theorem::Unbounded,
        (Some(_), None) if is_lost && matches!(primal.footing, Footing::Unknown) => Theorem::Unsettled,
        (Some(theorem), _) => theorem,
        (None, Some(true)) => Theorem::EqualOnFaces,
        (None, Some(false)) => Theorem::GapOnFaces,
        (None, None) => Theorem::Unsettled,
    }
}

pub(super) fn examine(solver: &Solver<'_>, options: &Options) -> Result<Findings, Diagnostic> {
    let mut primal = Study::new(solver.problem, &solver.dual.split, options).map_err(|error| solver.explain(error))?;
    primal.locate();
    let (mut p, certified) = solve_primal(&primal, solver, options)?;
    let (qualified, mut converged) = (qualification(&primal, &p), p.is_settled);
    let proved = qualified.or_else(|| closure(&primal, options));
    primal.settle(&mut p, false);

    let is_plain = qualified.is_some() && p.attainment.is_attained() == Some(true);
    let is_needed = !is_plain || primal.size() <= MOST_SOLVED_TWICE;
    let split = is_needed.then(|| Split::of(&solver.dual.problem).ok()).flatten();
    let mut dual = split.as_ref().and_then(|split| Study::new(&solver.dual.problem, split, options).ok());
    dual.iter_mut().filter(|_| !is_plain).for_each(Study::locate);
    let mut d = dual.as_ref().map_or(Optimum { value: f64::NAN, ..Optimum::default() }, Study::optimum);
    converged &= d.is_settled;
    dual.iter().filter(|_| qualified.is_none()).for_each(|dual| dual.settle(&mut d, false));
    d.is_settled |= is_plain && agreement(p.value, d.value, primal.model.as_ref()) == Some(true);
    if let Some(certified) = certified.filter(|certified| p.is_settled && certified.is_settled && d.exact.is_none()) {
        // The certificate's point goes with the primal's, and so fits the optimality conditions best.
        d = if d.is_settled { Optimum { point: certified.point, ..d } } else { certified };
    }

    // Compactness rules out a gap only where one side is feasible.
    let is_dual_feasible = d.point.is_some()
        && dual.as_ref().is_some_and(|dual| matches!(dual.footing, Footing::Face(_) | Footing::Polyhedral));
    let proved =
        proved.filter(|_| is_dual_feasible || matches!(primal.footing, Footing::Face(_) | Footing::Polyhedral));
    let theorem = decide(proved, &p, &d, converged, &primal);
    if theorem.strength() == Strength::Holds {
        share(&mut p, &mut d);
        if d.is_settled && d.value.is_finite() && qualified.is_some() {
            d.attainment = Attainment::Qualified;
        }
        if p.is_settled && p.attainment.is_attained().is_none() {
            primal.settle(&mut p, true);
        }
        if let (None, Some(face), true) =
            (d.attainment.is_attained(), primal.proper_face(), p.is_settled && p.value.is_finite())
        {
            d.attainment = multipliers(face, &p, sign_of(solver.problem) * p.value, options);
        }
        if d.is_settled && d.value.is_infinite() {
            (d.attainment, d.point) = (Attainment::Infinite, None);
        }
        if let (None, Some(dual), true) = (d.attainment.is_attained(), &dual, d.is_settled) {
            dual.settle(&mut d, true);
        }
    }
    let witness = match (&primal.footing, theorem) {
        (Footing::Face(face), Theorem::Slater | Theorem::RelativeInterior) => primal.values(&face.point),
        _ => Vec::new(),
    };
    let samples = (primal.samples(&p), dual.map(|dual| dual.samples(&d)).unwrap_or_default());
    Ok(Findings { theorem, witness, primal: p, dual: d, samples })
}
