//! What the gap and the residuals are measured against. No change of units alters any of it.

use super::{Certificate, Side};
use crate::expr::{EvalError, Evaluator};
use crate::solve::{Point, general};

/// Where the objective's terms cancel, this share of their size is the scale of the gap.
const CANCELLATION: f64 = 1e-6;
/// That scale is at most this many times the objective's natural unit.
const MOST_EXCUSED: f64 = 10.0;
/// Where the objective fades to its least value, as `exp(x)` does, this share of its natural unit is the scale.
const FADING: f64 = 1e-3;
/// The share of its natural size that a variable counts for at the least, when a violation is set beside its terms.
const LEAST_SHARE: f64 = 1e-4;
/// The most entries of data for which natural sizes are found.
const MOST_COPIED: usize = 5_000_000;
/// A relative violation up to this puts no doubt on a value.
const HARMLESS: f64 = 4e-15;

impl Certificate<'_> {
    /// The sizes that the program's numbers suggest. Finding them takes a copy of the data.
    fn natural(&self) -> Option<&general::Sizes> {
        let program = &self.lowered.program;
        self.natural.get_or_init(|| (program.entries() <= MOST_COPIED).then(|| general::Sizes::of(program))).as_ref()
    }

    /// Both sides again, with no variable counted as smaller than a small share of its natural size.
    ///
    /// A row whose terms are all zero at the optimum has nothing else to set its rounding beside.
    pub(super) fn beside_natural_sizes(
        &self,
        primal: Side,
        dual: Side,
        point: &Point,
    ) -> Result<(Side, Side), EvalError> {
        let Some(least) = self.natural().map(|natural| natural.shares(LEAST_SHARE, point)) else {
            return Ok((primal, dual));
        };
        let (primal_sizes, dual_sizes) = (
            self.lowered.values(&self.dual.split.variables, &least.x)?,
            self.dual_values(&least, Evaluator::magnitude)?,
        );
        Ok((
            Side::new(self.problem, primal.values, &primal_sizes, self.parameters)?,
            Side::new(&self.dual.problem, dual.values, &dual_sizes, self.parameters)?,
        ))
    }

    /// Notes how much each side's value may owe to its residuals: they count times the other side's point.
    pub(super) fn add_doubts(&self, primal: &mut Side, dual: &mut Side, point: &Point) {
        let program = &self.lowered.program;
        let blocks = || program.blocks.iter().zip(&point.y);
        if primal.residual.relative > HARMLESS {
            for (block, y) in blocks() {
                let z = block.argument(&point.x);
                let mut inside = z.clone();
                block.function.prox(&mut inside, 0.0);
                primal.doubt +=
                    (0..z.len()).filter(|&i| z[i].is_finite()).map(|i| (y[i] * (z[i] - inside[i])).abs()).sum::<f64>();
            }
        }
        if dual.residual.relative > HARMLESS {
            let mut imbalance = program.cost.clone();
            blocks().for_each(|(block, y)| block.map.add_transposed_product(y, &mut imbalance));
            dual.doubt = imbalance.iter().zip(&point.x).map(|(imbalance, x)| (imbalance * x).abs()).sum();
        }
    }

    /// How much a value may owe to rounding in the tests of epigraphs, which a far point can pass by luck.
    pub(super) fn rounding_doubt(&self, point: &Point) -> f64 {
        let epigraphs =
            self.lowered.program.blocks.iter().zip(&point.y).filter(|(block, _)| block.function.form.is_epigraph());
        let terms = epigraphs.flat_map(|(block, y)| block.argument(&point.x).into_iter().zip(y));
        f64::EPSILON * terms.map(|(z, y)| (z * y).abs()).sum::<f64>()
    }

    /// The gap, with its doubts, beside the problem's own scale. Its costlier measures are taken only if they matter.
    pub(super) fn relative_gap(&self, primal: &Side, dual: &Side) -> f64 {
        let (upper, lower, constant) = (primal.cost, -dual.cost, self.lowered.program.constant);
        let gap = (upper - lower).abs().max(primal.doubt).max(dual.doubt);
        if gap == 0.0 || !(upper - lower).is_finite() {
            return if gap == 0.0 && upper.is_finite() { 0.0 } else { f64::INFINITY };
        }
        // A large constant in the objective excuses nothing.
        let varying = (upper - constant).abs().max((lower - constant).abs());
        let mut scale = upper.abs().max(lower.abs()).min(varying);
        if gap > self.tolerance * scale {
            let terms = primal.magnitude(self.problem, self.parameters);
            let excused = CANCELLATION * terms.max(dual.magnitude(&self.dual.problem, self.parameters));
            // Nor do terms that are huge only because a point has run away.
            let natural = (gap <= self.tolerance * excused).then(|| self.natural()).flatten();
            let most = natural.map_or(f64::INFINITY, |natural| MOST_EXCUSED * natural.objective.max(scale));
            scale = scale.max(excused.min(most));
        }
        if gap > self.tolerance * scale && gap >= 0.1 * varying {
            scale = scale.max(FADING * self.natural().map_or(0.0, |natural| natural.objective));
        }
        gap / scale
    }
}
