//! The stochastic average gradient: each step refreshes one row's gradient, and moves along the sum of all it keeps.

use super::shared::composite::{Composite, needs_prox, require_smooth};
use super::shared::moved;
use super::shared::samples::Samples;
use super::shared::symbols::free_name;
use super::{Begun, Iteration, Lesson, Method, Obstacle, Study, Trouble, stepwise};
use crate::solve::Point;

pub static METHOD: Method = Method {
    name: "sag",
    summary: "stochastic average gradient, which remembers each row's last gradient",
    step: Some("the step"),
    takes_start: true,
    begin,
};

struct Sag<'a> {
    composite: Composite<'a>,
    samples: Samples<'a>,
    x: Vec<f64>,
    step: f64,
    /// Each row's last slope, and the sum of the gradients that they make.
    slopes: Vec<Vec<f64>>,
    sum: Vec<f64>,
}

fn begin<'a>(study: &'a Study<'a>) -> Begun<'a> {
    let loss = Samples::find(study)?;
    require_smooth(loss)?;
    let composite = Composite::new(study, needs_prox)?;
    let (samples, x) = (Samples::new(&composite, loss), composite.start()?);
    let step = study.settings.step.or_else(|| Some(1.0 / (2.0 * samples.lipschitz(study)?))).ok_or_else(|| {
        Obstacle(format!("no Lipschitz constant is known for `{}`, so it needs a `--step`", composite.sum_f()))
    })?;
    stepwise(Sag { slopes: study.point(&x).y, sum: vec![0.0; study.program.cost.len()], composite, samples, x, step })
}

impl Iteration for Sag<'_> {
    fn advance(&mut self) -> Result<(), Trouble> {
        let study = self.composite.study;
        for _ in 0..self.samples.count() {
            let (sample, columns) = (self.samples.draw(), study.columns(&self.x));
            self.samples.refresh(sample, &columns, &mut self.slopes[self.samples.place], 1.0, &mut self.sum);
            let rest = study.gradient(&self.samples.rest, &self.x, 0.0, &mut self.slopes);
            let estimate = moved(&rest, 1.0, &study.spread(&self.sum));
            self.x = self.composite.g.prox(&moved(&self.x, -self.step, &estimate), self.step)?;
        }
        Ok(())
    }

    fn iterate(&self) -> Vec<f64> {
        self.x.clone()
    }

    fn point(&self) -> Point {
        self.composite.balanced(self.composite.tangent(&self.x).point)
    }

    fn step(&self) -> Option<f64> {
        Some(self.step)
    }

    fn lipschitz(&self) -> Option<f64> {
        self.samples.lipschitz(self.composite.study)
    }

    fn passes(&self) -> usize {
        self.samples.passes(&self.composite)
    }

    fn lesson(&self) -> Lesson {
        let (mut lesson, problem) = (self.samples.lesson(&self.composite), self.composite.study.problem);
        let [a, kept, mu] = ["a", "d", "mu"].map(|name| free_name(problem, name));
        let count = self.samples.count();
        lesson.update(format!("{kept}[i]"), "gradient(f_i)");
        self.samples.describe(&self.composite, &mut lesson, &format!("sum({kept}[j] for j in 1:{count})"));
        if let Some(lipschitz) = self.lipschitz() {
            lesson.constant("L_row", lipschitz, "the largest Lipschitz constant of one row's estimate of the gradient");
        }
        lesson.constant(&a, self.step, "the step").remark(format!(
            "The default step is `1/(2*L_row)`, which serves in practice. The proof needs `{a} = 1/(16*L_row)` and no \
             prox: then the expected error falls as `1/k`. If `{mu} > 0` it falls \
             linearly, by a factor of `1 - min({mu}/(16*L_row), 1/(8*{count}))` at each step."
        ));
        lesson
    }
}
