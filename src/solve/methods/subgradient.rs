//! The projected subgradient method: `x <- project(x - a*s)` for a subgradient `s`.

use super::shared::composite::Composite;
use super::shared::moved;
use super::shared::samples::{Average, Diminishing};
use super::{Begun, Iteration, Lesson, Method, Study, Trouble, stepwise};
use crate::expr::Expr;
use crate::solve::Point;

pub static METHOD: Method = Method {
    name: "subgradient",
    summary: "a step along a subgradient, then the projection onto the constraints",
    step: Some("a constant step"),
    takes_start: true,
    begin,
};

struct Subgradient<'a> {
    composite: Composite<'a>,
    x: Vec<f64>,
    steps: Diminishing,
    average: Average,
}

fn begin<'a>(study: &'a Study<'a>) -> Begun<'a> {
    let composite = Composite::new(study, |term| term.is_set)?;
    let x = composite.start()?;
    stepwise(Subgradient { steps: Diminishing::new(&composite, &x), average: Average::new(study, &x), composite, x })
}

impl Iteration for Subgradient<'_> {
    fn advance(&mut self) -> Result<(), Trouble> {
        let tangent = self.composite.tangent(&self.x);
        if !tangent.is_finite() {
            return Err(Trouble::LeftDomain);
        }
        let step = self.steps.next(&self.x, &tangent.gradient);
        self.x = self.composite.g.prox(&moved(&self.x, -step, &tangent.gradient), step)?;
        self.average.add(&self.x, &tangent.point.y);
        Ok(())
    }

    fn iterate(&self) -> Vec<f64> {
        self.x.clone()
    }

    fn point(&self) -> Point {
        self.average.point(&self.composite, &self.x)
    }

    fn step(&self) -> Option<f64> {
        Some(self.steps.last)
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
        self.steps.describe(&mut lesson, self.composite.study.problem);
        lesson
    }
}
