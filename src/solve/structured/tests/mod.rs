//! Each engine over the structures that it takes, checked by the optimality conditions.

pub mod fixtures;

use super::model::{Model, Table};
use crate::linalg::{Dense, Kernel, KernelKind, Matrix, Operator, Sparse, Weights};
use crate::prox::vector::{Norm2, Singular};
use crate::prox::{Base, Curve};
use crate::solve::{Block, Ending, Limits};
use fixtures::*;
use std::sync::Arc;

/// Small, tall, wide and sparse data, each with and without an intercept.
fn cases() -> impl Iterator<Item = ((usize, usize, f64), bool)> {
    let shapes = [(12, 4, 1.0), (400, 20, 1.0), (40, 250, 1.0), (500, 900, 0.02)];
    shapes.into_iter().flat_map(|shape| [(shape, false), (shape, true)])
}

fn squares(weight: f64, count: usize) -> Block {
    penalty(Curve::square(1.0), weight, count)
}

#[test]
fn spans_agree_with_their_curves() {
    for curve in [abs(), hinge(), squared_hinge(), huber(), dead_zone(), Curve::square(0.0), Curve::interval(-1.0, 2.0)]
    {
        let (Curve::Quadratic(own), mut table) = (&curve, Table::default()) else { unreachable!() };
        let [weight, scale, offset] = [3.0, -2.0, 0.5];
        table.extend(own, [[weight, scale, offset]].into_iter());
        let conjugates = table.conjugate();
        for point in (-40..40).map(|step| f64::from(step) / 7.0) {
            let prox = (curve.prox(scale * point + offset, 0.3 * weight * scale * scale) - offset) / scale;
            assert!((table.at(0).minimize(1.0 / 0.3, point / 0.3) - prox).abs() < 1e-12, "{curve:?} at {point}");
            let slope = conjugates.at(0).minimize(0.3, point);
            assert!((point - 0.3 * slope - prox).abs() < 1e-12, "Moreau's identity for {curve:?} at {point}");
            assert!((table.at(0).value(prox) + conjugates.at(0).value(slope) - slope * prox).abs() < 1e-11);
        }
    }
}

#[test]
fn a_loss_expands_as_its_curve_does_at_each_row() {
    let (data, t) = (data(700, 2, 1.0), random(700, 1, 0.9).map(|t| 40.0 * t.powi(3)));
    for curve in [huber(), squared_hinge(), Curve::Logistic, Curve::Exp, Curve::Cosh] {
        for weights in [Weights::Same(0.5), Weights::Each((0..700).map(f64::from).collect())] {
            let mut loss = classification(curve.clone(), &data, false);
            (loss.function.weights, loss.offset) = (weights.clone(), data.1.clone());
            let program = program(vec![loss]);
            let (found, mut value) = (Model::read(&program, false).unwrap().loss.expand(t.as_slice()), 0.0);
            let is_near = |found: f64, expected: f64| (found - expected).abs() <= 1e-13 * expected.abs();
            for (row, target) in data.1.iter().enumerate() {
                let z = target.signum() * t[row] + target;
                let jet = curve.jet(curve.piece_at(z).unwrap(), z);
                assert!(is_near(found.slopes[row], weights.at(row) * target.signum() * jet.slope), "{curve:?} at {z}");
                assert!(is_near(found.curvatures[row], weights.at(row) * jet.curvature), "{curve:?} at {z}");
                value += weights.at(row) * jet.value;
            }
            assert!(is_near(found.value, value), "{curve:?}");
        }
    }
}

#[test]
fn the_dual_engine_copes_with_a_nearly_square_face() {
    for intercept in [false, true] {
        let data = data(700, 720, 0.02);
        let program = program(vec![regression(abs(), &data, intercept), squares(1e-3, 720)]);
        assert_solved(&program, "dual coordinate ascent", intercept);
    }
}

#[test]
fn smooth_losses_with_sparse_penalties() {
    for case @ ((rows, cols, density), intercept) in cases() {
        let data = data(rows, cols, density);
        let losses = [
            ("coordinate descent", regression(Curve::square(0.5), &data, intercept)),
            ("proximal Newton", regression(huber(), &data, intercept)),
            ("proximal Newton", classification(Curve::Logistic, &data, intercept)),
            ("proximal Newton", classification(squared_hinge(), &data, intercept)),
        ];
        for (index, (method, loss)) in losses.into_iter().enumerate() {
            let extras = [None, Some(squares(0.2, cols)), Some(penalty(Curve::interval(0.0, 0.4), 1.0, cols))];
            for (kind, extra) in extras.into_iter().enumerate() {
                let blocks = [loss.clone(), penalty(abs(), 0.3, cols)].into_iter().chain(extra).collect();
                assert_solved(&program(blocks), method, (case, index, kind));
            }
        }
    }
}

