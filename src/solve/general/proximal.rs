//! The proximal engine: a proximal augmented Lagrangian, minimised by semismooth Newton steps.
//!
//! Each round minimises `cost'*x + envelopes(A*x + b) + damping/2*||x - last x||^2`, which is smooth and strongly
//! convex for any model, and takes the envelopes' slopes as the next dual point.

use super::Budget;
use super::envelope::Envelope;
use super::model::{Iterate, Model, term_sizes, times};
use super::newton::{Newton, System};
use crate::linalg::vector::{add_scaled, dot, norm_inf};

/// The most Newton steps in one round.
const MOST_STEPS: usize = 40;
/// The largest ratio of the penalty to the damping that Newton's equations bear.
const MOST_CONDITION: f64 = 1e17;

/// The state of the method.
pub struct Proximal<'a> {
    model: &'a Model,
    newton: Newton<'a>,
    pub iterate: Iterate,
    /// Where each term has `iterate.y` as a subgradient. At an optimum it is `A*x + b`.
    pub touch: Vec<f64>,
    penalty: f64,
    /// The penalty is not lowered past this merely because it has done its work.
    least_penalty: f64,
    damping: f64,
    /// The largest errors in `touch = A*x + b` and in `cost + A'*y = 0`, beyond those of rounding.
    pub residuals: (f64, f64),
}

/// The point of a round, kept as a move from where it began so that small steps keep their digits.
struct Position {
    moved: Vec<f64>,
    z: Vec<f64>,
}

/// The largest of `errors` that its size's rounding does not explain.
fn beyond_rounding(errors: impl Iterator<Item = f64>, sizes: &[f64]) -> f64 {
    errors.zip(sizes).fold(0.0, |most, (error, size)| most.max(error.abs() - 8.0 * f64::EPSILON * size))
}

impl<'a> Proximal<'a> {
    /// Starts anywhere, with short steps.
    pub fn cold(model: &'a Model, iterate: Iterate) -> Self {
        let (touch, residuals) = (model.argument(&iterate.x), (f64::INFINITY, f64::INFINITY));
        Proximal {
            model,
            newton: Newton::new(model),
            iterate,
            touch,
            penalty: 1.0,
            least_penalty: 1e2,
            damping: 1e-2,
            residuals,
        }
    }

    /// Starts near an optimum.
    pub fn warm(model: &'a Model, iterate: Iterate) -> Self {
        Proximal { penalty: 1e4, damping: 1e-6, ..Self::cold(model, iterate) }
    }

    /// Starts near an optimum at which one side's point is as large as it likes.
    pub fn heavy(model: &'a Model, iterate: Iterate) -> Self {
        let penalty = 1e2 * norm_inf(&iterate.y).max(1.0) / norm_inf(&iterate.x).max(1.0);
        Proximal { penalty, least_penalty: penalty, damping: 1e-13 * penalty, ..Self::cold(model, iterate) }
    }

    pub fn residual(&self) -> f64 {
        self.residuals.0.max(self.residuals.1)
    }

    fn envelope(&self, z: &[f64], with_hessian: bool) -> Envelope {
        Envelope::new(self.model, z, &self.iterate.y, self.penalty, with_hessian)
    }

    /// How much rounding there may be in each entry of `cost + A'*slope`.
    fn rounding(&self, z: &[f64], slope: &[f64]) -> Vec<f64> {
        let rows = term_sizes(&self.model.curvature, z, slope);
        term_sizes(&self.model.matrix.transpose(), &rows, &self.model.cost)
            .iter()
            .map(|size| f64::EPSILON * size)
            .collect()
    }

    /// The negative gradient of the round's function. Entries that are only rounding are zero.
    fn descent(&self, position: &Position, slope: &[f64], rounding: &[f64]) -> Vec<f64> {
        let mut gradient = self.model.imbalance(slope);
        add_scaled(&mut gradient, self.damping, &position.moved);
        gradient
            .iter()
            .zip(rounding)
            .map(|(slope, noise)| if slope.abs() > 2.0 * noise { -slope } else { 0.0 })
            .collect()
    }

