//! `fenchel path`

use super::input::ProblemArgs;
use super::limits::{Limits, Meter};
use super::output::{Format, Reply};
use fenchel::expr::{Expr, Role};
use fenchel::render::{Error, path, plot};
use fenchel::solve::path::{Grid, follow};
use fenchel::solve::{Solver, Status};
use fenchel::syntax::{Diagnostic, plain_name};
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  fenchel path example:lasso
  fenchel path example:svm --param C --from 0.01 --to 100 --count 5";

/// Solve a problem at many values of one parameter
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    problem: ProblemArgs,
    /// The scalar parameter to vary
    #[arg(long, value_name = "NAME", default_value = "lambda")]
    param: String,
    /// Its first value [default: the least at which the penalised term is zero]
    #[arg(long, allow_hyphen_values = true)]
    from: Option<f64>,
    /// Its last value [default: a hundredth of the first]
    #[arg(long, allow_hyphen_values = true)]
    to: Option<f64>,
    /// How many values
    #[arg(long, default_value_t = 20)]
    count: usize,
    /// Space the values evenly, not geometrically
    #[arg(long)]
    linear: bool,
    /// Draw the coefficients and the count of nonzeros, in this SVG file
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    format: Format,
}

impl Args {
    pub fn run(self) -> Result<Reply, Error> {
        self.limits.limit_threads();
        let loaded = self.problem.load()?;
        let (problem, name) = (&loaded.problem, plain_name(&self.param));
        let is_parameter = |found: &&Expr| found.as_symbol().is_some_and(|symbol| symbol.role == Role::Parameter);
        let parameter = problem.scope.get(&name).filter(is_parameter).ok_or_else(|| {
            Diagnostic::new(format!("this problem has no parameter `{name}`"))
                .help("name the one to vary with `--param`")
        })?;
        let grid = Grid { from: self.from, to: self.to, count: self.count, linear: self.linear };
        let mut meter = Meter::start();
        let steps = Solver::new(problem)
            .and_then(|solver| {
                follow(&solver, parameter, &grid, &self.limits.options(), &mut |step| {
                    meter.say(|| format!("{name} = {:.3e}: {}", step.parameter, step.solution.status.name()));
                })
            })
            .map_err(|mistake| loaded.error(mistake))?;
        let seconds = loaded.seconds();
        if let Some(file) = &self.plot {
            loaded.write(file, &plot::path(problem, parameter, &steps, self.linear).svg()?)?;
        }
        let reply = self
            .format
            .reply(|| path::document(problem, parameter, &steps, seconds), || path::json(parameter, &steps, seconds));
        let is_whole = steps.len() == grid.count && steps.iter().all(|step| step.solution.status != Status::Stopped);
        Ok(reply.succeeding_if(is_whole))
    }
}
