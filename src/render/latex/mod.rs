//! LaTeX that needs only `amsmath`.
//!
//! Formulas are parsed from the text that prints, so the two notations cannot drift apart.

mod breaks;
mod calls;
mod math;
mod names;

pub use math::{formula, label};
pub use names::escaped;

use super::document::{Block, Document, Line, Listing, parts};
use crate::expr::Sense;
use breaks::{ROW, broken, width};

impl Document {
    /// To paste into the body of a LaTeX document.
    pub fn latex(&self) -> String {
        let mut out = String::from("% Needs \\usepackage{amsmath}\n");
        for block in &self.blocks {
            out += &match block {
                Block::Heading(title) => format!("\n\\subsection*{{{}}}", prose(title)),
                Block::Paragraph(text) => format!("\n{}", prose(text)),
                Block::Remark(text) => prose(text),
                Block::Lines(lines) => environment("align*", "", rows(lines)),
                Block::Problem(listing) => {
                    environment("align*", "", problem(listing).iter().map(|row| broken(row, ROW + 8)))
                }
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

/// Notes stand in a column where there is room for one, and otherwise each follows its formula.
fn rows(lines: &[Line]) -> Vec<String> {
    let typeset = |line: &Line| {
        let sign = if line.is_update { "\\leftarrow" } else { "=" };
        let name = if line.name.is_empty() { "&".into() } else { format!("{} &{sign}", label(&line.name)) };
        (format!("{name} {}", formula(&line.formula)), prose(&line.note))
    };
    let lines: Vec<(String, String)> = lines.iter().map(typeset).collect();
    let widest = |part: fn(&(String, String)) -> &str| lines.iter().map(|line| width(part(line))).max().unwrap_or(0);
    let has_column = widest(|line| &line.0) + widest(|line| &line.1) <= ROW;
    let row = |(equation, note): &(String, String)| match broken(equation, ROW) {
        row if note.is_empty() => row,
        row if has_column => format!("{row} && \\text{{{note}}}"),
        row if width(equation) + width(note) <= ROW => format!("{row} \\qquad \\text{{{note}}}"),
        row => format!("{row} \\\\\n  & \\qquad \\text{{{note}}}"),
    };
    lines.iter().map(row).collect()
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
