//! Compares two formulas at one point, allowing for rounding but for nothing else.

use crate::analysis::overflows;
use crate::expr::{Evaluator, Expr, Node, Value};
use crate::linalg::vector::norm_inf;
use crate::solve::evaluator;

/// The relative difference that counts, between closed forms and where an inner problem is solved.
const TOLERANCE: (f64, f64) = (1e-9, 2e-6);
/// How far a point is moved, relatively, to see how much rounding can change a value.
const SHAKE: (f64, f64) = (1e-11, 1e-5);
/// A point that is outside a set by less than this, relatively, may belong to it.
const DOUBT: f64 = 1e-8;
const MOST_SUMS: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Finite,
    /// Both are infinite.
    Outside,
    /// Rounding could explain it either way.
    Unsure,
    /// One of them could not be evaluated.
    Failed,
    Differs,
}

#[derive(Clone)]
pub struct Trial {
    pub variable: Expr,
    pub sizes: (usize, usize),
    pub truth: Expr,
    pub answer: Expr,
    /// New values for some parameters.
    pub overrides: Vec<(Expr, Value)>,
    /// Whether the formulas are of a map, whose values are all finite, and not of a function.
    pub is_map: bool,
}

impl Trial {
    pub fn point(&self, entries: &[f64]) -> Value {
        Value::from_entries(self.sizes.0, self.sizes.1, entries.to_vec())
    }

