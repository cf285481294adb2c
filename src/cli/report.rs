//! `fenchel report`

use super::input::ProblemArgs;
use super::limits::Limits;
use super::method::recorded;
use super::output::{Plain, Reply};
use fenchel::check::verify;
use fenchel::duality::Dual;
use fenchel::render::Error;
use fenchel::render::report::Report;
use fenchel::solve::Status;
use serde_json::json;
use std::path::{Path, PathBuf};

const EXAMPLES: &str = "\
Examples:
  fenchel report example:quadratic_program -o report.html";

/// Write one HTML page with the problem, its dual, the solution, the verdict and plots
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    problem: ProblemArgs,
    /// Write it to this file [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    format: Plain,
}

impl Args {
    pub fn run(self) -> Result<Reply, Error> {
        self.limits.limit_threads();
        let loaded = self.problem.load()?;
        let (problem, options) = (&loaded.problem, self.limits.options());
        let (solved, seconds) = (recorded(&loaded, &options), loaded.seconds());
        let (dual, verdict) = (Dual::of(problem), verify(problem, &options).ok());
        // A problem with no numbers still has a derivation, and one with no derivation may still have a verdict.
        if let (Err(mistake), None) = (&dual, &verdict) {
            return Err(loaded.error(mistake.clone()));
        }
        let settings: Vec<String> =
            self.problem.settings.values.iter().map(|(name, text)| format!("{name}={text}")).collect();
        let report = Report {
            source: &loaded.text.source,
            problem,
            settings: &settings,
            dual: dual.as_ref().ok(),
            solved: solved.as_ref().map(|(solution, history)| (solution, &history[..], seconds)),
            verdict: verdict.as_ref(),
        };
        let (page, status) = (report.html()?, solved.as_ref().ok().map(|(solution, _)| solution.status));
        let output = self.output.as_deref().filter(|path| *path != Path::new("-"));
        output.iter().try_for_each(|path| loaded.write(path, &page))?;
        let page = output.is_none().then_some(page);
        let object =
            || json!({"status": status.map(Status::name), "output": output.map(Path::to_string_lossy), "html": page});
        Ok(self
            .format
            .reply(|| page.clone().unwrap_or_default(), object)
            .succeeding_if(status != Some(Status::Stopped)))
    }
}
