//! Mehrotra's predictor and corrector over ramps and balls.

use super::ball::Ball;
use super::ramp::{Ramp, split};
use super::system::System;
use crate::linalg::{Dense, vector};
use crate::solve::structured::model::{Spans, clamp};
use crate::solve::structured::referee::Estimate;

/// `minimize cost'*x + x'*bowl*x/2 + sum of curves(z) + sum of balls(z)` over the sites `z = [A*x; x]`.
pub struct Barrier<'a> {
    system: System<'a>,
    cost: &'a [f64],
    curves: Vec<Spans<'a>>,
    /// A matrix on the variables from the given one on.
    bowl: Option<(usize, Dense)>,
    /// The slope at 0 and the curvature that each site has beside its ramps.
    parabolas: Vec<(f64, f64)>,
    ramps: Vec<Ramp>,
    balls: Vec<Ball>,
    /// Typical sizes of a site and of its slope.
    reach: f64,
    force: f64,
    z: Vec<f64>,
    slopes: Vec<f64>,
    /// The gradient of the Lagrangian.
    imbalance: Vec<f64>,
}

/// The mean of the numbers that are finite and not zero.
fn typical(sizes: impl Iterator<Item = f64>) -> Option<f64> {
    let (count, sum) =
        sizes.filter(|size| size.is_normal()).fold((0.0, 0.0), |(count, sum), size| (count + 1.0, sum + size.abs()));
    (count > 0.0).then(|| sum / count)
}

impl<'a> Barrier<'a> {
    pub fn new(
        system: System<'a>,
        cost: &'a [f64],
        curves: Vec<Spans<'a>>,
        mut balls: Vec<Ball>,
        bowl: Option<(usize, Dense)>,
    ) -> Self {
        let mut ramps = Vec::with_capacity(curves.len());
        let parabolas: Vec<_> =
            curves.iter().enumerate().map(|(site, curve)| split(*curve, site, &mut ramps)).collect();
        let reach = typical(ramps.iter().map(|ramp| ramp.knot).chain(balls.iter().map(Ball::norm)))
            .or_else(|| typical(parabolas.iter().map(|(slope, curvature)| slope / curvature)))
            .unwrap_or(1.0);
        let widths = ramps.iter().map(|ramp| ramp.bounds.1 - ramp.bounds.0).chain(balls.iter().map(Ball::weight));
        let pulls =
            parabolas.iter().map(|(slope, curvature)| slope.abs() + curvature * reach).chain(cost.iter().copied());
        let force = typical(widths).or_else(|| typical(pulls)).unwrap_or(1.0);
        ramps.iter_mut().for_each(|ramp| ramp.begin(0.0, reach, force));
        balls.iter_mut().for_each(|ball| ball.begin(reach));
        let (z, slopes, imbalance) = (vec![0.0; curves.len()], Vec::new(), Vec::new());
        Self { system, cost, curves, bowl, parabolas, ramps, balls, reach, force, z, slopes, imbalance }
    }

    fn height(&self) -> usize {
        self.z.len() - self.cost.len()
    }

    pub fn x(&self) -> &[f64] {
        &self.z[self.height()..]
    }

    /// The rows' duals, as of the last estimate.
    pub fn row_slopes(&self) -> Vec<f64> {
        let in_domain = |(&slope, curve): (&f64, &Spans<'_>)| {
            if curve.is_free() && !self.balls.is_empty() { slope } else { clamp(slope, curve.all_slopes()) }
        };
        self.slopes[..self.height()].iter().zip(&self.curves).map(in_domain).collect()
    }

    fn complementarity(&self, length: f64) -> f64 {
        self.ramps.iter().map(|ramp| ramp.complementarity(length)).sum::<f64>()
            + self.balls.iter().map(|ball| ball.complementarity(length)).sum::<f64>()
    }

