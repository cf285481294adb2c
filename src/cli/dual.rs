//! `fenchel dual`

use super::input::ProblemArgs;
use super::output::{Format, Reply, folder_of};
use fenchel::duality::Dual;
use fenchel::render::{Error, dual};
use std::path::{Path, PathBuf};

const EXAMPLES: &str = "\
Examples:
  fenchel dual example:svm --steps
  fenchel dual lasso.fen -o dual.fen
  fenchel dual lasso.fen --check mine.fen
  fenchel dual lasso.fen | fenchel solve -";

/// Derive the dual of a problem, as a problem file
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    problem: ProblemArgs,
    /// Write it to this file, with data paths that work from there
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Show each rule that was used
    #[arg(long)]
    steps: bool,
    /// Mark your own dual in each of these files
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with_all = ["output", "steps"])]
    check: Vec<PathBuf>,
    #[command(flatten)]
    format: Format,
}

impl Args {
    pub fn run(self) -> Result<Reply, Error> {
        let loaded = self.problem.load()?;
        let derived = Dual::of(&loaded.problem).map_err(|mistake| loaded.error(mistake))?;
        if !self.check.is_empty() {
            return super::answers::mark_duals(&self.problem, &loaded, &self.check, &self.format);
        }
        let output = self.output.as_deref().filter(|path| *path != Path::new("-"));
        // The data of a built-in example has no lasting place to point at.
        let folder = loaded.text.unpacked.is_none().then(|| output.map_or(Path::new("."), folder_of));
        let document = || dual::with_primal(&loaded.problem, &derived, folder, self.steps);
        let text = || if self.format.latex { document().latex() } else { document().problem_file() };
        if let Some(path) = output {
            loaded.write(path, &text())?;
        }
        Ok(match output {
            _ if self.format.plain.json => {
                self.format.reply(document, || dual::json(&loaded.problem, &derived, folder, self.steps))
            }
            Some(_) => Reply::new(String::new()),
            None => Reply::new(text()),
        })
    }
}
