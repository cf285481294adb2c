//! `fenchel prox`

use super::answers::Answers;
use super::input::{FormulaArgs, LoadedFormula};
use super::output::{Format, Reply};
use fenchel::analysis::Prox;
use fenchel::check::Task;
use fenchel::render::function::{self, Finding};
use fenchel::render::{Error, Line, plot};
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  fenchel prox 'lambda*||x||_1'
  fenchel prox '||x||_2' --at '[3, 4]' --step 0.5
  fenchel prox 'x^2' --check 'x/(1 + 2*t)'";

/// Derive the prox map of a function: the u that minimises t*f(u) + 1/2*||u - x||^2
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    function: FormulaArgs,
    /// The step t [default: a symbol, which is 1 at a point]
    #[arg(long, allow_hyphen_values = true)]
    step: Option<String>,
    /// Show each rule that was used
    #[arg(long)]
    steps: bool,
    /// Draw the map, in this SVG file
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
        let prox = Prox::of(formula, self.step.as_deref(), point.is_some()).map_err(|mistake| source.error(mistake))?;
        let task = Task::Prox(self.step.as_deref());
        let right = Line::equation(format!("prox({})", prox.map.variable), &prox.map.formula);
        if let Some(marks) = self.answers.mark((&self.function, &loaded), task, right, &self.format) {
            return marks;
        }
        let value = point.as_ref().map(|point| prox.at(&point.value)).transpose()?;
        let at = point.as_ref().zip(value.as_ref().map(|value| &value.minimiser));
        if let Some(file) = &self.plot {
            let drawn = self.function.to_draw(source, point.as_ref(), formula)?;
            let map = Prox::of(&drawn, self.step.as_deref(), true)?;
            let figure = plot::prox(&drawn, &map, point.as_ref().map(|point| &point.value))?;
            FormulaArgs::write(formula, file, &figure.svg()?)?;
        }
        let finding = Finding { of: formula, derived: &prox.map, name: "prox", at, shows_steps: self.steps };
        Ok(self.format.reply(
            || function::prox(&finding, &prox, value.as_ref()),
            || function::prox_json(&finding, &prox, value.as_ref()),
        ))
    }
}
