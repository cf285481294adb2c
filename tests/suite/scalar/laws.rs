//! Random functions, and the laws that their conjugates and prox maps must keep.

use super::{Derived, Function, is_close, least_on_grid, symbolic_step};
use fastrand::Rng;
use fenchel::calculus::Calculus;
use fenchel::calculus::scalar::{self, Convexity};
use fenchel::expr::{Evaluator, Expr, Interval, Number, Value};

const REACH: f64 = 4.0;

fn pick(rng: &mut Rng, choices: &[&str]) -> String {
    choices[rng.usize(..choices.len())].into()
}

/// `pattern`, with a weight for each `W`, a shift for each `S` and a line for each `U`.
fn filled(rng: &mut Rng, pattern: &str, weights: &[&str]) -> String {
    let fill = |letter: char| match letter {
        'W' => pick(rng, weights),
        'S' => pick(rng, &["0", "0", "1", "(-1)", "2", "(1/2)", "(-3/2)"]),
        'U' => pick(rng, &["x", "x", "x", "(-x)", "(x - 1)", "(2*x + 1)", "(1 - x/2)"]),
        other => other.into(),
    };
    pattern.chars().map(fill).collect()
}

const CONVEX: [&str; 10] = [
    "W*abs(U)",
    "W*pos(U)",
    "W*U^2",
    "W*huber(U, W)",
    "S*x",
    "W*hinge(U)^2",
    "max(U, S*x + S)",
    "pos(abs(U) - W)",
    "max(x^2, W)",
    "W*neg(U)",
];
const NOT_CONVEX: [&str; 8] = [
    "W*norm0(U)",
    "mcp(U, W, W)",
    "scad(x, W, 3)",
    "min(U^2, W)",
    "abs(abs(x) - W)",
    "-W*abs(U)",
    "piecewise(x <= S: W*x^2, else: S*x + S)",
    "min(abs(U), W)",
];
const CURVED: [&str; 14] = [
    "W*exp(U)",
    "-W*log(U + 1)",
    "-W*entr(U + 1)",
    "W*logistic(U)",
    "W*sqrt(W + U^2)",
    "W*abs(U)^3",
    "W*abs(U)^(3/2)",
    "W*inv_pos(U + 1)",
    "-W*sqrt(U + 1)",
    "W*cosh(U)",
    "W*U^4",
    "W*exp(abs(U))",
    "W*pos(U)^(5/2)",
    "-W*sqrt(4 - x^2)",
];
const NUMBERS: [&str; 5] = ["1", "2", "(1/2)", "3", "(3/4)"];
const NAMES: [&str; 4] = ["a", "b", "1", "2"];
const BOXES: [&str; 4] = ["-4 <= x <= 4", "abs(x) <= 3", "0 <= x <= 4", "-1/2 <= x <= 7/2"];

fn sum_of(rng: &mut Rng, kinds: &[&[&str]], weights: &[&str]) -> String {
    let patterns: Vec<String> = kinds.iter().map(|kind| pick(rng, kind)).collect();
    filled(rng, &patterns.join(" + "), weights)
}

fn bounded(rng: &mut Rng, kinds: &[&[&str]], weights: &[&str]) -> String {
    format!("{} + indicator({})", sum_of(rng, kinds, weights), pick(rng, &BOXES))
}

fn assert_is_conjugate(f: &Function, found: &Derived, parameters: &Evaluator<'_>, rng: &mut Rng) {
    for y in [0.0, 1.0, 3.0 * rng.f64() - 1.5, 16.0 * rng.f64() - 8.0] {
        let (expected, value) =
            (-least_on_grid(&|x| f.value(x, parameters) - x * y, REACH), found.value(y, parameters));
        assert!(is_close(value, expected), "{}: {} is {value} at {y}, not {expected}", f.lambda.body, found.body);
    }
}

