//! The engines that take any program: interior point and proximal.

use super::{Judge, Limits, Point, Program, Run};

/// Solves any program, from `start` if there is one.
pub fn run(_program: &Program, _start: Option<&Point>, _limits: &Limits, _judge: &mut dyn Judge) -> Run {
    todo!()
}
