//! Derivations as they print. Adding a test is adding a problem file, or a line to `functions.txt`.

use fenchel::analysis::{self, Prox};
use fenchel::duality::Dual;
use fenchel::model::{Formula, Inputs, Problem};
use fenchel::render;
use fenchel::solve::{self, Options};
use std::fmt::Write;

fn read(text: &str) -> Problem {
    Problem::read(text, &Inputs::default()).unwrap_or_else(|errors| panic!("{text}\n{errors:?}"))
}

fn printed_dual(text: &str, shows_steps: bool) -> String {
    render::dual::document(&Dual::of(&read(text)).unwrap(), None, shows_steps).problem_file()
}

#[test]
fn duals_with_symbolic_parameters() {
    insta::glob!("problems/*.fen", |path| {
        let text = std::fs::read_to_string(path).unwrap();
        let dual = printed_dual(&text, text.contains("with its steps"));
        insta::assert_snapshot!(dual);
        Dual::of(&read(&dual)).unwrap_or_else(|error| panic!("the printed dual is refused: {error}\n{dual}"));
    });
}

#[test]
fn conjugates_and_prox_maps_with_symbolic_parameters() {
    let mut table = String::new();
    for text in include_str!("functions.txt").lines() {
        let formula =
            Formula::read(text, "x", None, &Inputs::default()).unwrap_or_else(|errors| panic!("{text}: {errors:?}"));
        let conjugate = analysis::conjugate(&formula).unwrap();
        let prox = Prox::of(&formula, None, false).unwrap().map;
        let assumed: Vec<String> = conjugate.assumptions.iter().map(ToString::to_string).collect();
        writeln!(
            table,
            "{text}\n  conj: {}\n  prox: {}\n  if:   {}",
            conjugate.formula,
            prox.formula,
            assumed.join(", ")
        )
        .unwrap();
    }
    insta::assert_snapshot!(table);
}

/// With `g*(A'*y)` in place of `g*(-A'*y)`, these duals would give 0 and 1/2.
#[test]
fn the_sign_matters_when_g_is_not_even() {
    for (bound, optimum) in [("<=", 0.5), (">=", 0.0)] {
        let dual = printed_dual(&format!("param A = 1; var x\nminimize (A*x - 1)^2/2 + indicator(x {bound} 0)"), false);
        let value = solve::solve(&read(&dual), &Options::default(), &mut |_| {}).unwrap().primal_value;
        assert!((value - optimum).abs() < 1e-8, "{dual} gives {value}");
    }
}