#[test]
fn a_linear_cost_and_a_sign_constraint_need_exact_balance() {
    let data = data(300, 30, 1.0);
    let blocks = vec![regression(Curve::square(1.0), &data, false), penalty(Curve::interval(0.0, INF), 1.0, 30)];
    assert_solved(&program(blocks), "coordinate descent", "least squares");
    let mut poisson = program(vec![regression(Curve::Exp, &(data.0, vec![0.0; 300]), true), penalty(abs(), 5.0, 30)]);
    let counts: Vec<f64> = data.1.iter().map(|target| -(0.5 * target).exp().round()).collect();
    poisson.blocks[0].map.add_transposed_product(&counts, &mut poisson.cost);
    assert_solved(&poisson, "proximal Newton", "Poisson");
}

#[test]
fn groups_and_tasks() {
    let norms = |first, groups, width| {
        let parts = vec![part(first, Operator::Identity(groups * width))];
        block(Base::Vector(Arc::new(Norm2)), width, 1.5, parts, vec![0.0; groups * width])
    };
    for case @ ((rows, cols, density), intercept) in cases() {
        let data = data(rows, cols, density);
        for extra in [None, Some(penalty(abs(), 0.2, cols)), Some(squares(0.1, cols))] {
            let mut blocks = vec![regression(Curve::square(0.5), &data, intercept)];
            blocks.extend((0..cols / 2).map(|group| norms(2 * group, 1, 2)).chain(extra));
            assert_solved(&program(blocks), "coordinate descent", case);
        }
        let tasks = vec![part(0, Operator::Matrix { matrix: data.0, transposed: false, repeats: 3 })];
        let (curve, method) =
            if intercept { (huber(), "proximal Newton") } else { (Curve::square(1.0), "coordinate descent") };
        let loss = block(Base::Curve(curve), 1, 2.0, tasks, random(rows, 3, 1.0).as_slice().to_vec());
        assert_solved(&program(vec![loss.clone(), norms(0, cols, 3)]), method, case);
        assert_solved(&program(vec![loss, penalty(abs(), 1.0, 3 * cols)]), method, case);
    }
}

#[test]
fn any_loss_with_a_ridge() {
    for case @ ((rows, cols, density), intercept) in cases() {
        let data = data(rows, cols, density);
        let smooth = |method| if cols > rows { "dual coordinate ascent" } else { method };
        let losses = [
            ("dual coordinate ascent", classification(hinge(), &data, intercept)),
            ("dual coordinate ascent", regression(dead_zone(), &data, intercept)),
            (smooth("coordinate descent"), regression(Curve::square(0.5), &data, intercept)),
            (smooth("proximal Newton"), classification(Curve::Logistic, &data, intercept)),
        ];
        for (index, (method, loss)) in losses.into_iter().enumerate() {
            assert_solved(&program(vec![loss, squares(0.5, cols)]), method, (case, index));
        }
        let blocks = vec![classification(hinge(), &data, intercept), squares(0.5, cols), penalty(abs(), 0.1, cols)];
        solution(&program(blocks));
    }
}

#[test]
fn kernel_models() {
    for (rows, intercept) in [(10, true), (700, false), (700, true)] {
        let (points, targets) = data(rows, 4, 1.0);
        let kernel = Matrix::Kernel(Arc::new(Kernel::new(KernelKind::Gaussian { gamma: 0.7 }, points)));
        let norm =
            block(Base::Quadratic(kernel.clone()), rows, 0.3, vec![part(0, Operator::Identity(rows))], vec![0.0; rows]);
        let data = (kernel, targets);
        let losses = [
            classification(hinge(), &data, intercept),
            regression(dead_zone(), &data, intercept),
            regression(Curve::square(1.0), &data, intercept),
        ];
        for (index, loss) in losses.into_iter().enumerate() {
            assert_solved(&program(vec![loss, norm.clone()]), "dual coordinate ascent", (rows, intercept, index));
        }
    }
}

