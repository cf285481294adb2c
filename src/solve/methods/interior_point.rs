//! A primal-dual interior-point method: Newton steps along the central path. It is the solver's engine, Clarabel.

use super::{Begun, Lesson, Method, Obstacle, Ready, Study};
use crate::solve::{Program, general};

pub static METHOD: Method = Method {
    name: "interior-point",
    summary: "Newton steps on the optimality conditions, along the central path",
    step: None,
    takes_start: false,
    begin,
};

fn begin<'a>(study: &'a Study<'a>) -> Begun<'a> {
    for term in &study.terms {
        let blocks = term.blocks.iter().map(|&place| study.program.blocks[place].clone()).collect();
        if !general::has_cones(&Program { cost: study.program.cost.clone(), constant: 0.0, blocks }) {
            return Err(Obstacle(format!("{term} has no form in linear, second-order, exponential or power cones")));
        }
    }
    let mut lesson = Lesson::new(
        "It writes the problem as a quadratic objective with `A*x + s == b` for an `s` in a cone, whose multiplier is \
         `z`. An iteration is a Newton step towards the point of the central path at which `s'*z` is smaller by a \
         factor `sigma`:",
    );
    lesson.update("[x; s; z]", "[x; s; z] + alpha*[d_x; d_s; d_z]").remark(
        "The step `alpha` keeps `s` and `z` inside their cones. With `m` inequalities, an error of `epsilon` takes \
         on the order of `sqrt(m)*log(1/epsilon)` iterations, and in practice a few dozen. The last few iterations \
         here polish the answer.",
    );
    Ok(Ready::Engine(Box::new(|judge| general::interior_point(&study.program, study.limits, judge)), lesson))
}