    /// How far to go along `direction`, on which the function starts with the slope `-fall`.
    ///
    /// Slopes keep their digits near the minimum, where values do not, so this looks for the slope's root.
    fn step_length(&self, position: &Position, slope: &[f64], direction: &[f64], change: &[f64], fall: f64) -> f64 {
        let slope_at = |length: f64| {
            let mut z = position.z.clone();
            add_scaled(&mut z, length, change);
            let mut rise = self.envelope(&z, false).slope;
            add_scaled(&mut rise, -1.0, slope);
            dot(&rise, change) + length * self.damping * dot(direction, direction) - fall
        };
        let (mut low, mut high) = ((0.0, -fall), (1.0, slope_at(1.0)));
        if high.1 <= 0.01 * fall {
            return 1.0;
        }
        let mut beyond: Option<(f64, f64)> = None;
        for attempt in 0..60 {
            let root = |a: (f64, f64), b: (f64, f64)| a.0 - a.1 * (b.0 - a.0) / (b.1 - a.1);
            // The slope is nearly piecewise linear, so two points past the root often give it exactly.
            let extrapolated = beyond.map(|beyond| root(high, beyond)).filter(|at| low.0 < *at && *at < high.0);
            let middle = if low.0 > 0.0 { (low.0 * high.0).sqrt() } else { 0.1 * high.0 };
            let guess = extrapolated.filter(|_| attempt % 4 != 3).unwrap_or_else(|| root(low, high).max(middle));
            let length =
                if low.0 < guess && guess < high.0 { guess.min(low.0 + 0.99 * (high.0 - low.0)) } else { middle };
            let found = (length, slope_at(length));
            if found.1.abs() <= 0.1 * fall {
                return length;
            } else if found.1 < 0.0 {
                low = found;
            } else {
                beyond = Some(std::mem::replace(&mut high, found));
            }
            if high.0 - low.0 <= 1e-9 * high.0 {
                return high.0;
            }
        }
        low.0
    }

    /// Whether a Newton step that promises `fall` is small beside the round's whole move, or beside rounding.
    fn is_settled(&self, position: &Position, envelope: &Envelope, fall: f64) -> bool {
        let mut moved = self.damping * dot(&position.moved, &position.moved);
        let mut noise = 0.0;
        for term in &self.model.terms {
            for row in term.rows.clone() {
                moved += self.penalty * (position.z[row] - envelope.touch[row]).powi(2);
                let stiffness = if term.rows.len() == 1 { envelope.hessian.diagonal[row] } else { self.penalty };
                noise += stiffness * (position.z[row].abs() + envelope.slope[row].abs() / self.penalty).powi(2);
            }
        }
        fall <= 1e-5 * moved + (4.0 * f64::EPSILON).powi(2) * noise
    }

    /// Minimises the round's function. Gives the number of Newton steps, or `None` if the numbers overflowed.
    fn minimise(&mut self, position: &mut Position, budget: &mut Budget) -> Option<(Envelope, usize)> {
        let (model, mut last): (_, Option<System>) = (self.model, None);
        for steps in 0..MOST_STEPS {
            let mut envelope = self.envelope(&position.z, true);
            let rounding = self.rounding(&position.z, &envelope.slope);
            let descent = self.descent(position, &envelope.slope, &rounding);
            let sure_fall = |direction: &[f64]| {
                dot(&descent, direction)
                    - direction.iter().zip(&rounding).map(|(d, noise)| 8.0 * d.abs() * noise).sum::<f64>()
            };
            if descent.iter().all(|entry| *entry == 0.0) || budget.is_spent() {
                return Some((envelope, steps));
            }
            if let Some(system) = &mut last {
                let direction = system.solve(model, &descent);
                if self.is_settled(position, &envelope, sure_fall(&direction)) {
                    // The last step is taken in the slopes too, which the penalty would otherwise round.
                    let change = times(&model.matrix, &direction);
                    add_scaled(&mut envelope.slope, 1.0, &system.hessian.times(model, &change));
                    add_scaled(&mut position.moved, 1.0, &direction);
                    add_scaled(&mut position.z, 1.0, &change);
                    return Some((envelope, steps));
                }
            }
            budget.iterations += 1;
            let diagonal = envelope.hessian.diagonal.clone();
            let mut system = self.newton.factor(std::mem::take(&mut envelope.hessian), self.damping)?;
            envelope.hessian.diagonal = diagonal;
            let direction = system.solve(model, &descent);
            let (change, fall) = (times(&model.matrix, &direction), dot(&descent, &direction));
            let settled = self.is_settled(position, &envelope, sure_fall(&direction));
            let length =
                if settled { 1.0 } else { self.step_length(position, &envelope.slope, &direction, &change, fall) };
            if length == 0.0 {
                return Some((envelope, MOST_STEPS));
            }
            add_scaled(&mut position.moved, length, &direction);
            add_scaled(&mut position.z, length, &change);
            last = (length == 1.0).then_some(system);
        }
        Some((self.envelope(&position.z, false), MOST_STEPS))
    }

