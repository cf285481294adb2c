//! The engines that exploit a program's structure.

use super::{Judge, Limits, Point, Program, Run};

/// Solves `program`, from `start` if there is one. `None` if no engine here suits its structure.
pub fn run(_program: &Program, _start: Option<&Point>, _limits: &Limits, _judge: &mut dyn Judge) -> Option<Run> {
    None
}
