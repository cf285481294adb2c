//! Closed convex functions of a whole vector or matrix, one in each file.

mod dot_sort;
mod eigen;
mod log_sum_exp;
mod majorization_gap;
mod max;
mod neg_geo_mean;
mod norm2;
mod norm_inf;
mod norm_p;
mod pools;
mod singular;
mod sorted_l1;
mod sorted_l1_dual;
mod spectral;
mod sum_largest;
mod total_variation;

pub use dot_sort::DotSort;
pub use eigen::Eigen;
pub use log_sum_exp::LogSumExp;
pub use majorization_gap::MajorizationGap;
pub use max::Max;
pub use neg_geo_mean::NegGeoMean;
pub use norm_inf::NormInf;
pub use norm_p::NormP;
pub use norm2::Norm2;
pub use singular::Singular;
pub use sorted_l1::SortedL1;
pub use sorted_l1_dual::SortedL1Dual;
pub use spectral::Spectral;
pub use sum_largest::SumLargest;
pub use total_variation::TotalVariation;

use super::cones::{Affine, Cones};
use super::{Base, Stiffness};
use crate::linalg::{Dense, vector};
use std::any::Any;
use std::fmt::Debug;

/// A closed convex function of a vector. Its value and prox are enough; the rest makes engines faster.
pub trait VectorFunction: Any + Debug + Send + Sync {
    /// The value, which is `inf` outside the domain.
    fn value(&self, z: &[f64]) -> f64;

    /// Replaces `z` by `argmin_u step*f(u) + ||u - z||^2/2`. A step of 0 projects onto the domain.
    fn prox(&self, z: &mut [f64], step: f64);

    /// The derivative of `z - prox(z)`, given the prox `point`. By default, from differences.
    fn stiffness(&self, z: &[f64], point: &[f64], step: f64) -> Stiffness {
        let nudge = 1e-8 * vector::norm_inf(z).max(vector::norm_inf(point)).max(1e-100);
        let mut matrix = Dense::identity(z.len(), z.len());
        for j in 0..z.len() {
            let mut moved = z.to_vec();
            moved[j] += nudge;
            self.prox(&mut moved, step);
            (0..z.len()).for_each(|i| matrix[(i, j)] -= (moved[i] - point[i]) / nudge);
        }
        let mut stiffness = Stiffness::of_diagonal(vec![0.0; z.len()]);
        if let Some((values, vectors)) = crate::linalg::factor::eigen(&((&matrix + matrix.transpose()) / 2.0)) {
            for (value, vector) in values.iter().zip(vectors.column_iter()) {
                stiffness.add_outer(value.clamp(0.0, 1.0), vector.as_slice());
            }
        }
        stiffness
    }

    /// The gradient, where there is one and it has a formula.
    fn gradient(&self, _z: &[f64]) -> Option<Vec<f64>> {
        None
    }

    /// Whether `f(t*z) = t*f(z)` for every `t > 0`.
    fn is_homogeneous(&self) -> bool {
        false
    }

    /// [`Base::recession`], for a function that is not homogeneous.
    fn recession(&self) -> Option<Base> {
        None
    }

    /// As [`Base::falls_along`].
    fn falls_along(&self, _z: &[f64], _d: &[f64], _noise: f64) -> bool {
        false
    }

    /// As [`Base::in_cones`].
    fn in_cones(&self, _cones: &mut Cones, _z: &[Affine], _s: &Affine, _unit: f64) -> Option<Affine> {
        None
    }

    /// The function as one of eigenvalues or singular values.
    fn as_spectral(&self) -> Option<Spectral<'_>> {
        None
    }
}

impl dyn VectorFunction {
    /// Whether this is the function `F`.
    pub fn is<F: VectorFunction>(&self) -> bool {
        (self as &dyn Any).is::<F>()
    }
}
