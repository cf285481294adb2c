//! What kind of functions a program is made of, which is all that some theorems ask.

use crate::prox::vector::{
    DotSort, MajorizationGap, Max, NegGeoMean, NormInf, SortedL1, SortedL1Dual, SumLargest, TotalVariation,
};
use crate::prox::{Base, Curve, Form, Function};
use crate::solve::Program;

#[derive(Clone, Copy, Debug)]
pub struct Class {
    /// Every function is piecewise linear or piecewise quadratic.
    pub is_quadratic: bool,
    /// Every constraint and every domain is a polyhedron.
    pub is_polyhedral: bool,
    /// There is no constraint, and every function is finite everywhere.
    pub is_finite: bool,
}

fn is_piecewise_linear(base: &Base) -> bool {
    match base {
        Base::Curve(Curve::Quadratic(curve)) => curve.pieces.iter().all(|piece| piece.square == 0.0),
        Base::Vector(f) => [
            f.is::<Max>(),
            f.is::<NormInf>(),
            f.is::<SumLargest>(),
            f.is::<DotSort>(),
            f.is::<MajorizationGap>(),
            f.is::<SortedL1>(),
            f.is::<SortedL1Dual>(),
            f.is::<TotalVariation>(),
        ]
        .contains(&true),
        _ => false,
    }
}

fn is_piecewise_quadratic(base: &Base) -> bool {
    matches!(base, Base::Curve(Curve::Quadratic(_)) | Base::Quadratic(_))
}

pub(super) fn is_finite_everywhere(base: &Base) -> bool {
    match base {
        Base::Curve(curve) => curve.domain() == (f64::NEG_INFINITY, f64::INFINITY),
        Base::Vector(f) => f.as_spectral().map_or(!f.is::<NegGeoMean>(), |matrix| is_finite_everywhere(matrix.inner)),
        Base::Quadratic(_) => true,
    }
}

impl Class {
    pub fn of(program: &Program) -> Self {
        let all = |test: fn(&Function) -> bool| {
            program.blocks.iter().all(|block| is_piecewise_linear(&block.function.base) || test(&block.function))
        };
        let is_finite = |f: &Function| f.form == Form::Plain && is_finite_everywhere(&f.base);
        Class {
            is_finite: program.blocks.iter().all(|block| is_finite(&block.function)),
            is_quadratic: all(|f| is_piecewise_quadratic(&f.base) && !f.form.is_perspective()),
            is_polyhedral: all(|f| {
                f.form == Form::Plain && (is_piecewise_quadratic(&f.base) || is_finite_everywhere(&f.base))
            }),
        }
    }
}
