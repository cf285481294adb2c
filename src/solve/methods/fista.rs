//! FISTA (Beck and Teboulle, 2009): a proximal gradient step from a point that momentum has carried ahead.

use super::shared::composite::{Composite, needs_prox};
use super::shared::descent::{Place, Stepper};
use super::shared::moved;
use super::shared::symbols::free_name;
use super::{Begun, Iteration, Lesson, Method, Study, Trouble, stepwise};
use crate::expr::Expr;
use crate::solve::Point;

pub static METHOD: Method = Method {
    name: "fista",
    summary: "proximal gradient with Nesterov's momentum",
    step: Some("the step"),
    takes_start: true,
    begin,
};

struct Fista<'a> {
    composite: Composite<'a>,
    stepper: Stepper,
    place: Place,
    ahead: Place,
    t: f64,
}

fn begin<'a>(study: &'a Study<'a>) -> Begun<'a> {
    let composite = Composite::new(study, needs_prox)?;
    let place = Place::new(&composite, composite.start()?);
    let stepper = Stepper::new(study.settings.step, composite.safe_step(), &place).monotone();
    stepwise(Fista { composite, stepper, ahead: place.clone(), place, t: 1.0 })
}

impl Iteration for Fista<'_> {
    fn advance(&mut self) -> Result<(), Trouble> {
        let next = self.stepper.take(&self.composite, &self.ahead)?;
        let t = 0.5 + (0.25 + self.t * self.t).sqrt();
        let change = moved(&next.x, -1.0, &self.place.x);
        let ahead = Place::new(&self.composite, moved(&next.x, (self.t - 1.0) / t, &change));
        // Momentum that leaves the domain of f is dropped.
        (self.ahead, self.t) = if ahead.tangent.is_finite() { (ahead, t) } else { (next.clone(), 1.0) };
        self.place = next;
        Ok(())
    }

    fn iterate(&self) -> Vec<f64> {
        self.place.x.clone()
    }

    fn point(&self) -> Point {
        self.composite.balanced(self.place.tangent.point.clone())
    }

    fn step(&self) -> Option<f64> {
        Some(self.stepper.step)
    }

    fn lipschitz(&self) -> Option<f64> {
        self.composite.curvature.most
    }

    fn passes(&self) -> usize {
        self.composite.g.passes()
    }

    fn lesson(&self) -> Lesson {
        let (mut lesson, problem) = (self.composite.lesson(), self.composite.study.problem);
        let [a, t, lipschitz] = ["a", "t", "L"].map(|name| free_name(problem, name));
        self.composite.describe(&mut lesson, |x| Expr::variable_like(format!("{x}_ahead"), x));
        lesson.update(&t, format!("(1 + sqrt(1 + 4*{t}_old^2))/2"));
        for x in &problem.variables {
            lesson.update(format!("{x}_ahead"), format!("{x} + ({t}_old - 1)/{t}*({x} - {x}_old)"));
        }
        lesson.setting += &format!(" At first `{t} = 1`, and the point ahead is the start.");
        self.stepper.describe(&mut lesson, &a);
        lesson.remark(match self.stepper.is_covered(self.lipschitz()) {
            true => format!(
                "After `k` iterations, `h` is within `2*R^2/({a}*(k + 1)^2)` of its least value, where `R` is the \
                 distance from the start to a solution."
            ),
            false => format!("The step is not known to be at most `1/{lipschitz}`, so nothing is promised."),
        });
        lesson
    }
}
