use crate::expr::{Atom, Linear, Node, Param, Semantics, build};
use crate::prox::{Base, Curve};

/// `quad_form`
pub static QUAD_FORM: Atom = Atom {
    name: "quad_form",
    summary: "The quadratic form x'*P*x.",
    params: &[("x", Param::Vector), ("P", Param::SquareLike)],
    semantics: Semantics::Numeric(|others, _| {
        others[0].matrix().map_or(Base::Curve(Curve::square(f64::NAN)), Base::Quadratic)
    }),
    definition: "x'*P*x",
    even: true,
    homogeneous: Some(2),
    conjugate: "quad_form(y, inv(P))/4",
    prox: "inv(eye(length(x)) + 2*t*P)*x",
    simplify: |args| {
        let (x, (content, matrix)) = (&args[0], args[1].split_content());
        let (weight, matrix) = matrix.split_scalar();
        let (unit, plain) = x.split_scalar();
        let form = match matrix.node() {
            _ if x.is_scalar() => x.pow(2),
            _ if x.is_constant() && !matrix.is_constant() => build::dot(x, &build::matmul([matrix.clone(), x.clone()])),
            Node::Identity => build::total(&x.pow(2)),
            Node::Linear(Linear::DiagonalMatrix, entries) => build::dot(entries, &x.pow(2)),
            // A Gram matrix gives a squared norm, and so a kernel matrix the norm of its features' weights.
            Node::MatMul(chain)
                if chain.len() == 2 && build::transpose(&chain[0]) == chain[1] && !chain[0].is_features() =>
            {
                build::total(&build::matmul([chain[1].clone(), x.clone()]).pow(2))
            }
            _ if matrix != args[1] || !unit.is_one() => unit.pow(2) * QUAD_FORM.of([&plain, &matrix]),
            _ => return None,
        };
        Some(weight.scaled(content) * form)
    },
    derivative: "(P + P')*x",
    ..Atom::BLANK
};
