//! The proximal gradient method: `x <- prox_g(x - a*grad f(x))`.

use super::shared::composite::{Composite, needs_prox};
use super::shared::descent::{Place, Stepper};
use super::shared::symbols::free_name;
use super::{Begun, Iteration, Lesson, Method, Trouble, stepwise};
use crate::expr::Expr;
use crate::solve::Point;

pub static METHOD: Method = Method {
    name: "proximal-gradient",
    summary: "a gradient step on the smooth terms, then the prox of the rest",
    step: Some("the step"),
    takes_start: true,
    begin: |study| begin(Composite::new(study, needs_prox)?),
};

struct ProximalGradient<'a> {
    composite: Composite<'a>,
    stepper: Stepper,
    place: Place,
}

pub fn begin(composite: Composite<'_>) -> Begun<'_> {
    let place = Place::new(&composite, composite.start()?);
    let stepper = Stepper::new(composite.study.settings.step, composite.safe_step(), &place);
    stepwise(ProximalGradient { composite, stepper, place })
}

impl Iteration for ProximalGradient<'_> {
    fn advance(&mut self) -> Result<(), Trouble> {
        self.place = self.stepper.take(&self.composite, &self.place)?;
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
        let mut lesson = self.composite.lesson();
        self.composite.describe(&mut lesson, Expr::clone);
        super::gradient::note_weight_decay(&self.composite, &mut lesson);
        self.stepper.describe(&mut lesson, &free_name(self.composite.study.problem, "a"));
        lesson.remark(self.stepper.promise(&self.composite));
        lesson
    }
}