    pub fn evaluator(&self, at: &[f64]) -> Evaluator<'static> {
        let mut evaluator = evaluator();
        self.overrides.iter().for_each(|(parameter, value)| evaluator.bind(parameter, value.clone()));
        evaluator.bind(&self.variable, self.point(at));
        evaluator
    }

    pub fn entries(&self, expr: &Expr, at: &[f64]) -> Option<Vec<f64>> {
        self.evaluator(at).value(expr).ok()?.entries(1).ok()
    }

    /// With each entry below the diagonal as its mirror image, if the variable is symmetric.
    pub fn symmetric(&self, mut entries: Vec<f64>) -> Vec<f64> {
        let order = if self.variable.is_symmetric() { self.sizes.0 } else { 0 };
        (0..order).for_each(|j| (j + 1..order).for_each(|i| entries[i + j * order] = entries[j + i * order]));
        entries
    }

    pub fn is_closed_form(&self) -> bool {
        self.truth.is_closed_form() && self.answer.is_closed_form()
    }

    /// The values of `expr` at points just beside `at`.
    fn shaken(&self, expr: &Expr, at: &[f64]) -> Vec<Vec<f64>> {
        let (reach, mut random) = (if self.is_closed_form() { SHAKE.0 } else { SHAKE.1 }, fastrand::Rng::with_seed(3));
        let floor = if self.is_map { 1e-3 * norm_inf(at).max(1e-3) } else { 0.0 };
        let mut beside = |sign: f64, is_mixed: bool| {
            let shake = |entry: &f64| {
                entry + reach * (entry.abs() + floor) * if is_mixed && random.bool() { -sign } else { sign }
            };
            self.entries(expr, &self.symmetric(at.iter().map(shake).collect()))
        };
        [(1.0, false), (-1.0, false), (1.0, true), (-1.0, true)]
            .into_iter()
            .filter_map(|(sign, mixed)| beside(sign, mixed))
            .collect()
    }

    /// The values of `expr` at `at` if one of its sums were rounded another way, which matters where terms cancel.
    fn rerounded(&self, expr: &Expr, at: &[f64]) -> Vec<Vec<f64>> {
        let (evaluator, mut sums) = (self.evaluator(at), Vec::new());
        expr.any(&mut |part| {
            let is_sum = matches!(part.node(), Node::Add(_)) && part.contains(&self.variable) && part != expr;
            sums.extend(is_sum.then(|| part.clone()));
            sums.len() >= MOST_SUMS
        });
        let moved = |sum: &Expr, error: f64| {
            let error = evaluator.magnitude(sum).and_then(|sizes| sizes.map(|size| error * size)).ok()?;
            self.entries(&expr.replace(sum, &(sum + Expr::parameter_like("error", sum, error))), at)
        };
        let errors = [4.0 * f64::EPSILON, -4.0 * f64::EPSILON];
        sums.iter()
            .filter(|_| expr.is_closed_form())
            .flat_map(|sum| errors.map(|error| moved(sum, error)))
            .flatten()
            .collect()
    }

    /// How much of `value`, the value of `expr` at `at`, may be rounding.
    fn noise(&self, expr: &Expr, at: &[f64], value: &[f64]) -> f64 {
        let others = self.shaken(expr, at).into_iter().chain(self.rerounded(expr, at));
        let changes = others.flat_map(|other| value.iter().zip(other).map(|(a, b)| (a - b).abs()));
        let terms = self.evaluator(at).magnitude(expr).and_then(|sizes| sizes.largest()).unwrap_or(0.0);
        4.0 * changes.filter(|change| change.is_finite()).fold(0.0, f64::max) + 1e-12 * terms.max(1.0)
    }

    /// Whether `expr` might be finite at `at` but for rounding, or for the limits of floating point.
    fn is_barely_infinite(&self, expr: &Expr, at: &[f64], value: &[f64]) -> bool {
        let tolerant = self.evaluator(at).tolerant(1.0);
        let is_rescued = tolerant.value(expr).and_then(|value| value.largest()).is_ok_and(f64::is_finite);
        let violation = tolerant.worst();
        let is_near = violation.relative <= DOUBT || violation.absolute <= DOUBT * 1e-2 * norm_inf(at).max(1e-3);
        let any_finite = |values: Vec<Vec<f64>>| values.iter().any(|other| other.iter().all(|entry| entry.is_finite()));
        // A formula such as `y/||y||` has no value at one point, and means its limit there.
        let may_be_hole = self.is_map || !self.is_closed_form() || value.iter().any(|entry| entry.is_nan());
        (is_rescued && is_near)
            || (may_be_hole && any_finite(self.shaken(expr, at)))
            || overflows(expr, &self.evaluator(at))
            || any_finite(self.rerounded(expr, at))
    }

    /// Whether `expr` is finite at `at` only because a set's allowance for rounding is wide where its terms are large.
    fn is_barely_finite(&self, expr: &Expr, at: &[f64]) -> bool {
        let evaluator = self.evaluator(at);
        evaluator.value(expr).is_ok() && evaluator.worst().absolute > 1e-12 * norm_inf(at).clamp(1.0, 1e3)
    }

    /// Whether the answer says `-inf` in so many words, and not as `log` does for want of a value.
    fn says_minus_infinity(&self) -> bool {
        self.answer.any(&mut |part| {
            let is_infinite = part.as_number().is_some_and(|number| number.value().is_infinite());
            (is_infinite || part.as_set().is_some()) && part.leads_with_minus()
        })
    }

    pub fn compare(&self, at: &[f64]) -> Comparison {
        let (Some(right), Some(yours)) = (self.entries(&self.truth, at), self.entries(&self.answer, at)) else {
            return Comparison::Failed;
        };
        let is_finite = |value: &[f64]| value.iter().all(|entry| entry.is_finite());
        let differs_if = |is_clear: bool| if is_clear { Comparison::Differs } else { Comparison::Unsure };
        match (is_finite(&right), is_finite(&yours)) {
            (true, true) => {
                let difference = right.iter().zip(&yours).fold(0.0, |most, (a, b)| (a - b).abs().max(most));
                let allowed = match self.is_closed_form() {
                    true => TOLERANCE.0 * norm_inf(&right),
                    false => TOLERANCE.1 * norm_inf(&right).max(norm_inf(at)).max(1.0),
                };
                let noise = || self.noise(&self.truth, at, &right) + self.noise(&self.answer, at, &yours);
                if difference <= allowed { Comparison::Finite } else { differs_if(difference > allowed + noise()) }
            }
            (false, _) if self.is_map || right[0] != f64::INFINITY => Comparison::Unsure,
            // What has no value outside the domain is taken as infinite there.
            (false, false) if right == yours || (right[0] > 0.0 && !self.says_minus_infinity()) => Comparison::Outside,
            (false, false) => differs_if(
                !self.is_barely_infinite(&self.truth, at, &right) && !overflows(&self.answer, &self.evaluator(at)),
            ),
            (is_inside, _) => {
                let sides = [(&self.truth, &right), (&self.answer, &yours)];
                let ((finite, value), (infinite, other)) =
                    (sides[usize::from(!is_inside)], sides[usize::from(is_inside)]);
                let is_steady = self.noise(finite, at, value) <= 1e-2 * norm_inf(value).max(1.0);
                differs_if(
                    is_steady && !self.is_barely_finite(finite, at) && !self.is_barely_infinite(infinite, at, other),
                )
            }
        }
    }
}
