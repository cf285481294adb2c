//! Dual coordinate ascent: the dual is maximised exactly in one row's variable at a time. It is the solver's engine.

use super::study::bends;
use super::{Begun, Lesson, Method, Obstacle, Ready, Study};
use crate::prox::{Base, Form};
use crate::solve::structured;

pub static METHOD: Method = Method {
    name: "dual-coordinate",
    summary: "coordinate ascent on the dual, one row at a time",
    step: None,
    takes_start: false,
    begin,
};

fn begin<'a>(study: &'a Study<'a>) -> Begun<'a> {
    let engine = structured::dual_coordinate(&study.program, study.limits).ok_or_else(|| obstacle(study))?;
    let mut lesson = Lesson::new(
        "It reads the objective as the sum of a loss `f_i(z_i)` for each row, at `z = A*x + b`, and a strongly \
         convex `g(x)`. For one row `i` at a time:",
    );
    lesson
        .update("y_i", "argmin(conj(f_i)(u) - z_i*u + (u - y_i)^2/(2*s_i) over u)")
        .update("x", "argmin(g(x) + y'*A*x over x)")
        .remark(
            "The step `s_i` is the strong convexity constant of `g` over the squared length of the row. The gap falls \
             linearly for a smooth loss, and as `1/k` for one with kinks.",
        )
        .remark(
            "An iteration is a run of sweeps over the rows that still move, and may end with a Newton solve on them.",
        );
    Ok(Ready::Engine(engine, lesson))
}

fn obstacle(study: &Study<'_>) -> Obstacle {
    let block = |place: &usize| &study.program.blocks[*place];
    let is_separable =
        |place| matches!(block(place).function.base, Base::Curve(_)) && block(place).function.form == Form::Plain;
    let (direct, rows): (Vec<_>, Vec<_>) = study.terms.iter().partition(|term| term.is_direct);
    let flat = direct.iter().find(|term| term.blocks.iter().all(|place| bends(block(place)).0 == 0.0));
    Obstacle(match (study.terms.iter().find(|term| !term.blocks.iter().all(is_separable)), flat, rows.first()) {
        (Some(term), ..) => format!("{term} is not a sum of functions of single entries"),
        (_, Some(term), _) => format!("{term} is not strongly convex, so the dual's coordinates are tied together"),
        (.., Some(term)) => format!("beside {term} it needs a strongly convex term in the variables, such as a ridge"),
        _ => "no term has a matrix, so there are no rows to go through".into(),
    })
}
