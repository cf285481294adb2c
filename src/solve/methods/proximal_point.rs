//! The proximal point method: `x <- argmin_u h(u) + ||u - x||^2/(2*a)`, for the whole objective `h`.

use super::shared::resolvent::Formulas;
use super::shared::symbols::{argmin, free_name, stacked};
use super::{Begun, Iteration, Lesson, Method, Study, Trouble, stepwise};
use crate::calculus::Conjugate;
use crate::expr::build;
use crate::solve::Point;

pub static METHOD: Method = Method {
    name: "proximal-point",
    summary: "the prox of the whole objective, again and again",
    step: Some("the step"),
    takes_start: true,
    begin,
};

struct ProximalPoint<'a> {
    study: &'a Study<'a>,
    point: Point,
    step: f64,
}

fn begin<'a>(study: &'a Study<'a>) -> Begun<'a> {
    study.require_entries()?;
    stepwise(ProximalPoint { study, point: study.point(&study.start), step: study.settings.step.unwrap_or(0.5) })
}

impl Iteration for ProximalPoint<'_> {
    fn advance(&mut self) -> Result<(), Trouble> {
        // Any step is safe, and longer ones are faster.
        self.step = self.study.settings.step.unwrap_or(2.0 * self.step);
        if self.step > 1e30 && self.study.settings.step.is_none() {
            return Err(Trouble::Stalled);
        }
        let mut program = self.study.program.clone();
        program.blocks.push(self.study.tether(&self.iterate(), self.step));
        self.point = self.study.minimise(&program)?;
        self.point.y.pop();
        Ok(())
    }

    fn iterate(&self) -> Vec<f64> {
        self.study.entries(&self.point.x)
    }

    fn point(&self) -> Point {
        self.point.clone()
    }

    fn step(&self) -> Option<f64> {
        Some(self.step)
    }

    fn passes(&self) -> usize {
        1000
    }

    fn lesson(&self) -> Lesson {
        let (problem, a) = (self.study.problem, free_name(self.study.problem, "a"));
        let whole =
            problem.cost() + build::indicator(problem.constraints.iter().map(|one| one.constraint.clone()).collect());
        let mut lesson = Lesson::new(format!("It minimises `h = {whole}`."));
        if let Some(formulas) = Formulas::derive(problem, std::slice::from_ref(&whole)).filter(Formulas::is_closed_form)
        {
            formulas.maps.iter().for_each(|(variable, map)| _ = lesson.update(variable, map));
        } else {
            let Conjugate { finite, domain } = Conjugate::of(&whole);
            let pulls = problem.variables.iter().map(|x| format!(" + sum_squares({x} - {x}_old)/(2*{a})"));
            let objective = format!("{finite}{}", pulls.collect::<String>());
            lesson.update(stacked(&problem.variables), argmin(problem, &objective, &domain));
        }
        match self.study.settings.step {
            Some(step) => lesson.constant(&a, step, "the step, as given"),
            None => lesson.remark(format!("The step `{a}` is 1 at first, and doubles at each iteration.")),
        };
        lesson.remark(format!(
            "Any step will do. An iteration that moves by `d` lowers `h` by at least `d^2/(2*{a})`, and after `k` \
             of them `h` is within `R^2/(2*{a}*k)` of its least value, where `R` is the distance from the start to \
             a solution."
        ));
        lesson
    }
}
