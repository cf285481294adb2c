//! `fenchel solve`

use super::input::{Loaded, ProblemArgs};
use super::limits::Limits;
use super::method::{self, MethodArgs};
use super::output::{Format, Reply};
use fenchel::render::method::Trial;
use fenchel::render::solution::{self, Scores, Seconds};
use fenchel::render::{Document, Error};
use fenchel::solve::{Options, Solution, Status, predict};
use fenchel::syntax::Diagnostic;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  fenchel solve example:lasso
  fenchel solve lasso.fen --set lambda=0.1 --json
  fenchel solve example:lasso --method fista --steps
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
    #[command(flatten)]
    method: MethodArgs,
}

impl Args {
    pub fn run(self) -> Result<Reply, Error> {
        self.limits.limit_threads();
        let loaded = self.problem.load()?;
        let (problem, options) = (&loaded.problem, self.limits.options());
        let rows = self.predict.as_deref().map(|path| problem.new_rows(path)).transpose()?;
        let settings = self.method.settings(&loaded)?;
        let answer = if self.method.methods()?.is_empty() {
            Answer::Solved(self.solve(&loaded, &options)?.into(), loaded.seconds())
        } else {
            match <[Trial; 1]>::try_from(self.method.trials(&loaded, &settings, &options)?) {
                Ok([only]) => Answer::Tried(only.into()),
                Err(_) if rows.is_some() => return Err(Diagnostic::new("`--predict` takes one method").into()),
                Err(several) => return Ok(method::compared(&loaded, &several, &self.format)),
            }
        };
        let solved = match &answer {
            Answer::Solved(solved, _) => Some(&**solved),
            Answer::Tried(trial) => trial.solution(),
        };
        if rows.is_some() && solved.is_none() {
            return Err(Diagnostic::new("with `--method`, `--predict` needs a convex problem").into());
        }
        let model = solved.filter(|solved| !matches!(solved.status, Status::Infeasible | Status::Unbounded));
        let scores = rows.zip(model).map(|(rows, solved)| {
            predict(problem, solved, &rows.matrix).map(|values| Scores { source: rows.summary, values })
        });
        let scores = scores.transpose()?;
        let document = || {
            let mut document = match &answer {
                Answer::Solved(solved, seconds) => {
                    let mut derivation = Document::default();
                    derivation.steps(if settings.explains { &solved.dual.steps } else { &[] });
                    derivation.blocks.extend(solution::document(problem, solved, *seconds).blocks);
                    derivation
                }
                Answer::Tried(trial) => trial.document(problem, &settings),
            };
            scores.iter().for_each(|scores| scores.add_to(&mut document));
            document
        };
        let reply = self.format.reply(document, || {
            let mut object = match &answer {
                Answer::Solved(solved, seconds) => solution::json(problem, solved, *seconds),
                Answer::Tried(trial) => trial.json(problem),
            };
            scores.iter().for_each(|scores| object["predictions"] = scores.json());
            object
        });
        Ok(reply.succeeding_if(match &answer {
            Answer::Solved(solved, _) => solved.status != Status::Stopped,
            Answer::Tried(trial) => trial.is_success(),
        }))
    }

    fn solve(&self, loaded: &Loaded, options: &Options) -> Result<Solution, Error> {
        let (solved, history) = method::recorded(loaded, options).map_err(|mistake| loaded.error(mistake))?;
        self.method.record(loaded, &[(solved.method, &history)])?;
        Ok(solved)
    }
}

enum Answer {
    /// By the engine that the solver chose.
    Solved(Box<Solution>, Seconds),
    Tried(Box<Trial>),
}
