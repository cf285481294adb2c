//! `fenchel eval`

use super::input::{FormulaArgs, LoadedFormula};
use super::output::{Format, Reply};
use fenchel::analysis;
use fenchel::render::{Error, function};
use fenchel::syntax::Diagnostic;

const EXAMPLES: &str = "\
Examples:
  fenchel eval 'log_sum_exp(x)' --at '[1, 2, 3]'
  fenchel eval 'lambda*|x|' --set lambda=2 --at 0";

/// Evaluate a function at a point, with its gradient or subdifferential
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    function: FormulaArgs,
    #[command(flatten)]
    format: Format,
}

impl Args {
    pub fn run(self) -> Result<Reply, Error> {
        let LoadedFormula { formula, point, .. } = self.function.load()?;
        let point = match point {
            Some(point) => point.value,
            None if formula.body.is_constant() => fenchel::expr::Value::Scalar(0.0),
            None => return Err(Diagnostic::new("`eval` needs a point").help("give one with `--at`").into()),
        };
        let value = analysis::value(&formula, &point)?;
        let slopes = analysis::Slopes::at(&formula, &point);
        Ok(self.format.reply(
            || function::value(&formula, &value, slopes.as_ref()),
            || function::value_json(&value, slopes.as_ref()),
        ))
    }
}
