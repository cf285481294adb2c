//! Problems that are not convex: the dual gives one bound, and a search over convex restrictions the other.
//!
//! The search is a primal-dual active set method. A prox step on each entry says whether it sticks to a kink, as
//! those of `norm0` stick to 0. Stuck entries are fixed, the rest get a convex model, and that program is solved.

use super::certificate::{Certificate, Side};
use super::driver::with_values;
use super::general::Conditions;
use super::lower::by_entry;
use super::{Ending, Limits, Lowered, Options, Program, Progress, Run, Solution, Solver, Status, search};
use crate::calculus::scalar;
use crate::duality::Usage;
use crate::expr::{EvalError, Evaluator, Expr, Lambda, Over, Sense, Value};
use crate::linalg::vector::norm_inf;
use crate::prox::{Curve, Piece, PiecewiseQuadratic};
use crate::syntax::Diagnostic;
use std::collections::HashSet;

const METHOD: &str = "the dual, and an active-set search";
/// The prox steps that are tried, as multiples of a natural one.
const STEPS: [f64; 7] = [1.0, 0.3, 3.0, 0.1, 10.0, 0.02, 100.0];
/// The most convex programs that are solved, times the size of one.
const MOST_WORK: usize = 20_000_000;

/// The argument and the dual vector of each block that is not convex.
type State = Vec<(Vec<f64>, Vec<f64>)>;

struct Search<'a> {
    solver: &'a Solver<'a>,
    lowered: &'a Lowered,
    parameters: &'a Evaluator<'a>,
    limits: &'a Limits,
    /// The places, in the split, of the blocks that are not convex.
    blocks: Vec<usize>,
    seen: HashSet<String>,
    iterations: usize,
    programs_left: usize,
}

fn parabola(centre: f64, slope: f64, curvature: f64) -> Curve {
    let piece = Piece { square: curvature / 2.0, linear: slope - curvature * centre, constant: 0.0 };
    Curve::Quadratic(PiecewiseQuadratic { knots: vec![f64::NEG_INFINITY, f64::INFINITY], pieces: vec![piece] })
}

