//! Names and plain text, which stay text whatever they hold.

const GREEK: &str = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon \
                     phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega";

/// `text` with nothing in it that LaTeX would act on or lacks a glyph for.
pub fn escaped(text: &str) -> String {
    let escape = |letter: char| match letter {
        '#' | '$' | '%' | '&' | '_' | '{' | '}' => format!("\\{letter}"),
        '\\' => "\\textbackslash{}".into(),
        '^' => "\\textasciicircum{}".into(),
        '~' => "\\textasciitilde{}".into(),
        '<' => "\\textless{}".into(),
        '>' => "\\textgreater{}".into(),
        '|' => "\\textbar{}".into(),
        '"' => "''".into(),
        _ if letter.is_whitespace() => " ".into(),
        '!'..='~' | 'À'..='Ï' | 'Ñ'..='Ý' | 'ß'..='ï' | 'ñ'..='ý' => letter.into(),
        _ => format!("(U+{:04X})", u32::from(letter)),
    };
    text.chars().map(escape).collect()
}

/// A name in maths: `x1` and `x_1` have a subscript, and `lambda` is its letter.
pub(super) fn symbol(name: &str) -> String {
    let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let (stem, subscript) = name.split_once('_').unwrap_or((stem, &name[stem.len()..]));
    match (letter(stem), subscript) {
        _ if name == "inf" => "\\infty".into(),
        (Some(letter), "") if !name.ends_with('_') => letter,
        (Some(base), _) if !subscript.is_empty() => {
            let is_number = subscript.bytes().all(|byte| byte.is_ascii_digit());
            let subscript =
                letter(subscript).or(is_number.then(|| subscript.into())).unwrap_or_else(|| word(subscript));
            format!("{base}_{{{subscript}}}")
        }
        _ => word(name),
    }
}

/// The name of a function.
pub(super) fn operator(name: &str) -> String {
    match symbol(name) {
        long if long.starts_with("\\text") && name.is_ascii() => format!("\\operatorname{{{}}}", escaped(name)),
        other => other,
    }
}

fn letter(name: &str) -> Option<String> {
    match name.as_bytes() {
        [only] if only.is_ascii_alphabetic() => Some(name.into()),
        _ => GREEK.split(' ').any(|greek| greek == name).then(|| format!("\\{name}")),
    }
}

fn word(name: &str) -> String {
    format!("\\text{{{}}}", escaped(name))
}
