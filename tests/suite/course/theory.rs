//! Each method meets the bounds that are proved for it, on seeded random problems.

use super::{distance, entries, judged, optimum, read, traced};
use fenchel::model::Problem;
use fenchel::nalgebra::{DMatrix, DVector};
use fenchel::solve::methods::{Outcome, Record, Trouble};

/// What rounding, and the solve inside an iteration, may add to a bound.
const SLACK: f64 = 1e-9;

/// A fit `1/2*||A*x - b||^2`, with the extreme eigenvalues of its Hessian.
struct Fit {
    matrix: DMatrix<f64>,
    target: DVector<f64>,
    least: f64,
    most: f64,
}

impl Fit {
    fn all(rows: usize, cols: usize) -> impl Iterator<Item = Fit> {
        (0..4).map(move |seed| {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut draw = |_, _| f64::from(random.i32(-20..=20)) / 10.0;
            let (matrix, target) = (DMatrix::from_fn(rows, cols, &mut draw), DVector::from_fn(rows, &mut draw));
            let values = (matrix.transpose() * &matrix).symmetric_eigenvalues();
            Fit { matrix, target, least: values.min(), most: values.max() }
        })
    }

    fn posed(&self, statements: &str) -> Problem {
        let list = |entries: Vec<f64>| entries.iter().map(f64::to_string).collect::<Vec<_>>().join(", ");
        let rows: Vec<String> = self.matrix.row_iter().map(|row| list(row.iter().copied().collect())).collect();
        let (matrix, target) = (rows.join("; "), list(self.target.as_slice().to_vec()));
        read(&format!("param A[m, n] = [{matrix}]\nparam b[m] = [{target}]\nvar x[n]\n{statements}"))
    }

    fn lasso(&self) -> Problem {
        self.posed("minimize 1/2*||A*x - b||^2 + 1/2*||x||_1")
    }

    /// One step of ISTA, written out.
    fn ista(&self, x: &DVector<f64>, step: f64) -> DVector<f64> {
        let moved = x - step * self.matrix.transpose() * (&self.matrix * x - &self.target);
        moved.map(|entry| entry.signum() * (entry.abs() - step / 2.0).max(0.0))
    }
}

/// The records after the start, each with its count of iterations. There are several.
fn later(outcome: &Outcome) -> impl Iterator<Item = (f64, &Record)> {
    assert!(outcome.history.len() > 3);
    outcome.history[1..].iter().map(|record| (record.iteration as f64, record))
}

fn squared_length(x: &[f64]) -> f64 {
    x.iter().map(|entry| entry * entry).sum()
}

#[test]
fn with_a_step_proximal_gradient_and_fista_are_those_of_the_textbook() {
    for fit in Fit::all(5, 7) {
        let (step, zero) = (0.8 / fit.most, DVector::zeros(7));
        let (mut plain, mut fast, mut ahead, mut t) = (zero.clone(), zero.clone(), zero, 1f64);
        for _ in 0..12 {
            let (next, later) = (fit.ista(&ahead, step), (1.0 + (1.0 + 4.0 * t * t).sqrt()) / 2.0);
            (ahead, fast, t) = (&next + (t - 1.0) / later * (&next - &fast), next, later);
            plain = fit.ista(&plain, step);
        }
        for (method, expected) in [("proximal-gradient", plain), ("fista", fast)] {
            let found = entries(&judged(&traced(&fit.lasso(), method, Some(step), 12)).variables);
            assert!(distance(&found, expected.as_slice()) < 1e-12, "{method}");
        }
    }
}

#[test]
fn proximal_point_descends_and_meets_its_bound() {
    for (fit, step) in Fit::all(5, 7).zip([0.02, 0.1, 0.5, 1.0]) {
        let problem = fit.posed("minimize ||A*x - b||_1 + 1/2*||x||_1 + 1/10*||x||^2");
        let (outcome, (least, solution)) = (traced(&problem, "proximal-point", Some(step), 15), optimum(&problem));
        for (before, (count, after)) in outcome.history.iter().zip(later(&outcome)) {
            assert!(
                before.primal - after.primal
                    >= distance(&before.entries, &after.entries).powi(2) / (2.0 * step) - SLACK
            );
            assert!(after.primal - least <= squared_length(&solution) / (2.0 * step * count) + SLACK);
        }
    }
}