impl Search<'_> {
    /// The prox of a block's weighted function at `from`, entry by entry.
    fn prox(&self, index: usize, from: &[f64], step: f64) -> Result<Vec<f64>, EvalError> {
        let block = &self.solver.dual.split.blocks[index];
        let (Lambda { formal, body, over: Over::Entries, .. }, Usage::Weighted(weight)) =
            (&block.function, &block.usage)
        else {
            return Err(EvalError::Invalid("only an entrywise term may fail to be convex".into()));
        };
        let (rows, cols) = block.arg.shape().sizes().ok_or(EvalError::Features)?;
        let centre = Expr::parameter_like("centre", &block.dual, Value::from_entries(rows, cols, from.to_vec()));
        let step = Expr::parameter_like("step", formal, Value::Scalar(2.0 * step));
        let function = Lambda::new(formal, weight * body + (formal - &centre).pow(2) / step, Over::Entries);
        let curves = scalar::Curves::new(&function, self.parameters)?;
        let at = |entry: usize| Ok(*curves.minimum(entry)?.points.first().unwrap_or(&from[entry]));
        (0..from.len()).map(at).collect()
    }

    /// A convex model of each entry's function, near where a prox step takes it.
    fn models(&self, index: usize, (z, y): &(Vec<f64>, Vec<f64>), step: f64) -> Result<Vec<Curve>, EvalError> {
        let from: Vec<f64> = z.iter().zip(y).map(|(z, y)| z + step * y).collect();
        let nudge = 1e-5 * norm_inf(&from).max(f64::MIN_POSITIVE);
        let nudged: Vec<f64> = from.iter().map(|from| from + nudge).collect();
        let (points, moved) = (self.prox(index, &from, step)?, self.prox(index, &nudged, step)?);
        let weights = &self.lowered.program.blocks[self.lowered.places[index].start].function.weights;
        let model = |entry: usize| match (points[entry], weights.at(entry)) {
            (_, 0.0) => parabola(0.0, 0.0, 0.0),
            (point, _) if point == moved[entry] => Curve::interval(point, point),
            (point, weight) => {
                let bend = (nudge / (moved[entry] - point) - 1.0).max(0.0);
                // Where the function is concave its tangent bounds it. Rounding must not tilt a flat one.
                let shift = Some(from[entry] - point).filter(|shift| shift.abs() > 1e-8 * nudge).unwrap_or(0.0);
                parabola(point, shift / step / weight, if bend > 1e-7 { bend / step / weight } else { 0.0 })
            }
        };
        Ok((0..z.len()).map(model).collect())
    }

    /// Solves the program with these curves in the blocks that are not convex, and offers its point.
    fn restrict(&mut self, curves: Vec<Vec<Curve>>, certificate: &mut Certificate) -> Result<Option<State>, EvalError> {
        if self.programs_left == 0 || self.limits.reached(self.iterations) || !self.seen.insert(format!("{curves:.6?}"))
        {
            return Ok(None);
        }
        self.programs_left -= 1;
        let (whole, mut program): (&Program, Program) = (&self.lowered.program, self.lowered.program.clone());
        let originals = || self.blocks.iter().map(|&index| &whole.blocks[self.lowered.places[index].start]);
        for (block, curves) in originals().zip(curves) {
            program.blocks.extend(by_entry(block, curves, whole.cost.len()));
        }
        let mut judge = Conditions::new(&program, 1e-11);
        let run = search(&program, None, self.limits, &mut judge);
        self.iterations += run.iterations;
        let Some((mut point, _)) = judge.best.filter(|_| judge.error < 1e-6) else { return Ok(None) };
        let mut slopes = point.y.split_off(whole.blocks.len()).into_iter().flatten();
        let state =
            originals().map(|block| (block.argument(&point.x), slopes.by_ref().take(block.offset.len()).collect()));
        let state: State = state.collect();
        certificate.keep_primal(certificate.primal_at(&point.x)?, &point, false);
        Ok(Some(state))
    }

    fn follow(&mut self, mut state: State, step: f64, certificate: &mut Certificate) -> Result<(), EvalError> {
        for _ in 0..12 {
            let models = self.blocks.iter().zip(&state).map(|(&index, pair)| self.models(index, pair, step));
            match self.restrict(models.collect::<Result<_, _>>()?, certificate)? {
                Some(next) if !certificate.is_proved() => state = next,
                _ => break,
            }
        }
        Ok(())
    }

    /// The slope that the dual's solution gives each block, where the derivation has it.
    fn dual_slopes(&self, dual: &Side) -> Option<Vec<Vec<f64>>> {
        let mut evaluator = self.parameters.with_same_parameters();
        dual.values.iter().for_each(|(variable, value)| evaluator.bind(variable, value.clone()));
        let slope = |index: &usize| {
            let arg = &self.solver.dual.split.blocks[*index].arg;
            let term = self.solver.dual.terms.iter().find(|term| term.blocks == [*index] && term.arg == *arg)?;
            evaluator.value(&term.dual).ok()?.entries(1).ok()
        };
        self.blocks.iter().map(slope).collect()
    }

    fn run(&mut self, certificate: &mut Certificate) -> Result<(), EvalError> {
        let uniform = |curve: Curve| -> Vec<Vec<Curve>> {
            let size = |index: &usize| self.lowered.program.blocks[self.lowered.places[*index].start].offset.len();
            self.blocks.iter().map(|index| vec![curve.clone(); size(index)]).collect()
        };
        let plain = [parabola(0.0, 0.0, 0.0), parabola(0.0, 0.0, 1.0), Curve::interval(0.0, 0.0)].map(uniform);
        let mut starts: Vec<State> = Vec::new();
        for curves in plain {
            starts.extend(self.restrict(curves, certificate)?);
        }
        let largest = |part: fn(&(Vec<f64>, Vec<f64>)) -> f64| starts.iter().flatten().map(part).fold(0.0, f64::max);
        let natural = Some(largest(|pair| norm_inf(&pair.0)) / largest(|pair| norm_inf(&pair.1)));
        let natural = natural.filter(|step| step.is_normal()).unwrap_or(1.0);
        if let (Some(slopes), Some(first)) =
            (certificate.dual_side.as_ref().and_then(|dual| self.dual_slopes(dual)), starts.first())
        {
            starts.insert(0, first.iter().zip(slopes).map(|((z, _), y)| (z.clone(), y)).collect());
        }
        for (step, start) in STEPS.iter().flat_map(|step| starts.iter().map(move |start| (step * natural, start))) {
            if !certificate.is_proved() && self.programs_left > 0 && !self.limits.reached(self.iterations) {
                self.follow(start.clone(), step, certificate)?;
            }
        }
        Ok(())
    }
}

