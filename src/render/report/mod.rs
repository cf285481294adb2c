//! One HTML page that needs no network. Text reaches it only through the template, which escapes it.

mod mathml;

use super::document::parts;
use super::plot::{self, Figure};
use super::solution::{self, Seconds};
use super::{Block, Document, Line, Listing, Source, dual, kkt, latex, sides, verdict};
use crate::check::Verdict;
use crate::duality::Dual;
use crate::expr::Sense;
use crate::model::Problem;
use crate::solve::Solution;
use crate::solve::methods::Record;
use crate::syntax::Diagnostic;
use minijinja::{Environment, HtmlEscape, Value, context};

/// The most letters of the problem's file that are shown.
const MOST_QUOTED: usize = 6000;

/// All that is known of a problem.
pub struct Report<'a> {
    pub source: &'a Source,
    pub problem: &'a Problem,
    /// The values that were given in the place of the file's own, each as `name=value`.
    pub settings: &'a [String],
    pub dual: Option<&'a Dual>,
    /// The solution with the way there, or why there is none.
    pub solved: Result<(&'a Solution, &'a [Record], Seconds), &'a Diagnostic>,
    pub verdict: Option<&'a Verdict>,
}

/// Typeset if it can be, and otherwise as it was written.
fn maths(text: &str, latex: &str, is_displayed: bool) -> Value {
    let plain = || format!("<code class=\"plain\">{}</code>", HtmlEscape(text));
    Value::from_safe_string(mathml::typeset(latex, is_displayed).unwrap_or_else(plain))
}

fn prose(text: &str) -> Vec<Value> {
    let part = |(is_formula, part)| if is_formula { maths(part, &latex::label(part), false) } else { part.into() };
    parts(text).map(part).collect()
}

fn formula(text: &str) -> Value {
    maths(text, &latex::formula(text), true)
}

fn line(line: &Line) -> Value {
    let sign = if line.is_update { "\\leftarrow" } else { "=" };
    let lead =
        (!line.name.is_empty()).then(|| maths(&line.name, &format!("{} {sign} {{}}", latex::label(&line.name)), true));
    context! { lead => lead, formula => formula(&line.formula), note => prose(&line.note) }
}

fn listing(listing: &Listing) -> Vec<Value> {
    let keyword = if listing.sense == Sense::Minimize { "minimize" } else { "maximize" };
    let names: Vec<String> =
        listing.variables.iter().map(|one| format!("`{}`", one.split(['[', ' ']).next().unwrap_or(one))).collect();
    let over = if names.is_empty() { String::new() } else { format!("over {}", names.join(", ")) };
    let objective = context! { word => keyword, formula => formula(&listing.objective), note => prose(&over) };
    let words = ["subject to"].into_iter().chain(std::iter::repeat(""));
    let constraint = |(word, text): (&str, &String)| {
        let is_label = |label: &str| label.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
        let (label, text) = text.split_once(": ").filter(|(label, _)| is_label(label)).unwrap_or(("", text));
        context! { word => word, formula => formula(text), note => prose(label) }
    };
    [objective].into_iter().chain(words.zip(&listing.constraints).map(constraint)).collect()
}

fn block(block: &Block) -> Value {
    match block {
        Block::Heading(text) => context! { kind => "heading", prose => prose(text) },
        Block::Paragraph(text) => context! { kind => "paragraph", prose => prose(text) },
        Block::Remark(text) => context! { kind => "remark", prose => prose(text) },
        Block::Lines(lines) => context! { kind => "lines", rows => lines.iter().map(line).collect::<Vec<_>>() },
        Block::Problem(problem) => context! { kind => "lines", rows => listing(problem) },
        Block::Table(rows) => {
            let row = |row: &Vec<String>| row.iter().map(|cell| Value::from(prose(cell))).collect::<Vec<_>>();
            context! { kind => "table", rows => rows.iter().map(row).map(Value::from).collect::<Vec<_>>() }
        }
    }
}

fn section(title: &str, blocks: &[Block], figures: &[Figure]) -> Result<Value, Diagnostic> {
    let figures =
        figures.iter().map(|figure| figure.svg().map(Value::from_safe_string)).collect::<Result<Vec<_>, _>>()?;
    Ok(context! { title => title, blocks => blocks.iter().map(block).collect::<Vec<_>>(), figures => figures })
}

impl Report<'_> {
    fn sections(&self) -> Result<Vec<Value>, Diagnostic> {
        let (problem, mut sections) = (self.problem, Vec::new());
        let mut stated = Document::default();
        stated.push(Block::Problem(Listing::of(problem, None))).blocks.extend(solution::data_read(problem).blocks);
        sections.push(section("The problem", &stated.blocks, &[])?);
        if let Some(dual) = self.dual {
            let mut derived = dual::document(dual, None, true);
            sides::add_to(&mut derived, problem, dual);
            let dual_starts = derived.blocks.iter().position(|block| matches!(block, Block::Problem(_))).unwrap_or(1);
            sections.push(section("The derivation", &derived.blocks[..dual_starts - 1], &[])?);
            sections.push(section("The dual", &derived.blocks[dual_starts..], &[])?);
        } else if let Some(verdict) = self.verdict {
            sections.push(section("The dual", &[Block::Problem(Listing::of(&verdict.dual_problem, None))], &[])?);
        }
        sections.push(match self.solved {
            Ok((solved, history, seconds)) => {
                let blocks = solution::document(problem, solved, seconds).blocks;
                let status = blocks
                    .iter()
                    .position(|block| matches!(block, Block::Paragraph(text) if text.starts_with("Status")));
                let has_way = history.len() > 1 && solved.primal_value.is_finite();
                let way = has_way.then(|| plot::convergence(&[(solved.method, history)]));
                let figures: Vec<Figure> = plot::landscape(problem, solved).into_iter().chain(way).collect();
                section("The solution", &blocks[status.unwrap_or(0)..], &figures)?
            }
            Err(why) => {
                section("The solution", &[Block::Paragraph(format!("There is none to show: {}.", why.message))], &[])?
            }
        });
        if let Some(found) = self.verdict {
            let (mut strength, mut conditions) = (Document::default(), Document::default());
            verdict::strong(&mut strength, found);
            verdict::weak(&mut strength, &found.weak);
            kkt::add_to(&mut conditions, &found.kkt);
            sections.push(section("The verdict on duality", &strength.blocks, &[])?);
            sections.push(section("The optimality conditions", &conditions.blocks, &[])?);
        }
        Ok(sections)
    }

    /// # Errors
    /// If a plot or the page cannot be laid out.
    pub fn html(&self) -> Result<String, Diagnostic> {
        let text = &self.source.text;
        let comment = text.lines().next().and_then(|first| first.strip_prefix("# "));
        let values = context! {
            name => self.source.name.rsplit(['/', '\\']).next().map(String::from),
            comment => comment.map(|comment| comment.chars().take(300).collect::<String>()),
            settings => self.settings.to_vec(),
            sections => self.sections()?,
            source => text.trim_end().chars().take(MOST_QUOTED).collect::<String>(),
            is_cut => text.trim_end().chars().nth(MOST_QUOTED).is_some(),
        };
        let page = Environment::new().render_named_str("page.html", include_str!("page.html"), values);
        page.map_err(|error| Diagnostic::new(format!("cannot lay out the page: {error}")))
    }
}
