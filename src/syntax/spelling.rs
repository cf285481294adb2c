//! The plain spelling of typeset text.

use unicode_normalization::UnicodeNormalization;

/// In the order of their code points from `α`, where the final sigma has a place of its own.
const GREEK: [&str; 25] = [
    "alpha", "beta", "gamma", "delta", "epsilon", "zeta", "eta", "theta", "iota", "kappa", "lambda", "mu", "nu", "xi",
    "omicron", "pi", "rho", "sigma", "sigma", "tau", "upsilon", "phi", "chi", "psi", "omega",
];

/// The name that `written` stands for: `λ` is `lambda`, `Σ` is `Sigma`, `x₁` is `x1`, and `∞` and `Inf` are `inf`.
pub fn plain_name(written: &str) -> String {
    if matches!(written, "∞" | "Inf") {
        return "inf".into();
    }
    if written.is_ascii() {
        return written.into();
    }
    let mut plain = String::new();
    for letter in written.nfkc() {
        match letter {
            'α'..='ω' => plain.push_str(GREEK[letter as usize - 'α' as usize]),
            'Α'..='Ω' => {
                let (initial, rest) = GREEK[letter as usize - 'Α' as usize].split_at(1);
                plain.push_str(&initial.to_ascii_uppercase());
                plain.push_str(rest);
            }
            _ => plain.push(letter),
        }
    }
    plain
}