#[test]
fn proximal_gradient_is_linear_under_strong_convexity() {
    for fit in Fit::all(9, 4) {
        let (outcome, solution) = (traced(&fit.lasso(), "proximal-gradient", None, 60), optimum(&fit.lasso()).1);
        let constants = &outcome.lesson.as_ref().unwrap().constants;
        for (name, expected) in [("L", fit.most), ("mu", fit.least), ("a", 1.0 / fit.most)] {
            assert!((constants.iter().find(|one| one.name == name).unwrap().value / expected - 1.0).abs() < 1e-10);
        }
        for (before, (_, after)) in outcome.history.iter().zip(later(&outcome)) {
            let bound = (1.0 - fit.least / fit.most) * distance(&before.entries, &solution);
            assert!(distance(&after.entries, &solution) <= bound + SLACK);
        }
    }
}

#[test]
fn without_it_the_errors_fall_as_one_over_k_and_its_square() {
    for fit in Fit::all(5, 9) {
        let (least, solution) = optimum(&fit.lasso());
        let reach = fit.most * squared_length(&solution);
        for (count, record) in later(&traced(&fit.lasso(), "proximal-gradient", None, 150)) {
            assert!(record.primal - least <= reach / (2.0 * count) + SLACK);
        }
        for (count, record) in later(&traced(&fit.lasso(), "fista", None, 150)) {
            assert!(record.primal - least <= 2.0 * reach / (count + 1.0).powi(2) + SLACK);
            assert!(record.dual <= least + SLACK, "the dual value is a bound at every iteration");
        }
    }
}

#[test]
fn gradient_descent_converges_exactly_when_the_step_is_below_two_over_l() {
    for fit in Fit::all(9, 3) {
        let problem = fit.posed("minimize 1/2*||A*x - b||^2");
        assert!(judged(&traced(&problem, "gradient", Some(1.95 / fit.most), 5000)).reason.is_none());
        let trouble = traced(&problem, "gradient", Some(2.05 / fit.most), 5000).trouble;
        let Some(Trouble::Diverged { lipschitz: Some(lipschitz), .. }) = trouble else { panic!("{trouble:?}") };
        assert!((lipschitz / fit.most - 1.0).abs() < 1e-10);
    }
}

#[test]
fn constant_subgradient_steps_come_within_their_bound() {
    for fit in Fit::all(8, 3) {
        let (problem, step) = (fit.posed("minimize ||A*x - b||_1"), 0.002);
        let ((least, solution), mut best) = (optimum(&problem), f64::INFINITY);
        for (count, record) in later(&traced(&problem, "subgradient", Some(step), 300)) {
            best = best.min(record.primal);
            // A subgradient is `A'*s` for signs `s`, so its square is at most 8 times the largest eigenvalue.
            assert!(best - least <= squared_length(&solution) / (2.0 * step * count) + step * 8.0 * fit.most / 2.0);
        }
    }
}

#[test]
fn the_barrier_method_has_a_gap_of_m_over_t() {
    for fit in Fit::all(6, 3) {
        let problem = fit.posed("minimize b'*A*x\nsubject to\nA*x <= 1\n-1 <= x <= 1");
        for (_, record) in later(&traced(&problem, "barrier", Some(2.0), 5)) {
            assert!((record.gap() * record.step.unwrap() / 12.0 - 1.0).abs() < 1e-4);
        }
    }
}

#[test]
fn the_penalty_and_the_multipliers_follow_their_closed_forms() {
    let problem = read("var x\nminimize x^2/2\nsubject to\nx == 1");
    for (_, record) in later(&traced(&problem, "penalty", Some(1.0), 5)) {
        let rho = record.step.unwrap();
        assert!((record.dual - (0.5 - 0.5 / (1.0 + rho).powi(2))).abs() < SLACK);
        assert!((record.entries[0] - rho / (1.0 + rho)).abs() < SLACK);
    }
    for (count, record) in later(&traced(&problem, "augmented-lagrangian", Some(2.0), 8)) {
        assert!((1.0 - record.entries[0] - 3f64.powf(-count)).abs() < SLACK);
    }
}

#[test]
fn admm_on_the_lasso_is_that_of_the_textbook() {
    for fit in Fit::all(5, 7) {
        let (rho, zero) = (1.5f64, DVector::<f64>::zeros(7));
        let system = (fit.matrix.transpose() * &fit.matrix + DMatrix::<f64>::identity(7, 7) * rho).cholesky().unwrap();
        let (mut x, mut z, mut u) = (zero.clone(), zero.clone(), zero);
        for _ in 0..10 {
            x = system.solve(&(fit.matrix.transpose() * &fit.target + rho * (&z - &u)));
            z = (&x + &u).map(|entry| entry.signum() * (entry.abs() - 0.5 / rho).max(0.0));
            u += &x - &z;
        }
        let found = entries(&judged(&traced(&fit.lasso(), "admm", Some(rho), 10)).variables);
        assert!(distance(&found, x.as_slice()) < SLACK);
    }
}
