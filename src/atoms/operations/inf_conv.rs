use crate::atoms::parts::{bound_variable, only_variable};
use crate::expr::{Atom, Expr, Extremum, Goal, Param, Semantics, build};

/// `inf_conv`
pub static INF_CONV: Atom = Atom {
    name: "inf_conv",
    summary: "The infimal convolution of two functions of one variable x: the least f(u) + g(x - u).",
    params: &[("f", Param::Scalar), ("g", Param::Scalar)],
    semantics: Semantics::Built(|args| convolve(&args[0], &|_| args[1].clone())),
    ..Atom::BLANK
};

/// The infimum of `first` at `u` and `second(x)` at `x - u`, where `x` is the one variable of both.
///
/// # Errors
/// Unless there is exactly one variable.
pub fn convolve(first: &Expr, second: &dyn Fn(&Expr) -> Expr) -> Result<Expr, String> {
    let variable = only_variable(first)?;
    let second = second(&variable);
    let inner = bound_variable(&variable, &[first, &second]);
    only_variable(&(first + &second))?;
    let body = first.replace(&variable, &inner) + second.replace(&variable, &(&variable - &inner));
    Ok(build::extremum(Extremum { goal: Goal::Infimum, body, variables: vec![inner], constraints: Vec::new() }))
}
