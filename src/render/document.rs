//! What is to be shown, before it is known in which format.

use crate::calculus::Step;
use crate::expr::{Assumption, Sense};

/// A formula on a line of its own. Formulas are text in the language.
#[derive(Clone, Debug, Default)]
pub struct Line {
    /// What stands left of the equals sign, such as `f*(y)`. A condition has none.
    pub name: String,
    pub formula: String,
    /// Prose to the right of it.
    pub note: String,
    /// Whether the formula replaces what the name stands for, as in an iteration, and does not equal it.
    pub is_update: bool,
}

impl Line {
    /// `name = formula`
    pub fn equation(name: impl ToString, formula: impl ToString) -> Self {
        Line { name: name.to_string(), formula: formula.to_string(), ..Line::default() }
    }

    /// `name <- formula`
    pub fn update(name: impl ToString, formula: impl ToString) -> Self {
        Line { is_update: true, ..Line::equation(name, formula) }
    }

    /// A comparison, or an expression with no name.
    pub fn bare(formula: impl ToString) -> Self {
        Line::equation("", formula)
    }

    /// With this after any note that it has.
    pub fn note(self, note: impl Into<String>) -> Self {
        let notes = [self.note, note.into()].into_iter().filter(|note| !note.is_empty());
        Line { note: notes.collect::<Vec<_>>().join("; "), ..self }
    }
}

/// An optimisation problem, as text in the language.
#[derive(Clone, Debug)]
pub struct Listing {
    /// The statements that come before the variables.
    pub preamble: Vec<String>,
    /// Each as `var` declares it.
    pub variables: Vec<String>,
    pub sense: Sense,
    pub objective: String,
    pub constraints: Vec<String>,
}

/// One part of a document. In prose, formulas stand between backticks.
#[derive(Clone, Debug)]
pub enum Block {
    Heading(String),
    /// Prose that starts a paragraph.
    Paragraph(String),
    /// Prose that goes on from the block before.
    Remark(String),
    Lines(Vec<Line>),
    /// Rows of prose, in columns.
    Table(Vec<Vec<String>>),
    Problem(Listing),
}

/// Blocks in the order in which they are read.
#[derive(Clone, Debug, Default)]
pub struct Document {
    pub blocks: Vec<Block>,
}

impl Document {
    pub fn push(&mut self, block: Block) -> &mut Self {
        self.blocks.push(block);
        self
    }

    pub fn heading(&mut self, title: impl Into<String>) -> &mut Self {
        self.push(Block::Heading(title.into()))
    }

    pub fn paragraph(&mut self, prose: impl Into<String>) -> &mut Self {
        self.push(Block::Paragraph(prose.into()))
    }

    pub fn remark(&mut self, prose: impl Into<String>) -> &mut Self {
        self.push(Block::Remark(prose.into()))
    }

    pub fn lines(&mut self, lines: impl IntoIterator<Item = Line>) -> &mut Self {
        let lines: Vec<Line> = lines.into_iter().collect();
        if lines.is_empty() { self } else { self.push(Block::Lines(lines)) }
    }

    pub fn table(&mut self, rows: impl IntoIterator<Item = Vec<String>>) -> &mut Self {
        self.push(Block::Table(rows.into_iter().collect()))
    }

    /// Lines under a title, or nothing if there are none.
    pub fn section(&mut self, title: &str, lines: impl IntoIterator<Item = Line>) -> &mut Self {
        let lines: Vec<Line> = lines.into_iter().collect();
        if lines.is_empty() { self } else { self.paragraph(title).lines(lines) }
    }

    /// The numbered steps of a derivation.
    pub fn steps(&mut self, steps: &[Step]) -> &mut Self {
        for (step, number) in steps.iter().zip(1..) {
            self.paragraph(format!("Step {number} ({}): {}", step.rule, step.reason))
                .lines(step.formulas.iter().map(|(name, formula)| Line::equation(name, formula)));
        }
        self
    }

    /// What the result before rests on, if anything.
    pub fn assumptions(&mut self, assumptions: &[Assumption]) -> &mut Self {
        let prose = |assumption: &Assumption| match assumption {
            Assumption::Holds(constraint) => format!("`{constraint}`"),
            Assumption::Structure(matrix, _) | Assumption::Property(matrix, _) => {
                assumption.to_string().replacen(&matrix.to_string(), &format!("`{matrix}`"), 1)
            }
        };
        match assumptions {
            [] => self,
            _ => self.remark(format!("This assumes that {}.", and_list(assumptions.iter().map(prose)))),
        }
    }
}

/// "a, b and c"
pub(super) fn and_list(items: impl IntoIterator<Item = String>) -> String {
    let mut items: Vec<String> = items.into_iter().collect();
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} and {last}", items.join(", ")) }
}

/// The parts of `prose`, each with whether it is a formula.
pub(super) fn parts(prose: &str) -> impl Iterator<Item = (bool, &str)> {
    [false, true].into_iter().cycle().zip(prose.split('`'))
}
