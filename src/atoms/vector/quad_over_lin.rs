use crate::expr::{Atom, Lambda, Over, Param, Semantics, build};

/// `quad_over_lin`
pub static QUAD_OVER_LIN: Atom = Atom {
    name: "quad_over_lin",
    summary: "sum_squares(x)/s on s >= 0, and 0 where both are 0.",
    params: &[("x", Param::Any), ("s", Param::Scalar)],
    semantics: Semantics::Built(|args| {
        Ok(build::apply(
            Lambda::on(&args[0], Over::Whole, |z| build::total(&z.pow(2))),
            args[0].clone(),
            Some(args[1].clone()),
        ))
    }),
    definition: "sum_squares(x)/s",
    ..Atom::BLANK
};
