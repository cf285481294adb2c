//! The step of the gradient methods: a given one, `1/L`, or the first of a halving sequence that descends.

use super::composite::Composite;
use super::{moved, ratio_or_one, symbols};
use crate::linalg::vector::{dot, norm2};
use crate::solve::methods::study::Tangent;
use crate::solve::methods::{Lesson, Trouble};

/// What a gradient method needs of `f + g`.
pub trait Oracle {
    fn tangent(&self, x: &[f64]) -> Tangent;
    fn prox(&self, x: &[f64], step: f64) -> Result<Vec<f64>, Trouble>;
}

impl Oracle for Composite<'_> {
    fn tangent(&self, x: &[f64]) -> Tangent {
        Composite::tangent(self, x)
    }

    fn prox(&self, x: &[f64], step: f64) -> Result<Vec<f64>, Trouble> {
        self.g.prox(x, step)
    }
}

/// An iterate with the value and gradient of `f` there.
#[derive(Clone)]
pub struct Place {
    pub x: Vec<f64>,
    pub tangent: Tangent,
}

impl Place {
    pub fn new(oracle: &impl Oracle, x: Vec<f64>) -> Self {
        Place { tangent: oracle.tangent(&x), x }
    }

    /// Whether `f` at `next` is below its quadratic model here. Near a solution only the gradients can tell.
    fn bounds(&self, next: &Place, step: f64) -> bool {
        let (here, there, change) = (&self.tangent, &next.tangent, moved(&next.x, -1.0, &self.x));
        let model = dot(&change, &change) / (2.0 * step);
        let rise = there.value - here.value - dot(&here.gradient, &change);
        let turn = dot(&moved(&there.gradient, -1.0, &here.gradient), &change);
        let is_resolved = model > 1e-9 * here.value.abs();
        there.is_finite() && if is_resolved { rise <= model } else { turn <= 2.0 * model }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Rule {
    Given,
    Safe,
    Backtracking,
}

pub struct Stepper {
    pub step: f64,
    rule: Rule,
    /// What backtracking multiplies the last step by, to begin with.
    growth: f64,
}

impl Stepper {
    pub fn new(given: Option<f64>, safe: Option<f64>, start: &Place) -> Self {
        let guess = || ratio_or_one(norm2(&start.x).max(1.0), norm2(&start.tangent.gradient));
        let rule = given.map_or(safe.map_or(Rule::Backtracking, |_| Rule::Safe), |_| Rule::Given);
        Stepper { step: given.or(safe).unwrap_or_else(guess), rule, growth: 1.25 }
    }

    /// With a step that never lengthens.
    pub fn monotone(self) -> Self {
        Stepper { growth: 1.0, ..self }
    }

    /// `prox(x - step*gradient)`
    pub fn take(&mut self, oracle: &impl Oracle, from: &Place) -> Result<Place, Trouble> {
        let after =
            |step: f64| Ok(Place::new(oracle, oracle.prox(&moved(&from.x, -step, &from.tangent.gradient), step)?));
        if self.rule != Rule::Backtracking {
            let next: Place = after(self.step)?;
            let is_outside = next.tangent.value == f64::INFINITY && norm2(&next.x).is_finite();
            return if is_outside { Err(Trouble::LeftDomain) } else { Ok(next) };
        }
        self.step *= self.growth;
        for _ in 0..200 {
            let next = after(self.step)?;
            if from.bounds(&next, self.step) {
                return Ok(next);
            }
            self.step /= 2.0;
        }
        Err(Trouble::Stalled)
    }

    /// Says how the step is chosen.
    pub fn describe(&self, lesson: &mut Lesson, name: &str) {
        match self.rule {
            Rule::Given => lesson.constant(name, self.step, "the step, as given"),
            Rule::Safe => lesson.constant(name, self.step, "the step, which is the inverse of the Lipschitz constant"),
            Rule::Backtracking => lesson.remark(format!(
                "No Lipschitz constant is known, so the step `{name}` is halved until `f` is below its quadratic model."
            )),
        };
    }

    /// Whether the theory of a method that needs a step of at most `1/L` covers this one.
    pub fn is_covered(&self, lipschitz: Option<f64>) -> bool {
        self.rule != Rule::Given || lipschitz.is_some_and(|lipschitz| self.step * lipschitz <= 1.0 + 1e-12)
    }

    /// What the theory promises for plain steps of this length.
    pub fn promise(&self, composite: &Composite<'_>) -> String {
        let (curvature, name) = (composite.curvature, |name| symbols::free_name(composite.study.problem, name));
        let (a, mu, lipschitz) = (name("a"), name("mu"), name("L"));
        let sublinear = format!(
            "After `k` iterations, `h` is within `R^2/(2*{a}*k)` of its least value, where `R` is the distance \
             from the start to a solution."
        );
        match curvature.most.map(|most| self.step * most) {
            _ if self.rule == Rule::Backtracking => format!("{sublinear} Here `{a}` is the shortest step taken."),
            None => "No Lipschitz constant is known, so nothing is promised for a fixed step.".into(),
            Some(2.0..) => format!("The step is not below `2/{lipschitz}`, so the method may diverge."),
            Some(reach) if curvature.least > 0.0 => format!(
                "The rate is linear: each iteration multiplies the distance to the solution by at most \
                 `max(abs(1 - {a}*{mu}), abs(1 - {a}*{lipschitz})) = {:.6}`.",
                (1.0 - self.step * curvature.least).abs().max((1.0 - reach).abs())
            ),
            _ if self.is_covered(curvature.most) => sublinear,
            _ => format!("The step is below `2/{lipschitz}`, so the method converges, with an error of order `1/k`."),
        }
    }
}