fn assert_is_prox(f: &Function, found: &Derived, step: f64, parameters: &Evaluator<'_>, rng: &mut Rng) {
    for x in [0.0, 3.0 * rng.f64() - 1.5, 12.0 * rng.f64() - 6.0] {
        let cost = |u: f64| step * f.value(u, parameters) + (u - x).powi(2) / 2.0;
        // Where the function jumps, the prox is that of its closure.
        let point = found.value(x, parameters);
        let nearby = [point, point - 1e-10, point + 1e-10, (point * 1024.0).round() / 1024.0];
        let reached = nearby.into_iter().filter(|u| (u - point).abs() < 1e-9).map(cost).fold(f64::INFINITY, f64::min);
        let least = least_on_grid(&cost, REACH);
        assert!(is_close(reached, least), "{}: {} costs {reached} at {x}, not {least}", f.lambda.body, found.body);
    }
}

/// Runs `test` on seeded random numbers.
fn for_seeds(count: u64, test: impl Fn(&mut Rng)) {
    (0..count).for_each(|seed| test(&mut Rng::with_seed(seed)));
}

#[test]
fn every_piecewise_quadratic_has_its_conjugate_and_prox() {
    for_seeds(60, |rng| {
        let second: &[&str] = if rng.bool() { &CONVEX } else { &NOT_CONVEX };
        let text = bounded(rng, &[&CONVEX, second], &NUMBERS);
        let (f, parameters) = (Function::read(&text), Evaluator::new());
        assert_is_conjugate(&f, &f.conjugate().unwrap_or_else(|| panic!("no conjugate of {text}")), &parameters, rng);
        let step = Number::fraction(rng.i128(1..8), 3);
        let prox = f.prox(&step.into()).unwrap_or_else(|| panic!("no prox of {text} with step {step}"));
        assert_is_prox(&f, &prox, step.value(), &parameters, rng);
    });
}

#[test]
fn a_curved_function_keeps_its_closed_form_under_kinks_and_bounds() {
    for_seeds(60, |rng| {
        let text = bounded(rng, &[&CURVED, &["S*x", "W*abs(U)", "W*pos(U)"]], &NUMBERS);
        let f = Function::read(&text);
        assert_is_conjugate(
            &f,
            &f.conjugate().unwrap_or_else(|| panic!("no conjugate of {text}")),
            &Evaluator::new(),
            rng,
        );
        if let Some(prox) = f.prox(&2.into()) {
            assert_is_prox(&f, &prox, 2.0, &Evaluator::new(), rng);
        }
    });
}

/// With no values, the engine cannot check its own result.
#[test]
fn results_in_names_hold_for_all_values_that_their_assumptions_allow() {
    let checked = std::cell::Cell::new(0);
    for_seeds(120, |rng| {
        let first = [&CONVEX[..], &NOT_CONVEX, &CURVED][rng.usize(..3)];
        let f = Function::read(&format!("param a > 0; param b > 0; {}", bounded(rng, &[first, &CONVEX], &NAMES)));
        let step = symbolic_step();
        let (conjugate, prox) = (f.conjugate(), f.prox(&step));
        for _ in 0..2 {
            let mut parameters = Evaluator::new();
            let values = [0; 3].map(|_| 0.25 * f64::from(rng.u8(1..12)));
            let names = [f.formula.scope.get("a").unwrap(), f.formula.scope.get("b").unwrap(), &step];
            names.into_iter().zip(values).for_each(|(name, value)| parameters.bind(name, Value::Scalar(value)));
            if let Some(found) = conjugate.as_ref().filter(|found| found.applies(&parameters)) {
                assert_is_conjugate(&f, found, &parameters, rng);
                checked.set(checked.get() + 1);
            }
            if let Some(found) = prox.as_ref().filter(|found| found.applies(&parameters)) {
                assert_is_prox(&f, found, values[2], &parameters, rng);
                checked.set(checked.get() + 1);
            }
        }
    });
    assert!(checked.get() > 150, "only {} results were checked", checked.get());
}

