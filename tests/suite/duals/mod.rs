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
    for (bound, expected) in [("<=", 0.5), (">=", 0.0)] {
        let dual = printed_dual(&format!("param A = 1; var x\nminimize (A*x - 1)^2/2 + indicator(x {bound} 0)"), false);
        let value = optimum(&dual);
        assert!((value - expected).abs() < 1e-8, "{dual} gives {value}");
    }
}

fn optimum(text: &str) -> f64 {
    let solution =
        solve::solve(&read(text), &Options::default(), &mut |_| {}).unwrap_or_else(|error| panic!("{text}\n{error}"));
    assert_eq!(solution.status, solve::Status::Optimal, "{text}");
    solution.primal_value
}

/// Each line of `spellings.txt` is variables, an objective and constraints, with a bar between them.
#[test]
fn problems_in_paper_spellings_have_the_optimum_of_their_printed_duals() {
    const DATA: &str =
        "param A = [1, 2, 0; 0, 1, -1; 2, -1, 1; 1, 1, 1]; param b = [1, -2, 3, 0.5]; param c = [1, -1, 2]
        param S = [2, 0.5, 0; 0.5, 1, 0.2; 0, 0.2, 3]";
    for line in include_str!("spellings.txt").lines() {
        let text = line.replacen(" | ", "\n", 1).replacen(" | ", "\nsubject to\n", 1).replace(" | ", "\n");
        let text = format!("{DATA}\n{text}");
        let (primal, dual) = (optimum(&text), optimum(&printed_dual(&text, false)));
        assert!((primal - dual).abs() <= 1e-6 * primal.abs().max(1.0), "{line}: {primal} and {dual}");
    }
}
