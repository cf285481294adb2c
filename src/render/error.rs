//! Mistakes in the input, drawn under the lines that hold them.

use crate::syntax::{Diagnostic, Span};
use miette::{GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteDiagnostic, NamedSource};
use std::fmt;
use std::sync::Arc;

/// The most mistakes that one run shows.
const MOST_SHOWN: usize = 10;
/// How many bytes of a long line are shown on each side of a mistake, and of the mistake itself.
const REACH: usize = 100;

/// A text that was read, and what to call it.
#[derive(Clone, Debug)]
pub struct Source {
    pub name: String,
    pub text: Arc<str>,
}

impl Source {
    pub fn new(name: impl Into<String>, text: impl Into<Arc<str>>) -> Self {
        Source { name: name.into(), text: text.into() }
    }

    /// Mistakes whose spans are in this text.
    pub fn errors(&self, mistakes: Vec<Diagnostic>) -> Error {
        Error { mistakes, source: Some(self.clone()) }
    }

    pub fn error(&self, mistake: Diagnostic) -> Error {
        self.errors(vec![mistake])
    }

    /// The text with the far ends of the span's first line cut off, and the span within that line.
    fn around(&self, span: Span) -> Option<(String, Span)> {
        let text = &*self.text;
        let boundary = |place: usize| (0..=place).rev().find(|place| text.is_char_boundary(*place)).unwrap_or(0);
        let start = boundary(span.start.min(text.trim_end().len()));
        let line_start = text[..start].rfind('\n').map_or(0, |end| end + 1);
        let line_end = text[start..].find(['\n', '\r']).map_or(text.len(), |length| start + length);
        let end = boundary(span.end.clamp(start, line_end.min(start + REACH)));
        let (from, to) = (boundary(start.saturating_sub(REACH).max(line_start)), boundary(line_end.min(end + REACH)));
        let dots = |is_cut| if is_cut { "..." } else { "" };
        // The line above is shown too.
        let above = text[..line_start].lines().map(|line| if line.len() > 2 * REACH { "..." } else { line });
        let mut before: String = above.flat_map(|line| [line, "\n"]).collect();
        before.extend([dots(from > line_start), &text[from..start]]);
        let span = Span { start: before.len(), end: before.len() + end - start };
        let quoted = [&before, &text[start..to], dots(to < line_end)].concat();
        // A terminal would act on a control code.
        let is_control = |letter: char| letter.is_ascii_control() && !matches!(letter, '\n' | '\t');
        (line_end > line_start).then(|| (quoted.replace(is_control, "?"), span))
    }
}

/// Everything that was wrong with an input. It displays with the lines quoted and the places underlined.
#[derive(Clone)]
pub struct Error {
    /// In the order of the text.
    pub mistakes: Vec<Diagnostic>,
    source: Option<Source>,
}

impl Error {
    /// As it displays, in colour or not.
    pub fn drawn(&self, in_colour: bool) -> String {
        let mut theme = if in_colour { GraphicalTheme::unicode() } else { GraphicalTheme::unicode_nocolor() };
        theme.characters.error = "error:".into();
        let handler = GraphicalReportHandler::new_themed(theme).with_context_lines(1).with_wrap_lines(false);
        let draw = |mistake: &Diagnostic| {
            let mut drawn = String::new();
            handler.render_report(&mut drawn, self.report(mistake).as_ref()).map_or(mistake.to_string(), |()| drawn)
        };
        let mut parts: Vec<String> = self.mistakes.iter().take(MOST_SHOWN).map(draw).collect();
        if self.mistakes.len() > MOST_SHOWN {
            parts.push(format!("  and {} more\n", self.mistakes.len() - MOST_SHOWN));
        }
        parts.join("\n")
    }

    fn report(&self, mistake: &Diagnostic) -> miette::Report {
        let message = MietteDiagnostic { help: mistake.help.clone(), ..MietteDiagnostic::new(&mistake.message) };
        let place = self.source.as_ref().and_then(|source| Some((&source.name, source.around(mistake.span?)?)));
        let Some((name, (text, span))) = place else { return message.into() };
        miette::Report::new(message.with_label(LabeledSpan::underline(span.start..span.end)))
            .with_source_code(NamedSource::new(name, text))
    }
}

impl From<Diagnostic> for Error {
    /// A mistake that is in no text.
    fn from(mistake: Diagnostic) -> Self {
        Error { mistakes: vec![mistake], source: None }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.drawn(false))
    }
}

impl fmt::Debug for Error {
    /// `unwrap`, and `?` in `main`, show this.
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "\n{self}")
    }
}

impl std::error::Error for Error {}