    /// Measures the present point, as each step needs first.
    pub fn estimate(&mut self) -> Estimate {
        let height = self.height();
        self.slopes = self.parabolas.iter().zip(&self.z).map(|((slope, curvature), z)| slope + curvature * z).collect();
        let (mut primal, mut gap, mut miss) = (vector::dot(self.cost, self.x()), self.complementarity(0.0), 0.0);
        for ramp in &self.ramps {
            self.slopes[ramp.site] += ramp.slope;
            let residual = ramp.residual(self.z[ramp.site]).abs();
            (gap, miss) = (gap + residual * ramp.slope.abs(), f64::max(miss, residual));
        }
        for ball in &self.balls {
            ball.rows().zip(&ball.slopes()).for_each(|(row, slope)| self.slopes[row] += slope);
            primal += ball.weight() * ball.norm();
        }
        primal += self.curves.iter().zip(&self.z).map(|(curve, &z)| curve.value(z)).sum::<f64>();
        self.imbalance = self.cost.to_vec();
        self.system.columns.add_transposed_product(&self.slopes[..height], &mut self.imbalance);
        if let Some((first, bowl)) = &self.bowl {
            let x = &self.z[height + first..][..bowl.nrows()];
            for ((column, out), own) in bowl.as_slice().chunks(x.len()).zip(&mut self.imbalance[*first..]).zip(x) {
                let product = vector::dot(column, x);
                (*out, primal) = (*out + product, primal + 0.5 * own * product);
            }
        }
        let largest = vector::norm_inf(&self.imbalance).max(vector::norm_inf(&self.slopes)).max(f64::MIN_POSITIVE);
        vector::add_scaled(&mut self.imbalance, 1.0, &self.slopes[height..]);
        gap += vector::dot(&self.imbalance, self.x()).abs();
        let residual =
            (vector::norm_inf(&self.imbalance) / largest).max(miss / (self.reach + vector::norm_inf(&self.z)));
        Estimate { primal, gap, residual }
    }

    /// Returns whether a step could be taken.
    pub fn step(&mut self) -> bool {
        let mut stiffness: Vec<f64> = self.parabolas.iter().map(|parabola| parabola.1).collect();
        self.ramps.iter_mut().for_each(|ramp| stiffness[ramp.site] += ramp.linearize());
        for ball in &mut self.balls {
            let response = ball.linearize();
            for (index, row) in ball.rows().enumerate() {
                stiffness[row] += response[(index, index)];
                stiffness.extend((0..index).map(|other| response[(index, other)]));
            }
        }
        let floor = self.system.least_stiffness() * self.force / self.reach;
        stiffness[..self.z.len()].iter_mut().for_each(|own| *own = own.max(floor));
        if !self.system.factor(&stiffness, self.bowl.as_ref()) {
            return false;
        }
        let degree = self.ramps.iter().map(Ramp::degree).sum::<f64>() + self.balls.len() as f64;
        let (mut changes, mut haste) = self.direction(&stiffness, 0.0);
        if degree > 0.0 {
            let (now, predicted) = (self.complementarity(0.0), self.complementarity(1.0 / haste.max(1.0)));
            (changes, haste) = self.direction(&stiffness, (predicted / now).clamp(1e-3, 1.0).powi(3) * now / degree);
        }
        let length = (0.99 / haste.max(0.5)).min(1.0);
        vector::add_scaled(&mut self.z, length, &changes);
        self.ramps.iter_mut().for_each(|ramp| ramp.advance(length));
        self.balls.iter_mut().for_each(|ball| ball.advance(length));
        length > 1e-8
    }

    /// The change of each site that aims at `centre`, and the inverse of the length that reaches a boundary.
    fn direction(&mut self, stiffness: &[f64], centre: f64) -> (Vec<f64>, f64) {
        let mut pushes = vec![0.0; self.height()];
        pushes.extend(&self.imbalance);
        self.ramps.iter_mut().for_each(|ramp| pushes[ramp.site] += ramp.aim(self.z[ramp.site], centre));
        for ball in &mut self.balls {
            ball.rows().zip(&ball.aim(centre)).for_each(|(row, push)| pushes[row] += push);
        }
        let changes = self.system.solve(stiffness, &pushes);
        let ramps = self.ramps.iter_mut().map(|ramp| ramp.respond(changes[ramp.site]));
        let haste = ramps.chain(self.balls.iter_mut().map(|ball| ball.respond(&changes))).fold(0.0, f64::max);
        (changes, haste)
    }
}