#[test]
fn few_rows_or_few_columns() {
    for (rows, cols) in [(600, 10), (20, 400)] {
        let blocks = vec![regression(abs(), &data(rows, cols, 1.0), true), penalty(abs(), 2.0, cols)];
        assert_solved(&program(blocks), "structured interior point", (rows, cols));
    }
    let (factors, budget) = ((data(20, 400, 1.0).0, vec![0.0; 20]), (Dense::repeat(1, 400, 1.0).into(), vec![1.0]));
    let covariance = Matrix::from(factors.0.to_dense().tr_mul(&factors.0.to_dense()));
    let risks = [
        regression(Curve::square(1.0), &factors, false),
        block(Base::Quadratic(covariance), 400, 1.0, vec![part(0, Operator::Identity(400))], vec![0.0; 400]),
    ];
    let [by_factors, by_covariance] = risks.map(|risk| {
        let (sum, bounds) =
            (regression(Curve::interval(0.0, 0.0), &budget, false), penalty(Curve::interval(0.0, 0.05), 1.0, 400));
        let mut portfolio = program(vec![risk, sum, bounds, squares(0.5, 400)]);
        portfolio.cost = random(400, 1, 1.0).as_slice().to_vec();
        solution(&portfolio).x
    });
    assert!(by_factors.iter().zip(by_covariance).all(|(a, b)| (a - b).abs() < 1e-4));
}

#[test]
fn norms_of_differences() {
    let (side, cells) = (40, 39 * 39);
    let entries = (0..2 * cells).flat_map(|row| {
        let pixel = row % cells / 39 * side + row % 39;
        [(row, pixel, -1.0), (row, pixel + if row < cells { 1 } else { side }, 1.0)]
    });
    let differences = Sparse::from_triplets(2 * cells as usize, 1600, entries.collect());
    let mut fit = squares(0.5, 1600);
    fit.offset = random(40, 40, 1.0).as_slice().to_vec();
    for (base, width) in [(Base::Vector(Arc::new(Norm2)), 2), (Base::Curve(abs()), 1)] {
        let variation =
            block(base, width, 0.3, vec![part(0, Operator::of(differences.clone()))], vec![0.0; 2 * 39 * 39]);
        let blocks = vec![fit.clone(), variation];
        solution(&program(blocks));
    }
}

#[test]
fn a_term_known_only_by_its_prox() {
    let (mask, mut fit) = (random(52, 50, 0.5).map(|x| f64::from(x != 0.0)), squares(0.5, 2600));
    fit.offset = (random(52, 2, 1.0) * random(2, 50, 1.0)).component_mul(&mask).as_slice().to_vec();
    fit.map.parts[0].scale = Weights::Each(mask.as_slice().into());
    let nuclear = Base::Vector(Arc::new(Singular { rows: 52, cols: 50, inner: Base::Curve(abs()) }));
    let norm = block(nuclear, 2600, 0.8, vec![part(0, Operator::Identity(2600))], vec![0.0; 2600]);
    assert_solved(&program(vec![fit, norm]), "accelerated proximal gradient", "completion");
}

#[test]
fn limits_and_warm_starts_are_honoured() {
    let data = data(400, 20, 1.0);
    for (loss, penalty) in [(Curve::Logistic, abs()), (hinge(), Curve::square(1.0))] {
        let program = program(vec![classification(loss, &data, true), fixtures::penalty(penalty, 0.5, 20)]);
        let (run, offered) = attempt(&program, None, &Limits { max_iterations: Some(0), ..limits() });
        assert!(matches!(run.unwrap().ending, Ending::Stopped) && offered.is_some());
        let (cold, solution) = attempt(&program, None, &limits());
        let warm = attempt(&program, solution.as_ref(), &limits()).0.unwrap();
        assert!(matches!(warm.ending, Ending::Accepted) && warm.iterations < cold.unwrap().iterations);
    }
}

#[test]
fn problems_with_no_solution_stall_soon() {
    let data = data(30, 3, 1.0);
    let infeasible = program(vec![regression(Curve::interval(0.0, 0.0), &data, false), squares(1.0, 3)]);
    let mut unbounded = program(vec![regression(huber(), &data, false)]);
    unbounded.cost.fill(100.0);
    for program in [infeasible, unbounded] {
        let run = attempt(&program, None, &limits()).0.unwrap();
        assert!(matches!(run.ending, Ending::Stalled) && run.iterations < 50, "{run:?}");
    }
}
