//! `fenchel conj`

use super::answers::Answers;
use super::input::{FormulaArgs, LoadedFormula};
use super::output::{Format, Reply};
use fenchel::analysis;
use fenchel::check::Task;
use fenchel::render::function::Finding;
use fenchel::render::{Error, Line, plot};
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  fenchel conj 'lambda*||x||_1'
  fenchel conj '3*exp(2*x - 1)' --steps --at 2
  fenchel conj 'norm0(x) + indicator(-1 <= x <= 1)' --twice
  fenchel conj '1/2*||x||^2' --check '||y||^2'";

/// Derive the conjugate of a function
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    function: FormulaArgs,
    /// Give the biconjugate, which is the convex envelope
    #[arg(long)]
    twice: bool,
    /// Show each rule that was used
    #[arg(long)]
    steps: bool,
    /// Draw the function with a supporting line, and its conjugate, in this SVG file
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    answers: Answers,
    #[command(flatten)]
    format: Format,
}

impl Args {
    pub fn run(self) -> Result<Reply, Error> {
        let loaded = self.function.load()?;
        let LoadedFormula { source, formula, point } = &loaded;
        let (name, derived) =
            if self.twice { ("f**", analysis::envelope(formula)) } else { ("f*", analysis::conjugate(formula)) };
        let derived = derived.map_err(|mistake| source.error(mistake))?;
        let task = if self.twice { Task::Envelope } else { Task::Conjugate };
        let right = Line::equation(format!("{name}({})", derived.variable), &derived.formula);
        if let Some(marks) = self.answers.mark((&self.function, &loaded), task, right, &self.format) {
            return marks;
        }
        let value = point.as_ref().map(|point| derived.at(&point.value)).transpose()?;
        let at = point.as_ref().zip(value.as_ref());
        if let Some(file) = &self.plot {
            let slope = point.as_ref().filter(|_| !self.twice).map(|point| &point.value);
            let drawn = self.function.to_draw(source, point.as_ref(), formula)?;
            FormulaArgs::write(formula, file, &plot::conjugate(&drawn, slope)?.svg()?)?;
        }
        let finding = Finding { of: formula, derived: &derived, name, at, shows_steps: self.steps };
        Ok(self.format.reply(|| finding.document(), || finding.json("conjugate")))
    }
}
