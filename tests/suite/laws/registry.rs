//! Every function in the registry, with no list of them here.

use fenchel::atoms;
use fenchel::expr::{Atom, Param};

/// A value for each name that an atom gives to a parameter.
fn sample(name: &str) -> &'static str {
    match name {
        "alpha" | "tau" | "beta" => "0.4",
        "p" | "gamma" => "3",
        "M" | "lambda" | "r" | "s" | "z" | "mu" | "q" => "1.5",
        "k" => "2",
        "w" => "[2, 1, 0.5]",
        "P" => "[2, 1, 0; 1, 3, 1; 0, 1, 1]",
        "A" => "[1, 2, 0; 0, 1, -1]",
        "b" => "[1, 2]",
        "g" => "sum_squares(x)",
        other => panic!("the law tests need a sample value for the parameter `{other}`"),
    }
}

fn call(atom: &Atom) -> String {
    let (declaration, first) = match atom.params[0] {
        (_, Param::Symmetric) => ("var x[3, 3] symmetric", "x"),
        (_, Param::Matrix) => ("var x[2, 3]", "x"),
        ("f", _) => ("var x[3]", "norm1(x)"),
        ("set", _) => ("var x[3]", "indicator(norm2(x - 1) <= 2)"),
        _ => ("var x[3]", "x"),
    };
    let others: String = atom.params[1..].iter().map(|(name, _)| format!(", {}", sample(name))).collect();
    format!("{declaration}; sum({}({first}{others}))", atom.name)
}

/// Whether the function, times `sign`, is accepted as convex.
fn is_convex(text: &str) -> bool {
    let problem = fenchel::model::Problem::read(&text.replacen("; ", "\nminimize ", 1), &Default::default());
    problem.is_ok_and(|problem| {
        fenchel::duality::Split::of(&problem).is_ok_and(|split| split.blocks.iter().all(|block| block.is_convex))
    })
}

#[test]
fn every_atom_obeys_the_laws() {
    let (mut checked, mut failures) = (0, Vec::new());
    let is_function =
        |title: &str| !["Data and sizes", "Kernel features", "Projections and prox maps", "Linear"].contains(&title);
    for group in atoms::GROUPS.iter().filter(|group| is_function(group.title)) {
        for atom in group.atoms.iter().filter(|atom| !matches!(atom.name, "clip" | "soft_threshold" | "hard_threshold"))
        {
            let (plain, negated) = (call(atom), call(atom).replacen("; ", "; -", 1));
            let text = match (is_convex(&plain), is_convex(&negated)) {
                (false, true) => negated,
                (false, false) if group.title != "Not convex" => {
                    assert_eq!(atom.curvature, fenchel::expr::Curvature::Neither, "`{plain}` is refused");
                    continue;
                }
                _ => plain,
            };
            checked += 1;
            failures.extend(super::check(&text, group.title != "Not convex", 1, 6).err());
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
    assert!(checked > 70, "only {checked} atoms were checked");
}
