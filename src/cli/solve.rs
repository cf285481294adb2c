//! `fenchel solve`

use super::input::ProblemArgs;
use super::limits::{Limits, Meter};
use super::output::{Format, Reply};
use fenchel::render::Error;
use fenchel::render::solution::{self, Scores};
use fenchel::solve::{Status, predict, solve};
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  fenchel solve example:lasso
  fenchel solve lasso.fen --set lambda=0.1 --json
  echo 'var x; minimize (x - 3)^2 + |x|' | fenchel solve -";

/// Solve a problem and its dual, and show the gap between them
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    problem: ProblemArgs,
    /// Score the rows of this data file with the fitted model
    #[arg(long, value_name = "FILE")]
    predict: Option<PathBuf>,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    format: Format,
}

impl Args {
    pub fn run(self) -> Result<Reply, Error> {
        self.limits.limit_threads();
        let loaded = self.problem.load()?;
        let (problem, mut meter) = (&loaded.problem, Meter::start());
        let rows = self.predict.as_deref().map(|path| problem.new_rows(path)).transpose()?;
        let solved = solve(problem, &self.limits.options(), &mut |progress| meter.show(progress))
            .map_err(|mistake| loaded.error(mistake))?;
        let seconds = loaded.seconds();
        let has_model = !matches!(solved.status, Status::Infeasible | Status::Unbounded);
        let scores = rows
            .filter(|_| has_model)
            .map(|rows| predict(problem, &solved, &rows.matrix).map(|values| Scores { source: rows.summary, values }));
        let scores = scores.transpose()?;
        let document = || {
            let mut document = solution::document(problem, &solved, seconds);
            scores.iter().for_each(|scores| scores.add_to(&mut document));
            document
        };
        let reply = self.format.reply(document, || {
            let mut object = solution::json(problem, &solved, seconds);
            scores.iter().for_each(|scores| object["predictions"] = scores.json());
            object
        });
        Ok(reply.succeeding_if(solved.status != Status::Stopped))
    }
}
