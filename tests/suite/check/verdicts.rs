//! Strong duality, attainment and exact values, against closed forms.

use fenchel::check::{Strength, Theorem, Verdict, verify};
use fenchel::model::{Inputs, Problem};
use fenchel::{Options, Value};

fn verdict(text: &str) -> Verdict {
    verify(&Problem::read(text, &Inputs::default()).unwrap(), &Options::default()).unwrap()
}

/// How the verdict on one case of a table differs from its first line.
fn faults(case: &str) -> Vec<String> {
    let (header, text) = case.split_once('\n').unwrap();
    let [name, strength, primal, dual, primal_attained, dual_attained, exact] =
        header.split(" | ").collect::<Vec<_>>()[..]
    else {
        panic!("{header}")
    };
    let found = verdict(text);
    let mut faults = Vec::new();
    let mut expect = |what: &str, expected: &str, found: String| {
        faults.extend((expected != "-" && expected != found).then(|| format!("{name}: {what} is {found}")));
    };
    expect("strong duality", strength, format!("{:?}", found.strength()).to_lowercase());
    expect("the exact value", exact, found.exact_value().map_or("none".into(), ToString::to_string));
    for (side, value, attained) in [(&found.primal, primal, primal_attained), (&found.dual, dual, dual_attained)] {
        let expected: f64 = value.parse().unwrap();
        let is_close = side.value == expected || (side.value - expected).abs() <= 1e-6 * expected.abs().clamp(1.0, 1e3);
        expect("an optimum", value, if is_close { value.into() } else { side.value.to_string() });
        expect(
            "attainment",
            attained,
            side.attainment.is_attained().map_or("unknown", |is| if is { "yes" } else { "no" }).into(),
        );
    }
    let mut parts = found.weak.sampled.iter().flat_map(|pair| pair.parts.clone().unwrap_or(vec![f64::NAN]));
    expect("weak duality", "true", (found.weak.holds() && parts.all(|part| part > -1e-5)).to_string());
    expect("KKT", "true", found.kkt.holds().to_string());
    faults
}

fn check_table(table: &str) {
    let faults: Vec<String> = table.split("\n== ").skip(1).flat_map(faults).collect();
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn convex_problems_get_their_known_verdicts() {
    check_table(include_str!("convex.txt"));
}

#[test]
fn problems_that_are_not_convex_get_their_known_verdicts() {
    check_table(include_str!("nonconvex.txt"));
}

#[test]
fn a_slater_point_is_strictly_feasible() {
    let found = verdict("var x[2]; minimize x[1]; subject to ||x - [5, 5]||^2 <= 1/100; x[1] == x[2] + 1/10");
    let x = found.witness[0].1.entries(1).unwrap();
    assert_eq!(found.theorem, Theorem::Slater);
    assert!((x[0] - 5.0).hypot(x[1] - 5.0) < 0.1 && (x[0] - x[1] - 0.1).abs() < 1e-14, "{x:?}");
}

#[test]
fn a_sensitivity_is_the_slope_of_the_optimum() {
    for sense in ["minimize (x - 3)^2 + y^2", "maximize -(x - 3)^2 - y^2"] {
        for (relation, side) in [("<=", 1.0), ("==", 1.0), (">=", 5.0), ("==", 5.0)] {
            let at = |side: f64| verdict(&format!("var x, y; {sense}; subject to x + y {relation} {side}"));
            let slope = (at(side + 0.25).primal.value - at(side - 0.25).primal.value) / 0.5;
            assert!(matches!(at(side).kkt.prices[0].sensitivity, Value::Scalar(rate) if (rate - slope).abs() < 1e-9));
        }
    }
}

/// Programs built around a chosen solution, with ties and repeated rows, so that the exact optimum is known.
#[test]
fn planted_quadratic_programs_get_their_exact_values() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..60 {
        let (n, m) = (random.usize(2..5), random.usize(2..8));
        let mut draw =
            |count: usize, low: i64, high: i64| (0..count).map(|_| random.i64(low..=high)).collect::<Vec<_>>();
        let (x, root, slacks) = (draw(n, -3, 3), draw(n, -1, 1), draw(m, -2, 2));
        let (rows, weights) = ((0..m).map(|_| draw(n, -2, 2)).collect::<Vec<_>>(), draw(m, 0, 2));
        let dot = |a: &[i64], b: &[i64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<i64>();
        let bounds: Vec<i64> = rows.iter().zip(&slacks).map(|(row, slack)| dot(row, &x) + slack.max(&0)).collect();
        let pull = |j: usize| (0..m).filter(|i| slacks[*i] <= 0).map(|i| weights[i] * rows[i][j]).sum::<i64>();
        let cost: Vec<i64> = (0..n).map(|j| -2 * dot(&root, &x) * root[j] - pull(j)).collect();
        let text =
            format!("var x[{n}]; minimize (({root:?}'*x)^2 + {cost:?}'*x)/7; subject to {rows:?}*x <= {bounds:?}");
        let (found, top) = (verdict(&text), dot(&root, &x).pow(2) + dot(&cost, &x));
        let expected = if top % 7 == 0 { (top / 7).to_string() } else { format!("{top}/7") };
        assert_eq!(found.strength(), Strength::Holds, "{text}");
        for side in [&found.primal, &found.dual] {
            assert_eq!(side.exact.as_ref().map(ToString::to_string), Some(expected.clone()), "{text}");
        }
    }
}
