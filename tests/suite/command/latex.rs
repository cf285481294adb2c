//! The LaTeX of formulas, and that everything printed compiles.

use super::{examples, folder_with, run, shell};
use fenchel::render::latex::{formula, label, prose};
use fenchel::render::{Document, Line};

#[test]
fn formulas_keep_their_meaning() {
    for (text, expected) in [
        ("-1/2*||A'*y||_inf^2", r"-\frac{1}{2} \|A^{\top} y\|_{\infty}^{2}"),
        ("a - (b - c)", "a - (b - c)"),
        ("X'*(y .* alpha)", r"X^{\top} (y \odot \alpha)"),
        ("1/(2*lambda)*x1^2", r"\frac{1}{2 \lambda} x_{1}^{2}"),
        ("(-x)^(3/2)", "(-x)^{3/2}"),
        ("(x')'", r"(x^{\top})^{\top}"),
        ("2*3", r"2 \cdot 3"),
        ("sum(x)*c", r"\left( \sum_{i} x_{i} \right) c"),
        ("conj(g)(-A'*y)", r"g^{*}(-A^{\top} y)"),
        ("0 < p <= 1", r"0 < p \le 1"),
        (
            "y^2 + indicator(y >= 0)",
            r"\begin{cases} y^{2} & \text{if } y \ge 0 \\ +\infty & \text{otherwise} \end{cases}",
        ),
    ] {
        assert_eq!(formula(text), expected);
    }
    assert_eq!(label("f**(x) - t*(f*(y) + 1)"), "f^{**}(x) - t (f^{*}(y) + 1)");
    assert_eq!(label("g*"), "g^{*}");
}

#[test]
fn a_long_sum_breaks_between_its_terms() {
    let sum = (1..=30).map(|term| format!("||x - {term}||")).collect::<Vec<_>>().join(" + ");
    let latex = Document::default().lines([Line::equation("f(x)", sum)]).latex();
    let rows: Vec<&str> = latex.lines().filter(|row| row.contains('&')).collect();
    assert!(rows.len() > 3 && rows[1..].iter().all(|row| row.starts_with(r"  & \qquad {} + \|x - ")), "{latex}");
}

#[test]
fn text_stays_text() {
    assert_eq!(prose(r"\input{a_b} 5% `\x$`"), r"\textbackslash{}input\{a\_b\} 5\% $\text{\textbackslash{}x\$}$");
}

#[test]
fn everything_compiles() {
    let folder = folder_with(&[]);
    if shell(folder.path(), "command -v pdflatex").code != Some(0) {
        assert!(std::env::var_os("CI").is_none(), "CI must have pdflatex");
        return eprintln!("skipped: pdflatex is not installed");
    }
    let mut body = String::new();
    let mut add = |args: &[&str]| body += &run(&[args, &["--latex"]].concat()).out;
    for example in examples().iter().map(|name| format!("example:{name}")) {
        add(&["dual", &example, "--steps"]);
        add(&["solve", &example]);
    }
    fenchel::atoms::all().for_each(|atom| add(&["atoms", atom.name]));
    for function in ["3*exp(2*x - 1)", "größe_1*||x - x_0||_1", "exp(x) + x^4", "max(x^2, 2*x + 3)", "norm_nuc(x)"] {
        add(&["conj", function, "--steps"]);
        add(&["prox", function, "--steps"]);
    }
    assert!(body.matches("align*").count() > 200);
    let page = format!("\\documentclass{{article}}\\usepackage{{amsmath}}\\begin{{document}}\n{body}\\end{{document}}");
    std::fs::write(folder.path().join("all.tex"), page).unwrap();
    let ran = shell(folder.path(), "pdflatex -halt-on-error -interaction=nonstopmode -draftmode all.tex");
    assert_eq!(ran.code, Some(0), "{}", &ran.out[ran.out.find("\n!").unwrap_or(0)..]);
}
