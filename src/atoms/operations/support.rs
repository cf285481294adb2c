use crate::atoms::parts::{bound_variable, only_variable};
use crate::expr::{Atom, Extremum, Goal, Param, Semantics, build};

/// `support`
pub static SUPPORT: Atom = Atom {
    name: "support",
    summary: "The support function at x of a set, which is given by its indicator; of any function, its conjugate.",
    params: &[("set", Param::Scalar)],
    semantics: Semantics::Built(|args| {
        let variable = only_variable(&args[0])?;
        let inner = bound_variable(&variable, &[&args[0]]);
        let body = build::dot(&variable, &inner) - args[0].replace(&variable, &inner);
        Ok(build::extremum(Extremum { goal: Goal::Supremum, body, variables: vec![inner], constraints: Vec::new() }))
    }),
    ..Atom::BLANK
};
