//! The barrier method: each inequality `z <= 0` becomes the term `-log(-z)/t`, and `t` grows without limit.

use super::shared::constraints::{Sequence, is_equality, places, replace};
use super::shared::scaled;
use super::shared::symbols::{argmin, free_name, stacked};
use super::{Begun, Lesson, Method, Obstacle, Study, Trouble, stepwise};
use crate::calculus::Conjugate;
use crate::duality::Origin;
use crate::expr::{Constraint, Relation};
use crate::linalg::Weights;
use crate::prox::Curve;
use crate::solve::Point;

pub static METHOD: Method = Method {
    name: "barrier",
    summary: "a fading logarithmic barrier in the place of the inequalities",
    step: Some("the first t"),
    takes_start: false,
    begin,
};

fn begin<'a>(study: &'a Study<'a>) -> Begun<'a> {
    let mut places = places(study, |origin| origin != Origin::Function);
    places.retain(|&place| !is_equality(&study.program.blocks[place]));
    if places.is_empty() {
        return Err(Obstacle("there is no inequality to put a barrier on".into()));
    }
    stepwise(Sequence { study, places, round, growth: 10.0, lesson, point: study.point(&[]), weight: None })
}

fn round(study: &Study<'_>, places: &[usize], _: &Point, t: f64) -> Result<Point, Trouble> {
    let mut program = study.program.clone();
    for &place in places {
        let block = &mut program.blocks[place];
        block.offset = scaled(&block.offset, -1.0);
        block.map.parts.iter_mut().for_each(|part| part.scale = part.scale.times(&Weights::Same(-1.0)));
        replace(block, Curve::NegLog, 1.0 / t);
    }
    // The barrier's slope, `1/(t*slack)`, is a feasible multiplier.
    let mut point = study.minimise(&program)?;
    places.iter().for_each(|&place| point.y[place] = scaled(&point.y[place], -1.0));
    Ok(point)
}

fn lesson(study: &Study<'_>) -> Lesson {
    let (problem, t) = (study.problem, free_name(study.problem, "t"));
    let Conjugate { finite, domain } = Conjugate::of(&problem.cost());
    let all = domain.into_iter().chain(problem.constraints.iter().map(|one| one.constraint.clone()));
    let (equalities, inequalities): (Vec<_>, Vec<_>) = all.partition(|one| one.relation == Relation::Equal);
    let barrier = |one: &Constraint| match -one.excess() {
        slack if one.is_semidefinite() => format!(" - log_det({slack})/{t}"),
        slack if slack.is_scalar() => format!(" - log({slack})/{t}"),
        slack => format!(" - sum(log({slack}))/{t}"),
    };
    let objective = format!("{finite}{}", inequalities.iter().map(barrier).collect::<String>());
    let mut lesson = Lesson::new("Each iteration finds a point of the central path.");
    lesson.update(stacked(&problem.variables), argmin(problem, &objective, &equalities));
    lesson.update(&t, format!("10*{t}")).constant(&t, study.settings.step.unwrap_or(1.0), "at first");
    lesson.remark(format!(
        "The iterates are strictly feasible, and with `m` inequalities the gap is `m/{t}`. So each iteration gains \
         a digit."
    ));
    lesson
}
