//! Right and wrong formulas for conjugates and prox maps.

use super::{is_as_expected, mark, said};
use fenchel::check::{Grade, Task};

/// A function, its parameters' values, and answers with what should be said of each.
pub type Case = (&'static str, &'static str, &'static [(&'static str, &'static str)]);

/// The first answer to each is right.
#[rustfmt::skip]
pub const CONJUGATES: &[Case] = &[
    ("1/2*||x||^2", "", &[("y'*y/2", "correct"), ("||y||^2", "a factor of 1/2"), ("-1/2*||y||^2", "a sign")]),
    ("lambda/2*||x||^2", "", &[("||y||^2/(2*lambda)", "correct"), ("lambda/2*||y||^2", "a parameter")]),
    ("lambda/2*||x||^2", "lambda=2", &[("||y||^2/4", "correct"), ("||y||^2/lambda", "a factor of 2")]),
    ("lambda*norm1(x)", "", &[
        ("indicator(-lambda <= y <= lambda)", "correct"), ("indicator(norm_inf(y) <= 1/lambda)", "a parameter"),
        ("indicator(norm1(y) <= lambda)", "the wrong dual norm"), ("0", "the domain is missing"),
    ]),
    ("var x[3]; norm(x, 3)", "", &[
        ("indicator(sum(abs(y)^1.5) <= 1)", "correct"), ("indicator(norm(y, 3) <= 1)", "the wrong dual norm"),
    ]),
    ("exp(x)", "", &[
        ("y*log(y) - y", "correct"), ("piecewise(y > 0: y*(log(y) - 1), y == 0: 0)", "correct"),
        ("piecewise(y > 0: y*(log(y) - 1))", "wrong"), ("y*log(y) + y", "a sign"), ("x*log(x) - x", "correct"),
    ]),
    ("-log(x)", "", &[("-1 - log(-y)", "correct"), ("-log(-y)", "a constant"), ("-1 - log(y)", "a sign")]),
    ("-log(x)", "", &[("log(-1/y) - 1", "correct")]),
    ("cosh(x)", "", &[("y*log(y + sqrt(1 + y^2)) - sqrt(1 + y^2)", "correct")]),
    ("pos(x)", "", &[("indicator(abs(y - 1/2) <= 1/2)", "correct"), ("-indicator(0 <= y <= 1)", "wrong")]),
    ("abs(x)^p/p", "", &[("abs(y)^(p/(p - 1))*(p - 1)/p", "correct"), ("abs(y)^p/p", "wrong")]),
    ("var x[2]; -geo_mean(x)", "", &[
        ("indicator(y <= 0, y[1]*y[2] >= 1/4)", "correct"),
        ("indicator(y[1]*y[2] >= 1/4)", "wrong"),
    ]),
    ("var x[2]; max(x[1], 2*x[2], 0)", "", &[("indicator(y >= 0, y[1] + y[2]/2 <= 1)", "correct")]),
    ("def f(z) convex; var x[n]; f(2*x - 1)", "", &[
        ("conj(f)(y/2) + sum(y)/2", "correct"), ("conj(f)(2*y) + sum(y)/2", "wrong"),
        ("conj(f)(y/2) - sum(y)/2", "a sign"),
    ]),
    ("inv_pos(x)", "", &[("-2*sqrt(-y)", "correct"), ("-2*sqrt(abs(y))", "the domain is missing")]),
    ("logistic(x)", "", &[("y*log(y) + (1 - y)*log(1 - y)", "correct"), ("y*log(y)", "wrong")]),
    ("sqrt(1 + x^2)", "", &[("-sqrt(1 - y^2)", "correct"), ("-sqrt(1 - y^2/2)", "wrong")]),
    ("huber(x, 1)", "", &[("y^2/4 + indicator(abs(y) <= 2)", "correct"), ("y^2/4", "the domain is missing")]),
    ("abs(x - 3)", "", &[("3*y + indicator(y^2 <= 1)", "correct"), ("-3*y + indicator(abs(y) <= 1)", "a sign")]),
    ("x^2/2 + abs(x)/1000", "", &[("pos(abs(y) - 0.001)^2/2", "correct"), ("(abs(y) - 0.001)^2/2", "a positive part")]),
    ("x^2 + indicator(x <= 4000)", "", &[
        ("piecewise(y <= 8000: y^2/4, else: 4000*y - 4000^2)", "correct"),
        ("y^2/4", "wrong"),
    ]),
    ("abs(x)^p/p", "p=3", &[("2/3*abs(y)^(3/2)", "correct"), ("0.6667*abs(y)^(3/2)", "wrong")]),
    ("a'*x + 2", "a=[0.3, -0.7]", &[
        ("indicator(y == a) - 2", "correct"), ("indicator(y == -a) - 2", "a sign"),
        ("indicator(sum(y) == sum(a)) - 2", "the domain is too large"),
    ]),
    ("max(x)", "", &[
        ("indicator(y >= 0, sum(y) == 1)", "correct"), ("indicator(sum(y) == 1)", "the domain is too large"),
        ("indicator(y >= 0, sum(y) <= 1)", "wrong"), ("indicator(norm1(y) <= 1, sum(y) == 1)", "correct"),
    ]),
    ("log_sum_exp(x)", "", &[
        ("sum(y .* log(y)) + indicator(sum(y) == 1)", "correct"), ("-sum(entr(y))", "the domain is missing"),
    ]),
    ("1/2*x'*Q*x + b'*x", "", &[
        ("1/2*(y - b)'*inv(Q)*(y - b)", "correct"), ("1/2*(y + b)'*inv(Q)*(y + b)", "a sign"),
        ("1/2*(y - b)'*Q*(y - b)", "an inverse"),
    ]),
    ("indicator(l <= x <= u)", "l=[-1, 0.5] & u=[2, 3]", &[("u'*pos(y) - l'*neg(y)", "correct"), ("u'*y", "wrong")]),
    ("indicator(x >= 0)", "", &[("indicator(y <= 0)", "correct"), ("indicator(y >= 0)", "a sign")]),
    ("var x[3]; sum_largest(x, 2)", "", &[
        ("indicator(0 <= y <= 1, sum(y) == 2)", "correct"),
        ("indicator(y >= 0, sum(y) == 2)", "the domain is too large"),
    ]),
    ("var x[2, 2] symmetric; -log_det(x)", "", &[("-log_det(-y) - 2", "correct"), ("-log_det(-y)", "a constant")]),
    ("var x[2, 2] symmetric; lambda_max(x)", "", &[
        ("indicator(y >> 0, trace(y) == 1)", "correct"), ("indicator(y >= 0, trace(y) == 1)", "wrong"),
        ("indicator(trace(y) == 1)", "the domain is too large"),
    ]),
    ("var x[2, 3]; norm_nuc(x)", "", &[
        ("indicator(sigma_max(y) <= 1)", "correct"),
        ("indicator(norm_fro(y) <= 1)", "wrong"),
    ]),
    ("norm0(x) + 1/2*||x||^2", "", &[("sum(pos(y.^2/2 - 1))", "correct"), ("pos(||y||^2/2 - 1)", "wrong")]),
    ("exp(x) + x^4", "", &[
        ("supremum(u*y - exp(u) - u^4 over u)", "correct"),
        ("y*log(y) - y + 3*abs(y/4)^(4/3)", "wrong"),
    ]),
    ("var x[n]; norm1(x)", "", &[
        ("var y[n]; indicator(norm_inf(y) <= 1)", "correct"),
        ("indicator(norm1(y) <= n)", "wrong"),
    ]),
];

#[rustfmt::skip]
pub const PROX_MAPS: &[Case] = &[
    ("lambda*norm1(x)", "", &[
        ("sign(x) .* pos(abs(x) - t*lambda)", "correct"), ("soft_threshold(x, lambda)", "correct"),
        ("sign(x) .* (abs(x) - t*lambda)", "a positive part"), ("soft_threshold(x, t/lambda)", "a parameter"),
    ]),
    ("x^2", "", &[("x/(1 + 2*t)", "correct"), ("x/(1 + t)", "a factor of 2")]),
    ("norm2(x)", "", &[("pos(1 - t/||x||)*x", "correct"), ("soft_threshold(x, t)", "wrong")]),
    ("-log(x)", "", &[("(x + sqrt(x^2 + 4*t))/2", "correct"), ("(x - sqrt(x^2 + 4*t))/2", "a sign")]),
    ("indicator(0 <= x <= 3)", "", &[("minimum(maximum(x, 0), 3)", "correct"), ("pos(x)", "wrong")]),
    ("norm0(x)", "", &[
        ("hard_threshold(x, sqrt(2*t))", "correct"), ("piecewise(x.^2 >= 2*t: x, else: 0)", "correct"),
        ("hard_threshold(x, t)", "wrong"),
    ]),
];

fn check(task: Task<'_>, cases: &[Case]) {
    let mut faults = Vec::new();
    for (function, values, answers) in cases {
        for (answer, expected) in *answers {
            match mark(task, function, values, answer) {
                Some(grade) if is_as_expected(&grade, expected) => {}
                grade => faults.push(format!("{function}: {answer}: {:?}", grade.as_ref().map(said))),
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn conjugates_are_marked_and_their_slips_named() {
    check(Task::Conjugate, CONJUGATES);
}

#[test]
fn prox_maps_are_marked_and_their_slips_named() {
    check(Task::Prox(None), PROX_MAPS);
    check(
        Task::Prox(Some("3")),
        &[("abs(x)", "", &[("soft_threshold(x, 3)", "correct"), ("soft_threshold(x, 1)", "wrong")])],
    );
}

#[test]
fn envelopes_are_marked() {
    let answers = &[("abs(x) + indicator(abs(x) <= 1)", "correct"), ("abs(x)", "the domain is missing")];
    check(Task::Envelope, &[("nonzero(x) + indicator(-1 <= x <= 1)", "", answers)]);
}

#[test]
fn a_counterexample_is_plain_and_has_both_values() {
    let Some(Grade::Wrong { counterexample, .. }) = mark(Task::Conjugate, "x^2/2", "", "y^2") else { panic!() };
    let values = [&counterexample.at[0].1, &counterexample.yours, &counterexample.right];
    assert_eq!(values.map(|value| value.as_scalar()), [Some(1.0), Some(1.0), Some(0.5)]);
}
