//! A document as plain text, or as a problem file.

use super::document::{Block, Document, Line, Listing, parts};
use crate::expr::Sense;

/// The column at which prose is wrapped.
const WIDTH: usize = 98;
/// The widest cell that others are lined up with.
const WIDEST_CELL: usize = 72;
const VARIABLES_PER_LINE: usize = 8;

impl Document {
    /// For reading.
    pub fn text(&self) -> String {
        self.printed("", |listing| listing.statements().iter().map(|line| format!("  {}", starred(line))).collect())
    }

    /// With everything but the problem in comments.
    pub fn problem_file(&self) -> String {
        self.printed("# ", |listing| {
            let variables = listing.variables.chunks(VARIABLES_PER_LINE).map(|some| format!("var {}", some.join(", ")));
            let declarations: Vec<String> = listing.preamble.iter().cloned().chain(variables).collect();
            let gap = || (!declarations.is_empty()).then(String::new);
            gap().into_iter().chain(declarations.clone()).chain([String::new()]).chain(listing.statements()).collect()
        })
    }

    fn printed(&self, margin: &str, problem: impl Fn(&Listing) -> Vec<String>) -> String {
        let mut out = String::new();
        let mut before: Option<&Block> = None;
        for block in &self.blocks {
            match (before, block) {
                (Some(Block::Problem(_)), _) if !margin.is_empty() => out.push('\n'),
                (Some(_), Block::Heading(_) | Block::Paragraph(_)) => out.extend([margin.trim_end(), "\n"]),
                _ => {}
            }
            let lines = match block {
                Block::Problem(listing) => {
                    problem(listing).iter().for_each(|line| out.extend([line, "\n"]));
                    Vec::new()
                }
                Block::Heading(title) => vec![plain(title), "-".repeat(plain(title).chars().count())],
                Block::Paragraph(prose) | Block::Remark(prose) => wrapped(prose),
                Block::Lines(lines) => aligned(lines),
                Block::Table(rows) => columns(rows.iter().map(|row| row.iter().map(|cell| plain(cell)).collect())),
            };
            // A name or a path may hold a line break, which must not end a comment.
            lines.iter().flat_map(|line| line.split(['\n', '\r'])).for_each(|line| out.extend([margin, line, "\n"]));
            before = Some(block);
        }
        out
    }
}

impl Listing {
    /// The objective and the constraints, a line each.
    fn statements(&self) -> Vec<String> {
        let keyword = if self.sense == Sense::Minimize { "minimize" } else { "maximize" };
        let heading = (!self.constraints.is_empty()).then(|| "subject to".to_owned());
        let constraints = self.constraints.iter().map(|constraint| format!("  {constraint}"));
        [format!("{keyword} {}", self.objective)].into_iter().chain(heading).chain(constraints).collect()
    }
}

/// With `conj(f)(y)` as `f*(y)`.
fn starred(formula: &str) -> String {
    let mut pieces = formula.split("conj(");
    let mut out = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let is_inside_name = out.ends_with(|letter: char| letter.is_alphanumeric() || letter == '_');
        match piece.split_once(")(") {
            Some((name, rest)) if !is_inside_name => out.extend([name, "*(", rest]),
            _ => out.extend(["conj(", piece]),
        }
    }
    out
}

fn plain(prose: &str) -> String {
    starred(&prose.replace('`', ""))
}

/// Lines that break between words, and never inside a formula.
fn wrapped(prose: &str) -> Vec<String> {
    const TIE: &str = "\u{a0}";
    let tied: String =
        parts(prose).map(|(is_formula, part)| if is_formula { part.replace(' ', TIE) } else { part.into() }).collect();
    let options = textwrap::Options::new(WIDTH)
        .break_words(false)
        .word_separator(textwrap::WordSeparator::AsciiSpace)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::wrap(&starred(&tied), options).iter().map(|line| line.replace(TIE, " ")).collect()
}

/// With the equals signs, and the notes, under one another.
fn aligned(lines: &[Line]) -> Vec<String> {
    let width = widest(lines.iter().map(|line| starred(&line.name)));
    columns(lines.iter().map(|line| {
        let (name, formula) = (starred(&line.name), starred(&line.formula));
        let below = format!("\n{:1$}", "", width + 5);
        let sign = if line.is_update { "<-" } else { "=" };
        let equation =
            if name.is_empty() { formula } else { format!("{name:width$} {sign} {}", formula.replace('\n', &below)) };
        vec![equation, plain(&line.note)]
    }))
}

fn widest(cells: impl Iterator<Item = String>) -> usize {
    cells.map(|cell| cell.chars().count()).filter(|width| *width <= WIDEST_CELL).max().unwrap_or(0)
}

fn columns(rows: impl Iterator<Item = Vec<String>>) -> Vec<String> {
    let rows: Vec<Vec<String>> = rows.collect();
    let count = rows.iter().map(Vec::len).max().unwrap_or(0);
    let widths: Vec<usize> =
        (0..count).map(|column| widest(rows.iter().filter_map(|row| row.get(column).cloned()))).collect();
    let line = |row: &Vec<String>| {
        let cells: Vec<String> = row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}")).collect();
        format!("  {}", cells.join("   ")).trim_end().to_owned()
    };
    rows.iter().map(line).collect()
}
