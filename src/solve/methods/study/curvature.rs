//! The constants of smoothness and of strong convexity.

use super::{Smoothness, Study, Term, slope};
use crate::linalg::vector::{dot, norm2};
use crate::linalg::{Dense, factor};
use crate::prox::vector::LogSumExp;
use crate::prox::{Base, Curve, Form};
use crate::solve::Block;

/// The largest order at which eigenvalues come from the whole matrix.
const MOST_DENSE: usize = 200;

/// Bounds on the Hessian of a sum of terms.
#[derive(Clone, Copy, Debug)]
pub struct Curvature {
    /// The strong convexity constant, which is 0 where none is known.
    pub least: f64,
    /// The Lipschitz constant of the gradient, if one is known.
    pub most: Option<f64>,
}

/// The least and the most curvature of a block's function, before its weights. For a quadratic form, both are 1.
pub fn bends(block: &Block) -> (f64, f64) {
    let (least, most) = match &block.function.base {
        _ if block.function.form != Form::Plain => (0.0, f64::INFINITY),
        Base::Quadratic(_) => (1.0, 1.0),
        Base::Curve(Curve::Quadratic(curve)) => {
            let all = || curve.pieces.iter().map(|piece| 2.0 * piece.square);
            (all().fold(f64::INFINITY, f64::min), all().fold(0.0, f64::max))
        }
        Base::Curve(Curve::Logistic) => (0.0, 0.25),
        Base::Curve(Curve::Cosh) => (1.0, f64::INFINITY),
        Base::Vector(function) if function.is::<LogSumExp>() => (0.0, 0.5),
        _ => (0.0, f64::INFINITY),
    };
    (least, if Smoothness::of(block) == Smoothness::Everywhere { most } else { f64::INFINITY })
}

/// Adds the product with `direction` of the Hessian that a block has where its function has this `bend`.
pub fn add_bend(block: &Block, bend: f64, direction: &[f64], out: &mut [f64]) {
    let (function, mut z) = (&block.function, vec![0.0; block.offset.len()]);
    block.map.add_product(direction, &mut z);
    if let Base::Quadratic(_) = function.base {
        for group in 0..function.groups {
            let image = slope(&function.base, &function.places(group).map(|place| z[place]).collect::<Vec<_>>());
            function.places(group).zip(image).for_each(|(place, entry)| z[place] = entry);
        }
    }
    z.iter_mut().enumerate().for_each(|(row, z)| *z *= bend * function.weights.at(row % function.groups));
    block.map.add_transposed_product(&z, out);
}

/// The square matrix that has these products.
pub fn written_out(size: usize, product: &dyn Fn(&[f64]) -> Vec<f64>) -> Dense {
    let column = |index: usize| product(&(0..size).map(|row| f64::from(row == index)).collect::<Vec<_>>());
    Dense::from_vec(size, size, (0..size).flat_map(column).collect())
}

/// The eigenvalues in increasing order, if the matrix is small.
fn eigenvalues(size: usize, product: &dyn Fn(&[f64]) -> Vec<f64>) -> Option<Vec<f64>> {
    let matrix = (1..=MOST_DENSE).contains(&size).then(|| written_out(size, product))?;
    factor::eigen(&((&matrix + matrix.transpose()) / 2.0)).map(|(values, _)| values)
}

/// Of a positive semidefinite matrix. For a large one, it is the power method's estimate with a margin.
pub fn largest_eigenvalue(size: usize, product: &dyn Fn(&[f64]) -> Vec<f64>) -> f64 {
    if let Some(values) = eigenvalues(size, product) {
        return values[size - 1].max(0.0);
    }
    let mut random = fastrand::Rng::with_seed(0);
    let (mut direction, mut estimate): (Vec<f64>, f64) = ((0..size).map(|_| random.f64() - 0.5).collect(), 0.0);
    for _ in 0..300 {
        let length = norm2(&direction).max(f64::MIN_POSITIVE);
        let unit: Vec<f64> = direction.iter().map(|entry| entry / length).collect();
        direction = product(&unit);
        let before = std::mem::replace(&mut estimate, dot(&unit, &direction));
        if estimate - before <= 1e-12 * estimate {
            return estimate;
        }
    }
    1.01 * estimate
}

impl Study<'_> {
    pub fn curvature(&self, terms: &[&Term]) -> Curvature {
        let size = self.start.len();
        let hessian = |terms: &[&Term], bend: fn((f64, f64)) -> f64| {
            let blocks = terms.iter().flat_map(|term| &term.blocks).map(|&place| &self.program.blocks[place]);
            let bent: Vec<_> = blocks.map(|block| (block, bend(bends(block)))).filter(|one| one.1 > 0.0).collect();
            move |direction: &[f64]| {
                let (direction, mut image) = (self.columns(direction), vec![0.0; self.program.cost.len()]);
                bent.iter().for_each(|(block, bend)| add_bend(block, *bend, &direction, &mut image));
                self.spread(&image)
            }
        };
        let is_bounded = |term: &&Term| {
            term.inner.is_empty() && term.blocks.iter().all(|&place| bends(&self.program.blocks[place]).1.is_finite())
        };
        let most = terms.iter().all(is_bounded).then(|| largest_eigenvalue(size, &hessian(terms, |bends| bends.1)));
        let flat: Vec<&Term> = terms.iter().copied().filter(|term| term.inner.is_empty()).collect();
        let least = match eigenvalues(size, &hessian(&flat, |bends| bends.0)) {
            Some(values) => Some(values[0]).filter(|least| *least > 1e-13 * values[size - 1]).unwrap_or(0.0),
            None => {
                let is_curve = |&place: &usize| matches!(self.program.blocks[place].function.base, Base::Curve(_));
                let diagonal: Vec<&Term> =
                    flat.into_iter().filter(|term| term.is_direct && term.blocks.iter().all(is_curve)).collect();
                hessian(&diagonal, |bends| bends.0)(&vec![1.0; size]).into_iter().reduce(f64::min).unwrap_or(0.0)
            }
        };
        Curvature { least, most }
    }
}
