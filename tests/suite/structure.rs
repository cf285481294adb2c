//! Problems that are large enough for the fast paths, each beside another way to the same answer.

use fenchel::model::{Given, Inputs, Problem};
use fenchel::nalgebra::DMatrix;
use fenchel::solve::path::{Grid, follow};
use fenchel::solve::{Options, Solution, Solver, Status, solve};
use fenchel::{Model, Value};

fn random(rows: usize, cols: usize) -> DMatrix<f64> {
    let mut random = fastrand::Rng::with_seed((rows * 10_000 + cols) as u64);
    DMatrix::from_fn(rows, cols, |_, _| 2.0 * random.f64() - 1.0)
}

/// `text`, with random `A` and `b`.
fn problem(text: &str, (rows, cols): (usize, usize)) -> Problem {
    let values = [("A", random(rows, cols)), ("b", random(rows, 1))];
    let inputs = Inputs::new("", values.map(|(name, own)| (name.into(), Given::Value(Value::from(own)))).into());
    Problem::read(&format!("param A[m, n], b[m]\n{text}"), &inputs).unwrap()
}

#[track_caller]
fn solved(problem: &Problem) -> Solution {
    let solution = solve(problem, &Options::default(), &mut |_| {}).unwrap();
    assert_eq!(solution.status, Status::Optimal);
    solution
}

#[track_caller]
fn assert_near(found: f64, expected: f64) {
    assert!((found - expected).abs() <= 3e-8 * expected.abs(), "{found} is not {expected}");
}

#[test]
fn many_blocks_of_a_vector_agree_with_the_sum_written_out() {
    for (member, rest) in [
        ("norm2(x[3*i - 2:3*i])", "norm1(x[91:end])"),
        ("abs(b[i])*norm2(x[3*i + 1:3*i + 3])", "0.2*norm1(x)"),
        ("norm2(x[3*i - 2:3*i] - 1)", "sum_squares(x)"),
        ("norm_inf(x[3*i - 2:3*i])", "sum_squares(x)"),
        ("norm2(x[3*i - 2:3*i + 1])", "sum_squares(x)"),
        ("log_sum_exp(x[3*i - 2:3*i])", "sum_squares(x)"),
        ("(A[i, 1:3]'*x[3*i - 2:3*i] - i)^2", "sum_squares(x)"),
    ] {
        let text = |sum: &str| format!("var x[n]\nminimize sum_squares(A*x - b) + {sum} + {rest}");
        let term = |index: usize| member.replace("*i", &format!("*{index}")).replace("[i", &format!("[{index}"));
        let written: Vec<String> = (1..=30).map(|index| term(index).replace("- i", &format!("- {index}"))).collect();
        let expected = solved(&problem(&text(&written.join(" + ")), (40, 95))).primal_value;
        let indexed = text(&format!("sum({member} for i in 1:30)"));
        assert_near(solved(&problem(&indexed, (40, 95))).primal_value, expected);

        let with_data = |text: &str| Model::new(text).set("A", random(40, 95)).set("b", random(40, 1));
        let dual = with_data(&format!("param A[m, n], b[m]\n{indexed}")).dual().unwrap();
        assert_near(with_data(&dual).solve().unwrap().primal_value, expected);
    }
}

#[test]
fn a_group_lasso_has_one_family_of_constraints_in_its_dual() {
    let text = "var x[n]\nminimize 1/2*sum_squares(A*x - b) + 2*sum(norm2(x[5*i - 4:5*i]) for i in 1:40)";
    let solution = solved(&problem(text, (30, 200)));
    let constraints = Vec::from_iter(solution.dual.problem.constraints.iter().map(|one| one.constraint.to_string()));
    assert_eq!(constraints, ["||A[:, 5*i - 4:5*i]'*y||_2 <= 2 for i in 1:40"]);
    assert_eq!(solution.method, "coordinate descent");
}

#[test]
fn each_step_of_a_path_is_the_solve_from_cold() {
    for (model, shape) in [
        ("sum_squares(A*x + c - b) + lambda*norm1(x)", (900, 100)),
        // These are tall enough to be forecast, which the last two must not be misled by.
        ("sum_squares(A*x + c - b) + lambda*norm1(x)", (3000, 40)),
        ("sum_squares(A*x + c - b) + lambda*(norm2(x[1:20]) + sum_squares(x)); subject to x >= 0", (3000, 40)),
        ("sum_squares(A*x + c - lambda*b) + 9*norm1(x)", (3000, 40)),
        ("sum_squares(A*x + c - b) + 9*norm1(x) + lambda*x[1]", (3000, 40)),
        ("sum_squares(A*x + c - b) + lambda*norm1(x)", (60, 1200)),
        ("sum(huber(A*x + c - b, 0.3)) + lambda*norm1(x)", (900, 100)),
        ("sum_squares(A*x + c - b)/lambda + norm1(x)", (900, 100)),
        ("sum_squares((A + lambda/50)*x + c - b) + 5*norm1(x)", (900, 100)),
    ] {
        let at = |value: f64| problem(&format!("param lambda = {value}\nvar x[n], c\nminimize {model}"), shape);
        let (problem, grid) = (
            at(1.0),
            Grid { from: Some(9.0), to: Some(2.0), count: if shape.0 == 3000 { 14 } else { 4 }, linear: false },
        );
        let (solver, lambda) = (Solver::new(&problem).unwrap(), problem.scope.get("lambda").unwrap());
        for step in follow(&solver, lambda, &grid, &Options::default(), &mut |_| {}).unwrap() {
            assert_eq!((step.solution.status, step.solution.method), (Status::Optimal, solved(&problem).method));
            assert_near(step.solution.primal_value, solved(&at(step.parameter)).primal_value);
        }
    }
}

#[test]
fn a_tall_ridge_has_the_value_of_its_normal_equations() {
    let (a, b) = (random(5000, 90), random(5000, 1));
    let x = (a.tr_mul(&a) + DMatrix::identity(90, 90)).cholesky().unwrap().solve(&a.tr_mul(&b));
    let solution = solved(&problem("var x[n]\nminimize sum_squares(A*x - b) + sum_squares(x)", (5000, 90)));
    assert_near(solution.primal_value, (&a * &x - b).norm_squared() + x.norm_squared());
}

#[test]
fn a_long_signal_is_denoised_by_factoring_its_chain() {
    // A weight this large leaves the mean.
    let solution = solved(&problem("var x[m]\nminimize sum_squares(x - b) + 1000*tv(x)", (4000, 1)));
    assert_eq!(solution.method, "structured interior point");
    assert_near(solution.primal_value, 4000.0 * random(4000, 1).variance());
}
