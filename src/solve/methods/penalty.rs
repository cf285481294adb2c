//! The quadratic penalty method: a violation costs `rho/2` times its square, and `rho` grows without limit.

use super::shared::constraints::{Sequence, describe, dualised, penalise, violation};
use super::shared::symbols::free_name;
use super::{Lesson, Method, Study, Trouble, stepwise};
use crate::solve::Point;

pub static METHOD: Method = Method {
    name: "penalty",
    summary: "a growing quadratic penalty in the place of the constraints",
    step: Some("the first weight rho"),
    takes_start: false,
    begin: |study| {
        let (places, point) = (dualised(study)?, study.point(&[]));
        stepwise(Sequence { study, places, round, growth: 10.0, lesson, point, weight: None })
    },
};

fn round(study: &Study<'_>, places: &[usize], _: &Point, rho: f64) -> Result<Point, Trouble> {
    let mut program = study.program.clone();
    places.iter().for_each(|&place| penalise(&mut program.blocks[place], rho));
    // The penalty's slope, `rho` times the violation, is the estimate of the multiplier.
    study.minimise(&program)
}

fn lesson(study: &Study<'_>) -> Lesson {
    let (rho, constraints) = (free_name(study.problem, "rho"), study.problem.constraints.iter());
    let mut lesson = Lesson::new("Each iteration solves a problem with a penalty in the place of each constraint.");
    let violations = constraints.map(|one| violation(&one.constraint, &one.constraint.excess().to_string()));
    describe(study, &mut lesson, violations.map(|one| format!(" + {rho}/2*sum_squares({one})")), Vec::new());
    lesson.update(&rho, format!("10*{rho}")).constant(&rho, study.settings.step.unwrap_or(1.0), "at first");
    lesson.remark(format!(
        "The iterates come from outside the feasible set. The violations fall as `1/{rho}`, and `{rho}` times a \
         violation tends to its multiplier. The problems grow ill-conditioned on the way."
    ));
    lesson
}
