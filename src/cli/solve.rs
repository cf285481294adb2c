//! `fenchel solve`

use super::input::ProblemArgs;
use super::limits::{Limits, Meter};
use super::output::{Format, Reply};
use fenchel::render::{Error, solution};
use fenchel::solve::{Status, solve};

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
        let solved = solve(problem, &self.limits.options(), &mut |progress| meter.show(progress))
            .map_err(|mistake| loaded.error(mistake))?;
        let seconds = loaded.seconds();
        let reply = self
            .format
            .reply(|| solution::document(problem, &solved, seconds), || solution::json(problem, &solved, seconds));
        Ok(reply.succeeding_if(solved.status != Status::Stopped))
    }
}
