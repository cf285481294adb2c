use crate::atoms::parts::whole;
use crate::expr::{Atom, Curvature, Interval, Monotone, Semantics};
use crate::prox::vector::NegGeoMean;

/// `geo_mean`
pub static GEO_MEAN: Atom = Atom {
    name: "geo_mean",
    summary: "The geometric mean of nonnegative entries.",
    semantics: Semantics::Numeric(|_, _| whole(NegGeoMean)),
    definition: "exp(mean(log(x)))",
    domain: Interval::NONNEGATIVE,
    range: Interval::NONNEGATIVE,
    curvature: Curvature::Concave,
    monotone: Monotone::Increasing,
    homogeneous: Some(1),
    symmetric: true,
    conjugate: "indicator(y <= 0, geo_mean(-y) >= 1/length(y))",
    derivative: "geo_mean(x) ./ (length(x)*x)",
    ..Atom::BLANK
};
