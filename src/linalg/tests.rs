//! Each fast routine against its definition.

use super::factor::{Cholesky, eigen, svd};
use super::*;

fn random(rows: usize, cols: usize, density: f64) -> Dense {
    let mut rng = fastrand::Rng::with_seed((rows * 1000 + cols) as u64);
    Dense::from_fn(rows, cols, |_, _| if rng.f64() < density { 2.0 * rng.f64() - 1.0 } else { 0.0 })
}

fn stored_every_way(dense: &Dense) -> [Matrix; 3] {
    let by_column = Sparse::from_dense(dense);
    let by_row = Sparse::from_dense(&dense.transpose()).transpose();
    [dense.clone().into(), by_column.into(), by_row.into()]
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64]) {
    assert_eq!(found.len(), expected.len());
    for (found, expected) in found.iter().zip(expected) {
        assert!((found - expected).abs() <= 1e-11 * (1.0 + expected.abs()), "{found} is not {expected}");
    }
}

#[test]
fn products_match_nalgebra() {
    for (rows, cols) in [(0, 3), (3, 0), (1, 1), (37, 19), (1500, 700)] {
        let (dense, x, y) = (random(rows, cols, 0.9), random(cols, 1, 0.9), random(rows, 1, 1.0));
        for matrix in stored_every_way(&dense) {
            let (mut image, mut coimage) = (y.clone(), x.clone());
            matrix.add_product(x.as_slice(), image.as_mut_slice());
            matrix.add_transposed_product(y.as_slice(), coimage.as_mut_slice());
            assert_close(image.as_slice(), (&y + &dense * &x).as_slice());
            assert_close(coimage.as_slice(), (&x + dense.tr_mul(&y)).as_slice());
        }
        let right = random(cols, 21, 1.0);
        assert_close(product(view(&dense), view(&right)).as_slice(), (&dense * right).as_slice());
    }
}

#[test]
fn a_gram_matrix_grows_from_its_corner() {
    for density in [0.1, 0.6] {
        let (dense, weights) = (random(600, 23, density), random(600, 1, 0.8).abs());
        let expected = dense.transpose() * Dense::from_diagonal(&weights.column(0)) * &dense;
        let weights = Weights::Each(weights.as_slice().into());
        for matrix in stored_every_way(&dense) {
            let lanes = Lanes::of(&matrix);
            let corner = lanes.select(&[0, 1, 2, 3, 4]).gram(&weights);
            assert_close(lanes.grow_gram(&weights, &corner, Digits::All).as_slice(), expected.as_slice());
            assert_eq!(*lanes.transposed().to_dense(), dense.transpose());
        }
    }
}

#[test]
fn a_rough_gram_matrix_has_five_digits_at_any_scale() {
    for scale in [1.0, 1e30, 1e-30] {
        let matrix = Matrix::from(random(5000, 100, 1.0) * scale);
        let lanes = Lanes::of(&matrix);
        let (rough, exact) =
            (lanes.grow_gram(&Weights::ONE, &Dense::zeros(0, 0), Digits::Few), lanes.gram(&Weights::ONE));
        assert!((rough - &exact).amax() < 1e-5 * exact.amax());
    }
}

#[test]
fn decay_is_the_exponential() {
    let points: Vec<f64> = (0..20_001).map(|step| -f64::from(step) * 0.0349).collect();
    let mut values = points.clone();
    vector::decay(&mut values);
    for (point, value) in points.iter().zip(values) {
        assert!((value / point.exp() - 1.0).abs() < 1e-15, "{point}");
    }
}

#[test]
fn a_factor_survives_removing_rows() {
    let root = random(20, 9, 1.0);
    let mut matrix = root.tr_mul(&root);
    let mut factor = Cholesky::new(&matrix).unwrap();
    for index in [4, 0, 6, 2] {
        factor.remove(index);
        matrix = matrix.remove_row(index).remove_column(index);
        for count in [1, 3] {
            let solution = random(matrix.nrows(), count, 1.0);
            let mut found = &matrix * &solution;
            factor.solve(found.as_mut_slice());
            assert_close(found.as_slice(), solution.as_slice());
        }
    }
    assert!(Cholesky::new(&-matrix).is_none());
}

#[test]
fn spectral_factors_multiply_back() {
    let diagonal = |values: Vec<f64>| Dense::from_diagonal(&values.into());
    let matrix = random(7, 12, 1.0);
    let (left, values, right) = svd(&matrix).unwrap();
    assert_close((left * diagonal(values) * right.transpose()).as_slice(), matrix.as_slice());
    let symmetric = matrix.tr_mul(&matrix);
    let (values, vectors) = eigen(&symmetric).unwrap();
    assert_close((&vectors * diagonal(values) * vectors.transpose()).as_slice(), symmetric.as_slice());
}

#[test]
fn kernels_match_their_formulas_whatever_was_multiplied_before() {
    for (density, kind) in [0.03, 1.0].into_iter().flat_map(|density| {
        [KernelKind::Gaussian { gamma: 0.3 }, KernelKind::Polynomial { degree: 2, offset: 1.0 }].map(|k| (density, k))
    }) {
        let points = random(210, 30, density);
        let expected = Dense::from_fn(210, 210, |i, j| match kind {
            KernelKind::Gaussian { gamma } => (-gamma * (points.row(i) - points.row(j)).norm_squared()).exp(),
            _ => (points.row(i).dot(&points.row(j)) + 1.0).powi(2),
        });
        for matrix in stored_every_way(&points) {
            let kernel = Kernel::new(kind, matrix);
            assert_close(kernel.to_dense().as_slice(), expected.as_slice());
            let others = Matrix::from(points.rows(3, 4).into_owned());
            assert_close(kernel.against(&others).as_slice(), expected.rows(3, 4).into_owned().as_slice());
            let (x, change) = (random(210, 1, 0.7), random(210, 1, 0.05));
            kernel.add_product((&x + &change * 1e14).as_slice(), &mut [0.0; 210]);
            for x in [x.clone(), &x + &change, (&x + &change) * -0.3, change] {
                let mut image = [0.0; 210];
                kernel.add_product(x.as_slice(), &mut image);
                assert_close(&image, (&expected * x).as_slice());
            }
        }
    }
}

#[test]
fn overlapping_parts_add_up() {
    for density in [0.1, 1.0] {
        let dense = random(5, 6, density);
        for matrix in stored_every_way(&dense) {
            let part = |row, column, operator| Part { row, column, operator, scale: Weights::Same(2.0) };
            let twice = Operator::Matrix { matrix: matrix.clone(), transposed: true, repeats: 2 };
            let parts = vec![part(3, 1, Operator::Identity(7)), part(0, 0, twice), part(1, 2, Operator::of(matrix))];
            let mut expected = Dense::zeros(12, 10);
            for (corner, piece) in [
                ((3, 1), Dense::identity(7, 7)),
                ((0, 0), dense.transpose()),
                ((6, 5), dense.transpose()),
                ((1, 2), dense.clone()),
            ] {
                let mut place = expected.view_mut(corner, piece.shape());
                place += piece * 2.0;
            }
            let map = Map { rows: 12, parts };
            assert_close(map.to_sparse(10).to_dense().as_slice(), expected.as_slice());
            assert_close(map.to_matrix(10, true).to_dense().as_slice(), expected.transpose().as_slice());
        }
    }
}
