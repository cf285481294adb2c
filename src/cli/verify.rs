//! `fenchel verify`

use super::batch::{self, Marked};
use super::input::{ProblemText, Settings, assignment};
use super::limits::tolerance;
use super::output::{Format, Reply};
use fenchel::check::{Strength, verify, verify_at};
use fenchel::model::Point;
use fenchel::render::{Error, verdict};
use fenchel::solve::Options;
use std::path::{Path, PathBuf};

const EXAMPLES: &str = "\
Examples:
  fenchel verify example:lasso
  fenchel verify problem.fen --at 'x=[1, 2]' --at c1=1/2
  fenchel verify homework/*.fen

Exit status: 0 if strong duality holds, or with --at if the point is optimal, in every file; otherwise 1.";

/// Show weak and strong duality with the reason, exact values and the KKT conditions
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Problem files, `-` for standard input, or `example:NAME`
    #[arg(required = true, value_hint = clap::ValueHint::FilePath)]
    files: Vec<PathBuf>,
    /// Test the KKT conditions at your own value of a variable, or of a constraint's multiplier
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    at: Vec<(String, String)>,
    /// The relative error that the values after --at may have
    #[arg(long, default_value = "1e-6", value_parser = tolerance, requires = "at")]
    tol: f64,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    format: Format,
}

impl Args {
    pub fn run(self) -> Result<Reply, Error> {
        batch::mark(&self.files, |file| file.display().to_string(), &self.format, |file| self.judge(file))
    }

    fn judge(&self, file: &Path) -> Result<Marked, Error> {
        let text = ProblemText::open(file)?;
        let inputs = self.settings.inputs(&text.folder);
        let (loaded, options) = (text.read(&inputs)?, Options::default());
        if self.at.is_empty() {
            let found = verify(&loaded.problem, &options).map_err(|mistake| loaded.error(mistake))?;
            let (document, summary, json) =
                (verdict::document(&found), verdict::summary(&found), verdict::json(&found));
            return Ok(Marked { document, summary, json, is_success: found.strength() == Strength::Holds });
        }
        let values = self.at.iter().map(|(name, text)| Ok((name.clone(), Point::read(text)?.value)));
        let values: Vec<_> = values.collect::<Result<_, Error>>()?;
        let found = verify_at(&loaded.problem, &values, self.tol, &options).map_err(|mistake| loaded.error(mistake))?;
        let (document, summary) = (verdict::point_document(&found), verdict::point_summary(&found));
        Ok(Marked { document, summary, json: verdict::point_json(&found), is_success: found.kkt.holds() })
    }
}
