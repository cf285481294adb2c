//! Stochastic gradient descent: each step sees one row of the loss. A pass takes the rows in a random order.

use super::shared::composite::{Composite, needs_prox};
use super::shared::moved;
use super::shared::samples::{Average, Diminishing, Samples};
use super::{Begun, Iteration, Lesson, Method, Study, Trouble, stepwise};
use crate::solve::Point;

pub static METHOD: Method = Method {
    name: "stochastic-gradient",
    summary: "a step along the gradient of one random row",
    step: Some("a constant step"),
    takes_start: true,
    begin,
};

struct StochasticGradient<'a> {
    composite: Composite<'a>,
    samples: Samples<'a>,
    x: Vec<f64>,
    steps: Diminishing,
    average: Average,
}

fn begin<'a>(study: &'a Study<'a>) -> Begun<'a> {
    let loss = Samples::find(study)?;
    let composite = Composite::new(study, |term| needs_prox(term) && (term.is_set || term.is_direct))?;
    let (samples, x) = (Samples::new(&composite, loss), composite.start()?);
    let (steps, average) = (Diminishing::new(&composite, &x), Average::new(study, &x));
    stepwise(StochasticGradient { composite, samples, x, steps, average })
}

impl Iteration for StochasticGradient<'_> {
    fn advance(&mut self) -> Result<(), Trouble> {
        let (study, count) = (self.composite.study, self.samples.count() as f64);
        let (mut slopes, mut mean) = (study.point(&self.x).y, vec![0.0; self.x.len()]);
        for sample in self.samples.shuffled() {
            let (rest, x) = (study.gradient(&self.samples.rest, &self.x, 1.0 / count, &mut slopes), &self.x);
            let mut own = vec![0.0; study.program.cost.len()];
            self.samples.refresh(sample, &study.columns(x), &mut slopes[self.samples.place], count, &mut own);
            let estimate = moved(&rest, 1.0, &study.spread(&own));
            let step = self.steps.next(x, &estimate);
            self.x = self.composite.g.prox(&moved(x, -step, &estimate), step)?;
            mean = moved(&mean, 1.0 / count, &self.x);
        }
        self.average.add(&mean, &slopes);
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
        self.samples.lipschitz(self.composite.study)
    }

    fn passes(&self) -> usize {
        self.samples.passes(&self.composite)
    }

    fn lesson(&self) -> Lesson {
        let mut lesson = self.samples.lesson(&self.composite);
        self.samples.describe(&self.composite, &mut lesson, &format!("{}*gradient(f_i)", self.samples.count()));
        self.steps.describe(&mut lesson, self.composite.study.problem);
        lesson
    }
}
