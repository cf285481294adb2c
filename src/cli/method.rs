//! The flags of `fenchel solve` that choose a textbook method, and that record a run.

use super::input::{Loaded, assignment};
use super::limits::Meter;
use super::output::{Format, Reply};
use clap::builder::{PossibleValue, PossibleValuesParser};
use fenchel::expr::{Expr, Value};
use fenchel::render::method::{self, Trial};
use fenchel::render::solution::Seconds;
use fenchel::render::{Error, plot};
use fenchel::solve::methods::{self, METHODS, Method, Record, Settings};
use fenchel::solve::{Options, Solution, evaluator, solve};
use fenchel::syntax::Diagnostic;
use serde_json::{Value as Json, json};
use std::path::PathBuf;
use std::time::Instant;

#[derive(clap::Args)]
#[command(next_help_heading = "Methods")]
pub struct MethodArgs {
    /// Run one textbook method, or compare several: `gradient,fista`
    #[arg(long, value_delimiter = ',', value_parser = names(), default_value = "auto", hide_default_value = true)]
    method: Vec<String>,
    /// Run the method exactly as taught, with this step [default: a safe one]
    #[arg(long, requires = "method", allow_hyphen_values = true)]
    step: Option<String>,
    /// Start a variable here, as in `x=[1, 2]` [default: zero]
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment, requires = "method")]
    start: Vec<(String, String)>,
    /// The seed of a method that draws rows at random
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Show the method's iteration, its constants and its rate
    #[arg(long)]
    steps: bool,
    /// Write each iteration's values to this CSV file
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Draw both values and the gap, in this SVG file
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
}

fn names() -> PossibleValuesParser {
    let auto = PossibleValue::new("auto").help("whichever of the solver's engines suits the problem");
    PossibleValuesParser::new(
        [auto].into_iter().chain(METHODS.map(|one| PossibleValue::new(one.name).help(one.summary))),
    )
}

/// The value of an expression in the problem's parameters.
fn constant(loaded: &Loaded, flag: &str, text: &str) -> Result<Value, Diagnostic> {
    let failed = |message: String| Diagnostic::new(format!("in `{flag} {text}`: {message}"));
    let expr = loaded.problem.scope.clone().read(text, &[]).map_err(|error| failed(error.message))?;
    let value = evaluator().value(&expr).map_err(|error| failed(error.to_string()))?;
    let is_finite = value.fold(true, |all, entry| all && entry.is_finite()) == Ok(true);
    if is_finite { Ok(value) } else { Err(failed("it must be finite".into())) }
}

impl MethodArgs {
    /// The methods that were named, which are none if the solver is to choose.
    pub fn methods(&self) -> Result<Vec<&'static Method>, Diagnostic> {
        let methods: Vec<_> = self.method.iter().filter_map(|name| Method::named(name)).collect();
        if methods.is_empty() && (self.step.is_some() || !self.start.is_empty()) {
            Err(Diagnostic::new("`--step` and `--start` belong to a method").help("name one with `--method`"))
        } else if methods.len() < self.method.len() && self.method.len() > 1 {
            Err(Diagnostic::new("`auto` is no one method, and cannot be compared with others"))
        } else {
            Ok(methods)
        }
    }

    pub fn settings(&self, loaded: &Loaded) -> Result<Settings, Diagnostic> {
        let step = |text: &String| {
            let step = constant(loaded, "--step", text)?.as_scalar().filter(|step| *step > 0.0);
            step.ok_or_else(|| Diagnostic::new(format!("the step must be a positive number, and `{text}` is not")))
        };
        let variables = &loaded.problem.variables;
        let start = |(name, text): &(String, String)| {
            let variable = variables.iter().find(|variable| variable.name() == name).ok_or_else(|| {
                let known: Vec<&str> = variables.iter().map(Expr::name).collect();
                Diagnostic::new(format!("`--start` names `{name}`, which is not a variable"))
                    .help(format!("the variables are {}", known.join(", ")))
            })?;
            Ok((variable.clone(), constant(loaded, "--start", text)?))
        };
        Ok(Settings {
            step: self.step.as_ref().map(step).transpose()?,
            start: self.start.iter().map(start).collect::<Result<_, Diagnostic>>()?,
            seed: self.seed,
            records_all: self.trace.is_some(),
            explains: self.steps,
        })
    }

    /// Runs each of the methods in turn.
    pub fn trials(&self, loaded: &Loaded, settings: &Settings, options: &Options) -> Result<Vec<Trial>, Error> {
        let (mut meter, reading) = (Meter::start(), loaded.seconds());
        let trial = |method| {
            let started = Instant::now();
            let outcome =
                methods::solve(&loaded.problem, method, settings, options, &mut |progress| meter.show(progress));
            let seconds = Seconds { solve: reading.solve + started.elapsed().as_secs_f64(), ..reading };
            Ok(Trial { method, outcome: outcome.map_err(|mistake| loaded.error(mistake))?, seconds })
        };
        let trials: Vec<Trial> = self.methods()?.into_iter().map(trial).collect::<Result<_, Error>>()?;
        self.record(loaded, &trials.iter().map(|trial| (trial.method.name, trial.history())).collect::<Vec<_>>())?;
        Ok(trials)
    }

    /// Writes the trace and the plot, if they were asked for.
    pub fn record(&self, loaded: &Loaded, runs: &[(&str, &[Record])]) -> Result<(), Error> {
        if let Some(path) = &self.trace {
            let table = method::trace(&loaded.problem, runs).map_err(|error| Diagnostic::new(error.to_string()))?;
            loaded.write(path, &table)?;
        }
        self.plot.iter().try_for_each(|path| loaded.write(path, &plot::convergence(runs).svg()?))
    }
}

/// A solve by the engine that the solver chooses, with that engine's own estimates on the way.
pub fn recorded(loaded: &Loaded, options: &Options) -> Result<(Solution, Vec<Record>), Diagnostic> {
    let (mut meter, mut history) = (Meter::start(), Vec::new());
    let solved = solve(&loaded.problem, options, &mut |progress| {
        history.push(progress.into());
        meter.show(progress);
    })?;
    Record::conclude(&mut history, &solved);
    Ok((solved, history))
}

pub fn compared(loaded: &Loaded, trials: &[Trial], format: &Format) -> Reply {
    let each = || trials.iter().map(|trial| trial.json(&loaded.problem)).collect::<Json>();
    let reply = format.reply(|| method::comparison(&loaded.problem, trials), || json!({"methods": each()}));
    reply.succeeding_if(trials.iter().all(Trial::is_success))
}
