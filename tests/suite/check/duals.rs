//! Right and wrong duals.

use super::{is_as_expected, said};
use fenchel::Options;
use fenchel::check::{Written, mark_dual};
use fenchel::model::Inputs;

fn check(primal: &str, answers: &[(&str, &str)]) {
    let inputs = &Inputs::default();
    let fault = |(text, expected): &(&str, &str)| {
        let grade = mark_dual(Written { text: primal, inputs }, Written { text, inputs }, &Options::default()).unwrap();
        (!is_as_expected(&grade, expected)).then(|| format!("{text}: {}", said(&grade)))
    };
    let faults: Vec<String> = answers.iter().filter_map(fault).collect();
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn a_lasso_dual_may_have_other_names_signs_and_scales() {
    let data = "param A = [1, 2; 0, 1; 2, -1]; param b = [3, 1, 4]; param lambda = 3";
    for data in [data, "param A[m, n], b[m], lambda > 0"] {
        let sizes = if data.contains("[m") { ("n", "m") } else { ("2", "3") };
        let answer = |objective: &str, bound: &str| format!("var u[{}]; {objective}; subject to {bound}", sizes.1);
        let ball = "||A'*u||_inf <= lambda";
        let answers = [
            (answer("maximize -1/2*||u||^2 - b'*u", ball), "correct"),
            (answer("maximize 1/2*||b||^2 - 1/2*||b - u||^2", ball), "correct"),
            (answer("minimize 1/2*||u||^2 + b'*u", ball), "correct"),
            (answer("maximize lambda*b'*u - lambda^2/2*||u||^2", "||A'*u||_inf <= 1"), "correct"),
            (answer("maximize -||u||^2 - b'*u", ball), "a factor"),
            (answer("maximize -1/2*||u||^2 - b'*u", "||A'*u||_1 <= lambda"), "the wrong dual norm"),
            (answer("maximize -1/2*||u||^2 - b'*u", "||A'*u||_inf <= 1/lambda"), "a parameter"),
            (answer("maximize 1/2*||u||^2 - b'*u", ball), "it should be the other"),
            (answer("maximize -1/2*||b - u||^2", ball), "a constant"),
        ];
        let primal = format!("{data}; var x[{}]; minimize 1/2*||A*x - b||^2 + lambda*||x||_1", sizes.0);
        check(&primal, &answers.iter().map(|(text, expected)| (&**text, *expected)).collect::<Vec<_>>());
    }
}

#[test]
fn the_sign_inside_the_second_conjugate_matters() {
    let answers = [
        ("var y; maximize -y^2/2 - y; subject to -y >= 0", "correct"),
        ("var y; maximize -y^2/2 - y; subject to y >= 0", "a sign"),
    ];
    check("var x; minimize (x - 1)^2/2 + indicator(x <= 0)", &answers);
}

#[test]
fn unspecified_functions_get_examples() {
    let answers = [
        ("var v[m]; maximize -conj(f)(v) - conj(g)(-A'*v)", "correct"),
        ("var v[m]; maximize -conj(f)(-v) - conj(g)(A'*v)", "correct"),
        ("var v[m]; maximize -conj(f)(v) - conj(g)(A'*v)", "a sign"),
        ("var v[m]; maximize -f(v) - conj(g)(-A'*v)", "wrong"),
    ];
    check("def f(z) convex; def g(z) convex; param A[m, n]; var x[n]; minimize f(A*x) + g(x)", &answers);
}

#[test]
fn a_linear_dual_may_keep_or_drop_its_slacks() {
    let primal = "var x1, x2; maximize 5*x1 + 4*x2; subject to 3*x1 + x2 <= 7; x1 + 2*x2 <= 5; x1 >= 0; x2 >= 0";
    let answers = [
        ("var p, q; minimize 7*p + 5*q; subject to 3*p + q >= 5; p + 2*q >= 4; p >= 0; q >= 0", "correct"),
        ("var q, p; minimize 7*p + 5*q; subject to 3*p + q >= 5; p + 2*q >= 4; p >= 0; q >= 0", "correct"),
        ("var y[2]; minimize [7, 5]'*y; subject to [3, 1; 1, 2]*y >= [5, 4]; y >= 0", "correct"),
        ("var y[2], s[2]; minimize [7, 5]'*y; subject to [3, 1; 1, 2]*y - s == [5, 4]; y >= 0; s >= 0", "correct"),
        ("var y[2]; minimize [7, 5]'*y; subject to [3, 1; 1, 2]*y >= [5, 4]", "the constraint `y >= 0` is missing"),
        ("var y[2]; minimize [7, 5]'*y; subject to [3, 1; 1, 2]*y <= [5, 4]; y >= 0", "a sign"),
        ("var y[2]; maximize [7, 5]'*y; subject to [3, 1; 1, 2]*y >= [5, 4]; y >= 0", "it should be the other"),
        ("var y; minimize y; subject to y >= 77/5", "unknown"),
    ];
    check(primal, &answers);
}

#[test]
fn a_dual_may_eliminate_more_than_the_derived_one() {
    let answers = [("var v; maximize -v - 2*exp(-v - 1)", "correct"), ("var v; maximize -v - 2*exp(-v)", "wrong")];
    check("var x[2]; minimize -sum(entr(x)); subject to sum(x) == 1", &answers);
    let answers = [("var v[2]; maximize [1, 2]'*v; subject to ||v|| <= 1; sum(v) == 0", "correct")];
    check("var x[2]; minimize ||x - [1, 2]||; subject to x[1] == x[2]", &answers);
}
