//! How each spelling is read.

use super::tree::show;
use fenchel::syntax::ast::{ExprKind, StatementKind};
use fenchel::syntax::{MAX_NESTING, decode, parse, parse_problem};

fn read(text: &str) -> String {
    parse(text).map_or_else(|errors| format!("{errors:?}"), |statements| show(&statements))
}

fn assert_read(cases: &[(&str, &str)]) {
    let wrong: Vec<_> =
        cases.iter().filter(|(text, tree)| read(text) != *tree).map(|case| (case, read(case.0))).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn operators_bind_as_on_paper() {
    assert_read(&[
        ("-x^2", "(-(x^2))"),
        ("1/2*x + y - 3", "((1 / 2 * x) + y - 3)"),
        ("2^-1*x", "((2^(-1)) * x)"),
        ("x^2^3", "(x^(2^3))"),
        ("x^(4/3)", "(x^(4 / 3))"),
        ("x^{n + 1}", "(x^(n + 1))"),
        ("2.*x + 1./x + 2.^x + 6. + .5e-3", "((2 .* x) + (1 ./ x) + (2.^x) + 6. + .5e-3)"),
        ("x.^2'*w", "((x.^2)' * w)"),
        ("a*-b", "(a * (-b))"),
        ("X[i, :]'*x[2:end]", "(X[i, :]' * x[2:end])"),
        ("A.T @ x**2", "(A' * (x^2))"),
        ("s.T*x + c^T*x + A^{T}.'", "((s' * x) + (c' * x) + A'')"),
        ("x**T", "(x^T)"),
    ]);
}

#[test]
fn products_need_no_star_where_there_is_one_reading() {
    assert_read(&[
        ("2x^2 - 3(x + 1)", "((2 * (x^2)) - (3 * (x + 1)))"),
        ("-2exp(x) + 2e1 + 2e", "(((-2) * exp(x)) + 2e1 + (2 * e))"),
        ("0.5||x||^2", "(0.5 * (Norm(x)^2))"),
        ("(1/2)x'Q*x", "((1 / 2) * x' * Q * x)"),
        ("c^T x", "(c' * x)"),
        ("(-a^2)x + x^(2)y", "(((-(a^2)) * x) + ((x^2) * y))"),
        ("2x/3", "(2 * x / 3)"),
        ("<c, x> + <A*x, x + 1>", "(dot(c, x) + dot((A * x), (x + 1)))"),
        (
            "s.t. <c,x>>=1, <c,x>=1, <c,x>==1, 1=<c,x>",
            "_: dot(c, x) >= 1; _: dot(c, x) == 1; _: dot(c, x) == 1; _: 1 == dot(c, x)",
        ),
    ]);
}

#[test]
fn bars_pair_up() {
    assert_read(&[
        ("|x|", "Abs(x)"),
        ("||x||", "Norm(x)"),
        ("|a|*|b|", "(Abs(a) * Abs(b))"),
        ("|a||b|", "(Abs(a) * Abs(b))"),
        ("||x| - 1|", "Abs((Abs(x) - 1))"),
        ("|1 - |x||", "Abs((1 - Abs(x)))"),
        ("|1 - 2|x||", "Abs((1 - (2 * Abs(x))))"),
        ("||x| - |y||", "Abs((Abs(x) - Abs(y)))"),
        ("|||x|||_1", "Norm(Abs(x), 1)"),
        ("|| |x| ||_1", "Norm(Abs(x), 1)"),
        ("|||x|| - 1|", "Abs((Norm(x) - 1))"),
        ("|||x||_1|", "Abs(Norm(x, 1))"),
        ("|||x| - 1||_inf", "Norm((Abs(x) - 1), inf)"),
        ("||x - 2||*||y||", "(Norm((x - 2)) * Norm(y))"),
        ("||X||_* + ||X||_**2 + ||X||_{*}", "(Nuclear(X) + (Nuclear(X) * 2) + Nuclear(X))"),
        ("||x||_2^2 + ||x||^2_2 + ||X||^{2}_F", "((Norm(x, 2)^2) + (Norm(x, 2)^2) + (Frobenius(X)^2))"),
        ("||x||_1.5 + ||x||_(3/2) + ||x||_p^p", "(Norm(x, 1.5) + Norm(x, (3 / 2)) + (Norm(x, p)^p))"),
    ]);
}

#[test]
fn typeset_text_reads_as_its_plain_spelling() {
    for (typeset, plain) in [
        ("½·‖A·x − b‖₂² + λ‖x‖₁", "(1/2)*||A*x - b||_2^2 + lambda*||x||_1"),
        ("½‖x‖²₂ + ‖x‖∞ + ‖x‖_∞ + ‖x‖ₚ", "(1/2)*||x||_2^2 + ||x||_inf + ||x||_inf + ||x||_p"),
        ("cᵀx₁ + Σ⁻¹ + µ + ϵ + π + λ_max(𝑋) + 1e−3", "c'*x1 + Sigma^-1 + mu + epsilon + pi + lambda_max(X) + 1e-3"),
        ("⟨c, x⟩ + x’\u{a0}*\ty + ∞ + Inf", "dot(c, x) + x'*y + inf + inf"),
        ("load(“a.csv”, target=‘y’, drop=['i', 'j'])", r#"load("a.csv", target="y", drop=["i", "j"])"#),
        ("\u{feff}s.t. 0 ≤ x ≤ 1\r\nX ⪰ 0\rx ∈ [0, 1]", "subject to\n0 <= x <= 1\nX >> 0\n0 <= x <= 1"),
    ] {
        assert_eq!(read(typeset), show(&parse(plain).unwrap()));
    }
}

#[test]
fn literals_follow_matlab_and_numpy() {
    assert_read(&[
        ("[1 2; 3 -4]", "[1, 2; 3, (-4)]"),
        ("[3 - 4]", "[(3 - 4)]"),
        ("[3-4 +1]", "[(3 - 4), 1]"),
        ("[1, 3 -4]", "[1, (3 - 4)]"),
        ("[a (b) max(1, 2) -x[1] 2y |a| |b|]", "[a, b, max(1, 2), (-x[1]), (2 * y), Abs(a), Abs(b)]"),
        ("[\n 1 2 # first\n -3 4\n]", "[1, 2; (-3), 4]"),
        ("[1, 2,\n 3, 4,]", "[1, 2, 3, 4]"),
        ("[1, 2;\n 3, 4;\n]", "[1, 2; 3, 4]"),
        ("[1 +\n 2, 3\n 4 ...\n 5]", "[(1 + 2), 3; 4, 5]"),
        ("[[1, 2],\n [3, 4]]", "[1, 2; 3, 4]"),
        ("[[1 2]\n [3 4]]", "[1, 2; 3, 4]"),
        ("[[1], [2]]", "[1; 2]"),
        ("[[1, 2]]", "[1, 2]'"),
        ("[A [1; 2]]", "[A, [1; 2]]"),
    ]);
}

#[test]
fn declarations() {
    assert_read(&[
        ("var x[n - 1] >= 0, t, X[n, n] PSD", "var x[(n - 1)] >= 0, t, X[n][n] Psd"),
        ("var x[n] in [0, 1]", "var x[n] >= 0 <= 1"),
        ("param lambda > 0 = 2", "param lambda > 0 = 2"),
        ("param Q[n, n] pd = eye(n);", "param Q[n][n] Pd = eye(n)"),
        ("param a = 1, b = 2", "param a = 1; param b = 2"),
        (
            r#"param A[m, n], b[m] = load("C:\a#.csv", target="y")"#,
            r#"param A[m][n], b[m] = load("C:\a#.csv", target="y")"#,
        ),
        ("assume 0 < p <= 1, q != 2", "assume 0 < p <= 1, q != 2"),
        ("def f(z) convex; DEF N(x) norm; Let r = 1", "def f(z) Convex; def N(x) Norm; let r = 1"),
        ("def f(t, a) = piecewise(t < a: 0, else: t)", "def f(t, a) Piecewise(t < a: 0, else: t)"),
        ("var VaR, In; s.t. VaR >= In", "var VaR, In; _: VaR >= In"),
    ]);
}

#[test]
fn special_calls() {
    assert_read(&[
        ("sum(X[i, j] for i in 1:m, j in 1:n)", "sum(X[i, j] for i in 1:m for j in 1:n)"),
        ("indicator(x in [0, 1], sum(x) = 1)", "Indicator(0 <= x <= 1, sum(x) == 1)"),
        ("conj(f)(-y)", "Conjugate(f, (-y))"),
        ("infimum(u + t over u[n] >= 0, t where u <= t, t <= 1)", "Minimize((u + t); u[n] >= 0, t; u <= t, t <= 1)"),
        ("argmin(u over u where u >= 0)", "Argmin(u; u; u >= 0)"),
        ("supremum(2u over u)", "Maximize((2 * u); u; )"),
    ]);
}

#[test]
fn statements_end_with_their_line() {
    assert_read(&[
        ("minimize x\n + y *\n z\n - (1\n + 2)", "Minimize (x + (y * z) - (1 + 2))"),
        ("MAXIMISE: x Subject To: x <= 1\n-x <= 1", "Maximize x; _: x <= 1; _: (-x) <= 1"),
        ("s.t. max: x = 1, b: y >= 0,\n let r = x\n r <= 1", "max: x == 1; b: y >= 0; let r = x; _: r <= 1"),
        ("s.t x[i] >= 0, for i = 1:n, x in [0, 1]", "_: x[i] >= 0 for i in 1:n; _: 0 <= x <= 1"),
    ]);
}

#[test]
fn min_and_max_are_keywords_or_functions() {
    assert_read(&[
        ("var x[3]; max(x)", "var x[3]; max(x)"),
        ("max (x) + 1", "(max(x) + 1)"),
        ("min -x", "Minimize (-x)"),
        ("min (x - 1)^2\ns.t. max(x) <= 1", "Minimize ((x - 1)^2); _: max(x) <= 1"),
        ("max min(x)", "Maximize min(x)"),
    ]);
    assert_eq!(show(&parse_problem("var x\nmin (x - 1)^2").unwrap()), "var x; Minimize ((x - 1)^2)");
}

#[test]
fn spans_are_bytes_of_the_text_as_given() {
    let text = "λ‖x‖₁ + (a − b)² + <c, x>";
    let StatementKind::Expression(sum) = parse(text).unwrap().remove(0).kind else { panic!("not an expression") };
    let ExprKind::Sum(terms) = sum.kind else { panic!("not a sum") };
    let written: Vec<_> = terms.iter().map(|(_, term)| &text[term.span.start..term.span.end]).collect();
    assert_eq!(written, ["λ‖x‖₁", "(a − b)²", "<c, x>"]);
}

#[test]
fn nesting_works_up_to_the_limit_and_is_refused_past_it() {
    for (open, close) in [("(", ")"), ("[", "]"), ("f(", ")"), ("|1 + ", "|"), ("-", ""), ("2^", ""), ("<a, ", " >")] {
        let nest = |depth: usize| parse(&format!("{}x{}", open.repeat(depth), close.repeat(depth)));
        assert!(nest(MAX_NESTING).is_ok(), "{open}");
        assert!(nest(100_000).unwrap_err()[0].message.contains("limit"), "{open}");
    }
    assert!(read(&format!("x{}", "'".repeat(100_000))).contains("limit"));
    assert!(parse(&vec!["2*x"; 100_000].join(" + ")).is_ok());
}

#[test]
fn utf16_and_byte_order_marks_are_decoded() {
    let units = || "\u{feff}param λ".encode_utf16();
    assert_eq!(decode(&units().flat_map(u16::to_le_bytes).collect::<Vec<_>>()), "param λ");
    assert_eq!(decode(&units().flat_map(u16::to_be_bytes).collect::<Vec<_>>()), "param λ");
    assert_eq!(decode("\u{feff}param λ".as_bytes()), "param λ");
}
