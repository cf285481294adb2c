//! Gradient descent: `x <- x - a*grad f(x)`. It is the proximal gradient method with nothing to take a prox of.

use super::shared::composite::{Composite, require_smooth};
use super::shared::symbols::{scalar, square};
use super::{Lesson, Method, proximal_gradient};
use crate::expr::Expr;

pub static METHOD: Method = Method {
    name: "gradient",
    summary: "gradient descent, which is weight decay when there is an l2 term",
    step: Some("the step"),
    takes_start: true,
    begin: |study| {
        study.terms.iter().try_for_each(require_smooth)?;
        proximal_gradient::begin(Composite::new(study, |_| false)?)
    },
};

/// Points out that a term `c*||x||^2` beside others shrinks `x` by the same factor at each step.
pub fn note_weight_decay(composite: &Composite<'_>, lesson: &mut Lesson) {
    let problem = composite.study.problem;
    for term in composite.f.iter().filter(|_| composite.f.len() > 1) {
        let (weight, rest) = term.formula.split_constant();
        if let Some(variable) = problem.variables.iter().find(|variable| rest == square(variable)) {
            let factor = Expr::from(1) - scalar(problem, "a") * weight * 2;
            lesson.remark(format!("The term {term} acts as weight decay: it multiplies `{variable}` by `{factor}`."));
        }
    }
}
