//! The messages for each file in `mistakes/`. To add a test, add a file.

use fenchel::syntax::{Diagnostic, parse_problem};

fn shown(text: &str, mistake: &Diagnostic) -> String {
    let span = mistake.span.unwrap();
    let start = text[..span.start].rfind('\n').map_or(0, |end| end + 1);
    let line = text[start..].lines().next().unwrap_or_default();
    let indent = " ".repeat(text[start..span.start].chars().count());
    let underline = "^".repeat(text[span.start..span.end.min(start + line.len())].chars().count());
    let help = mistake.help.as_ref().map(|help| format!("help: {help}\n")).unwrap_or_default();
    format!("{line}\n{indent}{underline}\n{}\n{help}", mistake.message)
}

#[test]
fn explain() {
    insta::glob!("mistakes/*.fen", |path| {
        let text = std::fs::read_to_string(path).unwrap();
        let mistakes = parse_problem(&text).unwrap_err();
        let messages = mistakes.iter().map(|mistake| shown(&text, mistake)).collect::<Vec<_>>().join("\n");
        insta::assert_snapshot!(messages);
    });
}
