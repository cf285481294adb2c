use crate::expr::{Atom, Expr, Param, Semantics, affine, build, entrywise};

/// `perspective`
pub static PERSPECTIVE: Atom = Atom {
    name: "perspective",
    summary: "s*f(x/s) on s >= 0, closed at s = 0, where x is every variable in f.",
    params: &[("f", Param::Any), ("s", Param::Any)],
    semantics: Semantics::Built(|args| perspective(&args[0], &args[1])),
    ..Atom::BLANK
};

fn perspective(function: &Expr, scale: &Expr) -> Result<Expr, String> {
    let homogenised = |affine: &Expr| affine::linear_part(affine) + affine::constant_part(affine) * scale;
    if function.shape().joined(scale.shape()).is_none() {
        return Err(format!("the function is {} and its scale is {}", function.shape(), scale.shape()));
    }
    let term = |term: &Expr| {
        if term.is_affine() {
            return Ok(homogenised(term));
        }
        let (weight, core) = term.split_constant();
        let (weight, core) =
            if scale.is_scalar() || !weight.leads_with_minus() { (weight, core) } else { (-weight, -core) };
        let (lambda, arg) = entrywise::as_function(&core)
            .filter(|(_, arg)| arg.is_affine())
            .or_else(|| entrywise::as_whole_function(&core).filter(|_| scale.is_scalar()))
            .ok_or_else(|| format!("`{term}` is not a function of one affine expression"))?;
        Ok(weight * build::apply(lambda, homogenised(&arg), Some(scale.clone())))
    };
    function.terms().iter().map(term).collect::<Result<Vec<_>, String>>().map(build::add)
}