    /// Does one round. False if it could not, and then the iterate is as it was.
    pub fn advance(&mut self, budget: &mut Budget) -> bool {
        let model = self.model;
        let mut position = Position { moved: vec![0.0; model.columns()], z: model.argument(&self.iterate.x) };
        let Some((envelope, steps)) = self.minimise(&mut position, budget) else { return false };
        budget.iterations += usize::from(steps == 0 && !budget.is_spent());
        let mut next = Iterate { x: self.iterate.x.clone(), y: envelope.slope };
        add_scaled(&mut next.x, 1.0, &position.moved);
        if !next.is_finite() || next.size() > 1e60 {
            return false;
        }
        if steps == MOST_STEPS && self.penalty > 1e-3 * self.damping {
            // The slopes of an unfinished round are a poor dual point, so the round is done again, more gently.
            self.iterate.x = next.x;
            (self.penalty, self.damping) = (self.penalty / 5.0, self.damping * 5.0);
            return true;
        }
        let mut gaps = vec![0.0; model.rows()];
        for row in model.terms.iter().flat_map(|term| term.rows.clone()) {
            gaps[row] = (next.y[row] - self.iterate.y[row]) / self.penalty;
        }
        let imbalance = model.imbalance(&next.y);
        let residuals = (
            beyond_rounding(gaps.iter().copied(), &term_sizes(&model.matrix, &next.x, &model.offset)),
            beyond_rounding(imbalance.iter().copied(), &term_sizes(&model.matrix.transpose(), &next.y, &model.cost)),
        );
        let primal = model.objective(&next.x, &envelope.touch);
        budget.report(primal, primal + dot(&next.y, &gaps) - dot(&next.x, &imbalance));
        (self.iterate, self.touch) = (next, envelope.touch);
        self.adapt(residuals, self.damping * norm_inf(&position.moved), steps);
        true
    }

    /// Lengthens the steps on each side whose residual fell slowly, as far as Newton's method finds that easy.
    ///
    /// `drag` is the part of the dual residual that the damping explains.
    fn adapt(&mut self, residuals: (f64, f64), drag: f64, steps: usize) {
        let before = std::mem::replace(&mut self.residuals, residuals);
        let factor = match steps {
            0..=6 => 10.0,
            7..=15 => 3.0,
            _ => 1.3,
        };
        let is_slow = |now: f64, before: f64| now > 0.01 * before || before.is_infinite() && now > 1e-9;
        let noise = 1e-15 * norm_inf(&self.iterate.x).max(1.0);
        if is_slow(residuals.0, before.0) && residuals.0 > noise && residuals.0 > 1e-3 * residuals.1 {
            self.penalty = (self.penalty * factor).min(1e12 * self.least_penalty);
        } else if residuals.0 <= noise {
            // The penalty multiplies rounding into the dual point, and has no more to do.
            self.penalty = self.penalty.min((self.penalty / 300.0).max(self.least_penalty));
        }
        if residuals.1 > 10.0 * drag.max(residuals.0).max(1e-13) {
            // The rest is error in the steps, which are too ill-conditioned.
            (self.penalty, self.damping) = (self.penalty / 10.0, self.damping * 3.0);
        } else if is_slow(residuals.1, before.1) && residuals.1 > 1e-3 * residuals.0 {
            self.damping = (self.damping / factor).max(1e-30);
        }
        if self.penalty > MOST_CONDITION * self.damping && residuals.0 > residuals.1 {
            self.damping = self.penalty / MOST_CONDITION;
        } else if self.penalty > MOST_CONDITION * self.damping {
            self.penalty = self.damping * MOST_CONDITION;
        }
    }
}
