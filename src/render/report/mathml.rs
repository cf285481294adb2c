//! Formulas as MathML, by way of their LaTeX.

use pulldown_latex::{Parser, RenderConfig, Storage, push_mathml};

/// What the converter leaves as it is inside text, with what that stands for in a page.
const ESCAPES: [(&str, &str); 13] = [
    ("\\#", "#"),
    ("\\$", "$"),
    ("\\%", "%"),
    ("\\&amp;", "&amp;"),
    ("\\_", "_"),
    ("\\{", "{"),
    ("\\}", "}"),
    ("\\textasciicircum{}", "^"),
    ("\\textasciitilde{}", "~"),
    ("\\textless{}", "&lt;"),
    ("\\textgreater{}", "&gt;"),
    ("\\textbar{}", "|"),
    ("\\textbackslash{}", "\\"),
];

/// The longest formula that is typeset. A browser would take long over more, and nobody would read it.
const LONGEST: usize = 20_000;

/// `latex` cut before each sign and relation that is outside all brackets, which is where a line may break.
fn pieces(latex: &str) -> Vec<&str> {
    let (mut pieces, mut depth, mut start) = (Vec::new(), 0, 0);
    for (place, letter) in latex.char_indices() {
        let rest = &latex[place..];
        let starts = |words: &[&str]| words.iter().any(|word| rest.starts_with(word));
        depth += i32::from(
            matches!(letter, '{' | '(' | '[') || starts(&["\\left(", "\\left[", "\\left|", "\\left\\", "\\begin"]),
        );
        depth -= i32::from(matches!(letter, '}' | ')' | ']') || starts(&["\\right", "\\end"]));
        if depth == 0 && starts(&[" + ", " - ", " = ", " \\le ", " \\ge "]) {
            pieces.push(&latex[std::mem::replace(&mut start, place)..place]);
        }
    }
    pieces.push(&latex[start..]);
    pieces
}

fn convert(latex: &str) -> Option<String> {
    let (storage, mut markup) = (Storage::new(), String::new());
    let events: Vec<_> = Parser::new(latex, &storage).collect();
    events.iter().all(Result::is_ok).then_some(())?;
    push_mathml(&mut markup, events.into_iter(), RenderConfig::default()).ok()?;
    Some(ESCAPES.iter().fold(markup, |markup, (escape, text)| markup.replace(escape, text)))
}

/// Markup in which all text is escaped, or `None` for a formula that is better left as text.
pub fn typeset(latex: &str, is_displayed: bool) -> Option<String> {
    (latex.len() <= LONGEST).then_some(())?;
    let style = if is_displayed { "\\displaystyle " } else { "" };
    // An empty group before a sign keeps the space around it.
    let piece =
        |(index, piece): (usize, &str)| convert(&format!("{style}{}{piece}", if index > 0 { "{}" } else { "" }));
    let pieces: Option<Vec<String>> = pieces(latex).into_iter().enumerate().map(piece).collect();
    pieces.map(|pieces| pieces.join("<wbr>")).or_else(|| piece((0, latex)))
}
