//! Projected gradient descent: `x <- project(x - a*grad f(x))`. The prox of a set's indicator is its projection.

use super::shared::composite::{Composite, require_smooth};
use super::{Method, proximal_gradient};

pub static METHOD: Method = Method {
    name: "projected-gradient",
    summary: "a gradient step, then the projection onto the constraints",
    step: Some("the step"),
    takes_start: true,
    begin: |study| {
        study.terms.iter().filter(|term| !term.is_set).try_for_each(require_smooth)?;
        proximal_gradient::begin(Composite::new(study, |term| term.is_set)?)
    },
};
