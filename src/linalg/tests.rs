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

/// Rounding a column to 32,700 steps of its norm leaves an inner product a standard error of 1.8e-5.
#[test]
fn a_rough_gram_matrix_has_four_digits_at_any_scale() {
    for (scale, rows, density) in [(1.0, 5000, 1.0), (1e30, 4097, 1.0), (1e-30, 1100, 0.5)] {
        let units = Dense::from_fn(101, 101, |i, j| if i == j { scale * (i % 7) as f64 } else { 0.0 });
        let weights = Weights::Each(random(rows, 1, 0.9).abs().as_slice().into());
        for matrix in stored_every_way(&(random(rows, 101, density) * units)) {
            let lanes = Lanes::of(&matrix);
            let corner = lanes.select(&[0, 1, 2, 3, 4]).gram(&weights);
            let (rough, exact) = (lanes.grow_gram(&weights, &corner, Digits::Few), lanes.gram(&weights));
            for (i, j) in (0..101).flat_map(|i| (0..101).map(move |j| (i, j))) {
                assert!((rough[(i, j)] - exact[(i, j)]).abs() <= 1e-4 * exact[(i, i)].sqrt() * exact[(j, j)].sqrt());
            }
        }
    }
}

#[test]
fn repeated_values_do_not_bias_a_rough_gram_matrix() {
    let shifts = random(1, 60, 1.0);
    let matrix = Matrix::from(Dense::from_fn(8000, 60, |i, j| f64::from(i % (j + 2) == 0) + 0.3 * shifts[j]));
    let lanes = Lanes::of(&matrix);
    let (rough, exact) = (lanes.grow_gram(&Weights::ONE, &Dense::zeros(0, 0), Digits::Few), lanes.gram(&Weights::ONE));
    for (i, j) in (0..60).flat_map(|i| (0..60).map(move |j| (i, j))) {
        assert!((rough[(i, j)] - exact[(i, j)]).abs() <= 1e-4 * (exact[(i, i)] * exact[(j, j)]).sqrt());
    }
}

#[test]
fn an_amended_gram_matrix_is_that_of_the_new_weights() {
    for (density, digits, error) in [(0.1, Digits::All, 1e-12), (1.0, Digits::All, 1e-12), (1.0, Digits::Few, 3e-4)] {
        let (matrix, old) = (Matrix::from(Sparse::from_dense(&random(6000, 70, density))), random(6000, 1, 1.0).abs());
        let new = Dense::from_fn(6000, 1, |row, _| old[row] * [1.0, 0.0, 3.0][row % 3]);
        let [old, changes, new] = [old.clone(), &new - old, new].map(|each| Weights::Each(each.as_slice().into()));
        let lanes = Lanes::of(&matrix);
        let (mut gram, expected) = (lanes.gram(&old), lanes.gram(&new));
        lanes.amend_gram(&changes, &mut gram, digits);
        assert!((gram - &expected).amax() <= error * expected.amax());
    }
}

#[test]
fn a_remembered_product_serves_only_its_matrix_and_multiples_of_its_vector() {
    let x = random(300, 1, 0.9);
    let mut nudged = x.clone();
    nudged[299] += 1e-9;
    // Each matrix is dropped before the next is made, perhaps at the same address.
    for scale in [1.0, 2.0, 3.0] {
        let dense = random(300, 300, 0.9) * scale;
        for matrix in stored_every_way(&dense) {
            for x in [&x, &(&x * -0.3), &nudged, &(&x * 0.0), &x] {
                for (matrix, dense) in [(&matrix, &dense), (&matrix.transpose(), &dense.transpose())] {
                    let (mut image, mut coimage) = (vec![0.0; 300], vec![0.0; 300]);
                    (0..2).for_each(|_| matrix.add_product(x.as_slice(), &mut image));
                    matrix.add_transposed_product(x.as_slice(), &mut coimage);
                    assert_close(&image, (dense * x * 2.0).as_slice());
                    assert_close(&coimage, dense.tr_mul(x).as_slice());
                }
            }
        }
    }
}

#[test]
fn an_infinite_entry_is_no_multiple_of_a_finite_one() {
    let (matrix, mut x, mut image) = (Matrix::from(Dense::repeat(300, 300, 1.0)), vec![1.0; 300], vec![0.0; 300]);
    matrix.add_product(&x, &mut image);
    x[7] = f64::INFINITY;
    matrix.add_product(&x, &mut image);
    assert_eq!(image, [f64::INFINITY; 300]);
}

#[test]
fn expected_products_are_the_plain_ones() {
    let dense = random(700, 120, 1.0);
    let (matrix, xs, ys) = (Matrix::from(dense.clone()), random(120, 5, 0.5), random(700, 5, 1.0));
    matrix.expect(false, &xs.columns(0, 4).into());
    matrix.expect(true, &ys.columns(0, 4).into());
    for index in [2, 4, 0, 3] {
        let (mut image, mut coimage) = (vec![0.0; 700], vec![0.0; 120]);
        matrix.add_product(xs.column(index).as_slice(), &mut image);
        matrix.add_transposed_product(ys.column(index).as_slice(), &mut coimage);
        assert_close(&image, (&dense * xs.column(index)).as_slice());
        assert_close(&coimage, dense.tr_mul(&ys.column(index)).as_slice());
    }
}

#[test]
fn a_transpose_can_leave_out_the_zeros() {
    for (rows, cols, density) in [(1, 3, 1.0), (130, 7, 0.1), (1000, 300, 0.2), (1000, 300, 0.5)] {
        let dense = random(rows, cols, density);
        let matrix = Matrix::from(dense.clone());
        assert_eq!(Lanes::of(&matrix).is_mostly_zero(), density < 0.3);
        let expected = Sparse::from_dense(&dense.transpose());
        assert_eq!(Lanes::of(&matrix).transposed_without_zeros().by_column(), expected.by_column());
        assert_eq!(*matrix.transpose().to_dense(), dense.transpose());
    }
}

#[test]
fn absolute_products_match_nalgebra() {
    let (dense, x, y) = (random(37, 19, 0.5), random(19, 1, 0.9), random(37, 1, 1.0));
    for matrix in stored_every_way(&dense) {
        assert_close(&matrix.absolute_product(false, x.as_slice()).unwrap(), (dense.abs() * &x).as_slice());
        assert_close(&matrix.absolute_product(true, y.as_slice()).unwrap(), dense.abs().tr_mul(&y).as_slice());
    }
}

#[test]
fn either_layout_of_a_sparse_matrix_gives_the_other() {
    for (rows, cols, density) in [(0, 2, 1.0), (5, 4, 0.0), (900, 700, 0.3), (70_000, 6, 0.01)] {
        let dense = random(rows, cols, density);
        assert_eq!(Sparse::from_dense(&dense).by_row(), Sparse::from_dense(&dense.transpose()).by_column());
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