#[test]
fn a_convex_function_is_its_own_biconjugate_and_meets_fenchel_young_at_its_prox() {
    for_seeds(60, |rng| {
        let text = sum_of(rng, &[&CONVEX, &CONVEX], &NUMBERS);
        let (f, none) = (Function::read(&text), &Evaluator::new());
        let (once, prox) = (f.conjugate().expect(&text), f.prox(&Expr::from(1)).expect(&text));
        let twice = once.conjugate(&f.lambda.formal, &f.facts()).expect(&text);
        let reread = f.formula.scope.clone().read(&once.body.to_string(), &[("y", &once.variable)]).expect(&text);
        for _ in 0..5 {
            let x = 12.0 * rng.f64() - 6.0;
            assert!(is_close(twice.value(x, none), f.value(x, none)), "{text}: {} at {x}", twice.body);
            let (point, slope) = (prox.value(x, none), x - prox.value(x, none));
            // Rounding may leave the slope just outside the conjugate's domain.
            let dual = super::value(&reread, &once.variable, slope, &Evaluator::new().tolerant(0.0));
            assert!(is_close(f.value(point, none) + dual, point * slope), "{text}: {} at {x}", prox.body);
        }
    });
}

#[test]
fn the_biconjugate_is_the_convex_envelope() {
    for_seeds(40, |rng| {
        let text = bounded(rng, &[&NOT_CONVEX, &CONVEX], &NUMBERS);
        let (f, none) = (Function::read(&text), &Evaluator::new());
        let twice = f.conjugate().and_then(|once| once.conjugate(&f.lambda.formal, &f.facts())).expect(&text);
        // A convex function with the same conjugate is the envelope.
        let envelope = Function::read(&twice.body.to_string());
        assert_eq!(scalar::profile(&envelope.lambda, Interval::ALL, &f.facts()).convexity, Convexity::Convex, "{text}");
        for y in [0.0, 3.0 * rng.f64() - 1.5, 12.0 * rng.f64() - 6.0] {
            let [own, other] = [&f, &envelope].map(|f| least_on_grid(&|x| f.value(x, none) - x * y, REACH));
            assert!(is_close(own, other), "{text}: {} at slope {y}", twice.body);
        }
    });
}

#[test]
fn an_envelope_needs_no_conjugate_if_the_function_is_convex_or_has_two_wells() {
    let envelope = |text: &str| {
        let f = Function::read(text);
        scalar::envelope(&f.lambda, &Calculus::new(&f.facts())).map(|envelope| envelope.to_string())
    };
    assert_eq!(envelope("exp(x) + x^4").as_deref(), Some("exp(x) + x^4"));
    assert_eq!(envelope("x^4 - 2*x^2").as_deref(), Some("piecewise(abs(x) <= 1: -1, else: x^4 - 2*x^2)"));
    for other in ["x^4 - 2*x^2 + x", "x^2*(x^2 - 1)^2 + x^2/10", "piecewise(x > 0: x)", "-x^2"] {
        assert_eq!(envelope(other), None, "{other}");
    }
}

#[test]
fn convexity_is_proved_or_refuted_as_midpoints_have_it() {
    for_seeds(300, |rng| {
        let first = [&CONVEX[..], &CURVED][rng.usize(..2)];
        let second = [&CONVEX[..], &NOT_CONVEX, &["-W*x^2", "-W*exp(x)"]][rng.usize(..3)];
        let text = sum_of(rng, &[first, second], &NUMBERS);
        let (f, none) = (Function::read(&text), &Evaluator::new());
        let excess = |a: f64, b: f64| f.value(a.midpoint(b), none) - f.value(a, none).midpoint(f.value(b, none));
        match scalar::profile(&f.lambda, Interval::ALL, &f.facts()).convexity {
            Convexity::Refuted(a, b) => assert!(excess(a, b) > 0.0, "{text} at {a} and {b}"),
            Convexity::Convex => {
                let bad = (-128..128).map(|at| f64::from(at) / 16.0).find(|at| excess(*at, at + 0.125) > 1e-9);
                assert_eq!(bad, None, "{text} is not convex");
            }
            Convexity::Unknown => assert!(second != CONVEX, "{text} is convex"),
        }
    });
}

#[test]
fn the_numerical_minimum_is_global() {
    for_seeds(150, |rng| {
        let text = bounded(rng, &[&CURVED, &NOT_CONVEX, &["S*x", "-W*x^2", "W*U^2"]], &NUMBERS);
        let (f, none) = (Function::read(&text), &Evaluator::new());
        let (found, least) =
            (scalar::minimum(&f.lambda, 0, none).unwrap(), least_on_grid(&|x| f.value(x, none), REACH));
        assert!(is_close(found.value, least), "{text}: {found:?}, not {least}");
    });
}