pub(super) fn solve(
    solver: &Solver,
    values: &[(Expr, Value)],
    options: &Options,
    progress: &mut dyn FnMut(Progress),
) -> Result<Solution, Diagnostic> {
    let (limits, parameters, explain) = (options.limits(), with_values(values), |error| solver.explain(error));
    let lowered = Lowered::new(&solver.dual.split, &parameters).map_err(explain)?;
    let bound = Solver::new(&solver.dual.problem)?.solve(values, None, options, progress)?;
    let mut certificate =
        Certificate::new((solver.problem, &solver.dual), &lowered, &parameters, options.tolerance, progress);
    if bound.status == Status::Unbounded {
        // The rest of the problem is convex, and may show the conflict.
        let run = search(&lowered.program, None, &limits, &mut Conditions::new(&lowered.program, 1e-9));
        if matches!(run.ending, Ending::Infeasible { .. }) {
            return certificate.conclude(&run).map_err(explain);
        }
    } else if bound.status != Status::Infeasible && bound.variables.len() == solver.dual.problem.variables.len() {
        let values = bound.variables;
        let cost = if solver.dual.problem.sense == Sense::Minimize { bound.primal_value } else { -bound.primal_value };
        certificate.dual_side = Some(Side { values, cost, residual: bound.primal_residual, doubt: 0.0 });
    }
    let blocks = solver.dual.split.blocks.iter().enumerate().filter(|(_, block)| !block.is_convex);
    let size: usize = lowered.program.blocks.iter().map(|block| block.map.entries() + 100 * block.offset.len()).sum();
    let mut search = Search {
        solver,
        lowered: &lowered,
        parameters: &parameters,
        limits: &limits,
        blocks: blocks.map(|(index, _)| index).collect(),
        seen: HashSet::new(),
        iterations: bound.iterations,
        programs_left: (MOST_WORK / size.max(1)).clamp(8, 150),
    };
    if search.blocks.iter().all(|index| solver.dual.split.blocks[*index].function.over == Over::Entries) {
        search.run(&mut certificate).map_err(explain)?;
    } else {
        // A function of a spectrum has no convex model by entries: the best point for the other terms stands in.
        search.iterations += super::search(&lowered.program, None, &limits, &mut certificate).iterations;
    }
    let is_stopped = limits.reached(search.iterations) || bound.status == Status::Stopped;
    let ending = if limits.reached(search.iterations) { Ending::Stopped } else { Ending::Stalled };
    let mut solution =
        certificate.conclude(&Run { ending, method: METHOD, iterations: search.iterations }).map_err(explain)?;
    if solution.primal_residual.relative > options.tolerance || solution.primal_value.is_infinite() {
        return Ok(solution);
    }
    if solution.status == Status::Stopped && !is_stopped {
        (solution.status, solution.reason) = (Status::Bounded, None);
    }
    Ok(solution)
}
