use crate::atoms::{INV, QUAD_FORM, spectrum};
use crate::expr::{Atom, Curvature, EvalError, Facts, Interval, Param, Semantics, Shape, Structure, Value};

/// `matrix_frac`
pub static MATRIX_FRAC: Atom = Atom {
    name: "matrix_frac",
    summary: "trace(x'*inv(P)*x), convex in x and P together.",
    params: &[("x", Param::Any), ("P", Param::SquareLike)],
    semantics: Semantics::Computed { shape: |_| Shape::SCALAR, value },
    definition: "infimum(trace(T) over T[columns(x), columns(x)] symmetric where [P, x; x', T] >> 0)",
    range: Interval::NONNEGATIVE,
    curvature: Curvature::Convex,
    even: true,
    simplify: |args| {
        let is_quadratic = args[1].is_constant()
            && args[0].shape().is_column()
            && Facts::default().definiteness(&args[1]) == Structure::Pd;
        is_quadratic.then(|| QUAD_FORM.of([&args[0], &INV.of([&args[1]])]))
    },
    derivative: "2*pinv(P)*x",
    ..Atom::BLANK
};

fn value(args: &[Value]) -> Result<Value, EvalError> {
    let (x, (values, vectors)) = (args[0].dense()?, spectrum::eigen(&args[1])?);
    let along = vectors.transpose() * &*x;
    let term = |(row, value): (usize, &f64)| match along.row(row).norm_squared() {
        _ if *value < 0.0 => f64::INFINITY,
        square if *value == 0.0 && square <= 1e-24 * x.norm_squared() => 0.0,
        square => square / value,
    };
    Ok(Value::Scalar(values.iter().enumerate().map(term).sum()))
}
