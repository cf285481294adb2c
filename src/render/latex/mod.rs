//! LaTeX that needs only `amsmath`.
//!
//! Formulas are parsed from the text that prints, so the two notations cannot drift apart.

mod calls;
mod math;
mod names;

pub use math::{formula, label};
pub use names::escaped;

use super::document::{Block, Document, Line, Listing, parts};
use crate::expr::Sense;

impl Document {
    /// To paste into the body of a LaTeX document.
    pub fn latex(&self) -> String {
        let mut out = String::from("% Needs \\usepackage{amsmath}\n");
        for block in &self.blocks {
            out += &match block {
                Block::Heading(title) => format!("\n\\subsection*{{{}}}", prose(title)),
                Block::Paragraph(text) => format!("\n{}", prose(text)),
                Block::Remark(text) => prose(text),
                Block::Lines(lines) => environment("align*", "", lines.iter().map(line)),
                Block::Problem(listing) => environment("align*", "", problem(listing)),
                Block::Table(rows) => {
                    let columns = format!("{{{}}}", "l".repeat(rows.iter().map(Vec::len).max().unwrap_or(1)));
                    let cells = |row: &Vec<String>| row.iter().map(|cell| prose(cell)).collect::<Vec<_>>().join(" & ");
                    let table = environment("tabular", &columns, rows.iter().map(cells));
                    format!("\\begin{{center}}\n{table}\n\\end{{center}}")
                }
            };
            out.push('\n');
        }
        out
    }
}

/// Text whose formulas stand between backticks.
pub fn prose(text: &str) -> String {
    parts(text)
        .map(|(is_formula, part)| if is_formula { format!("${}$", label(part)) } else { escaped(part) })
        .collect()
}

fn environment(name: &str, argument: &str, rows: impl IntoIterator<Item = String>) -> String {
    // After a line break, a bracket or a star would be read as its option.
    let guarded = |row: String| if row.starts_with(['[', '*']) { format!("  {{}}{row}") } else { format!("  {row}") };
    let rows: Vec<String> = rows.into_iter().map(guarded).collect();
    format!("\\begin{{{name}}}{argument}\n{}\n\\end{{{name}}}", rows.join(" \\\\\n"))
}

fn line(line: &Line) -> String {
    let name = if line.name.is_empty() { "&".into() } else { format!("{} &=", label(&line.name)) };
    let note = if line.note.is_empty() { String::new() } else { format!(" && \\text{{{}}}", prose(&line.note)) };
    format!("{name} {}{note}", formula(&line.formula))
}

/// The rows of a problem, for an `align*` or `aligned` environment.
pub fn problem(listing: &Listing) -> Vec<String> {
    let keyword = if listing.sense == Sense::Minimize { "minimize" } else { "maximize" };
    let name = |declared: &String| names::symbol(declared.split('[').next().unwrap_or_default());
    let variables = listing.variables.iter().map(name).collect::<Vec<_>>().join(",\\, ");
    let objective =
        format!("\\underset{{{variables}}}{{\\text{{{keyword}}}}} \\quad & {}", formula(&listing.objective));
    let leads = ["\\text{subject to} \\quad "].into_iter().chain(std::iter::repeat(""));
    let constraints = leads.zip(&listing.constraints).map(|(lead, one)| format!("{lead}& {}", formula(one)));
    [objective].into_iter().chain(constraints).collect()
}
