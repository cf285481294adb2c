//! The method of multipliers: a quadratic penalty that the multipliers shift, so that `rho` need not grow.

use super::shared::constraints::{Sequence, describe, dualised, penalise, violation};
use super::shared::moved;
use super::shared::symbols::free_name;
use super::{Lesson, Method, Study, Trouble, stepwise};
use crate::solve::Point;

pub static METHOD: Method = Method {
    name: "augmented-lagrangian",
    summary: "the method of multipliers",
    step: Some("the weight rho, which then stays fixed"),
    takes_start: false,
    begin: |study| {
        let (places, point) = (dualised(study)?, study.point(&[]));
        let growth = if study.settings.step.is_some() { 1.0 } else { 2.0 };
        stepwise(Sequence { study, places, round, growth, lesson, point, weight: None })
    },
};

fn round(study: &Study<'_>, places: &[usize], last: &Point, rho: f64) -> Result<Point, Trouble> {
    let mut program = study.program.clone();
    for &place in places {
        let block = &mut program.blocks[place];
        block.offset = moved(&block.offset, 1.0 / rho, &last.y[place]);
        penalise(block, rho);
    }
    // The slope of the shifted penalty is the next multiplier.
    study.minimise(&program)
}

fn lesson(study: &Study<'_>) -> Lesson {
    let (rho, constraints) = (free_name(study.problem, "rho"), &study.problem.constraints);
    let mut lesson = Lesson::new("Each constraint has a multiplier, which starts at zero.");
    let multiplier = |index: usize| free_name(study.problem, &format!("y{}", index + 1));
    let shifted = |index: usize| {
        let constraint = &constraints[index].constraint;
        violation(constraint, &format!("{} + {}/{rho}", constraint.excess(), multiplier(index)))
    };
    let penalties = (0..constraints.len()).map(|index| format!(" + {rho}/2*sum_squares({})", shifted(index)));
    describe(study, &mut lesson, penalties, Vec::new());
    for index in 0..constraints.len() {
        let step = shifted(index);
        lesson.update(
            multiplier(index),
            if step.ends_with(')') { format!("{rho}*{step}") } else { format!("{rho}*({step})") },
        );
    }
    match study.settings.step {
        Some(weight) => lesson.constant(&rho, weight, "the weight, as given"),
        None => lesson.remark(format!("`{rho}` is 1 at first, and doubles at each iteration.")),
    };
    lesson.remark(format!(
        "This is the proximal point method on the dual, with step `{rho}`. So it converges for any `{rho} > 0`, and \
         after `k` iterations the dual is within `R^2/(2*{rho}*k)` of its optimum, where `R` is the length of the \
         optimal multipliers."
    ));
    lesson
}
