use crate::expr::{Atom, Curvature, Interval, Monotone, Semantics, Shape, Value};

/// `harmonic_mean`
pub static HARMONIC_MEAN: Atom = Atom {
    name: "harmonic_mean",
    summary: "The harmonic mean of nonnegative entries.",
    semantics: Semantics::Computed {
        shape: |_| Shape::SCALAR,
        value: |args| {
            let (count, sum, least) = args[0]
                .fold((0.0, 0.0, 0.0), |(count, sum, least), x| (count + 1.0, sum + 1.0 / x.abs(), x.min(least)))?;
            Ok(Value::Scalar(if least < 0.0 { f64::NEG_INFINITY } else { count / sum }))
        },
    },
    definition: "supremum(h over h where mean(perspective(h^2, x)) <= h)",
    domain: Interval::NONNEGATIVE,
    range: Interval::NONNEGATIVE,
    curvature: Curvature::Concave,
    monotone: Monotone::Increasing,
    homogeneous: Some(1),
    symmetric: true,
    conjugate: "indicator(y <= 0, sum(sqrt(-y)) >= sqrt(length(y)))",
    derivative: "(harmonic_mean(x) ./ x).^2/length(x)",
    ..Atom::BLANK
};
