//! Arguments and exit codes. Each command is a file with its `Args` and a `run`.

mod answers;
mod atoms;
mod batch;
mod conj;
mod dual;
mod eval;
mod examples;
mod input;
mod limits;
mod memory;
mod method;
mod output;
mod path;
mod prox;
mod report;
mod solve;
mod verify;

use clap::{CommandFactory, Parser, Subcommand};
use fenchel::render::Error;
use output::Reply;
use std::process::ExitCode;

/// The exit status of a failed check, or of a solver that stopped short.
const FELL_SHORT: u8 = 1;
const BAD_INPUT: u8 = 2;

const EXAMPLES: &str = "\
Examples:
  fenchel examples                         list the built-in problems
  fenchel solve example:lasso              derive the dual, solve it, and show the gap
  fenchel dual problem.fen --steps         show how the dual comes about
  fenchel conj 'lambda*||x||_1'            a conjugate
  fenchel prox '|x|' --at 3 --step 0.5     a prox map, and its value at a point

Exit status: 0 for an answer, 1 for a failed check or a solver that stopped short, 2 for bad input.";

/// Derives the Fenchel dual of a convex problem, solves it, and proves the answer by the duality gap
#[derive(Parser)]
#[command(name = "fenchel", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Solve(solve::Args),
    Dual(dual::Args),
    Verify(verify::Args),
    Path(path::Args),
    Report(report::Args),
    Conj(conj::Args),
    Prox(prox::Args),
    Eval(eval::Args),
    Atoms(atoms::Args),
    Examples(examples::Args),
    /// Print a script that completes commands in a shell
    #[command(after_help = "Example:\n  fenchel completions bash > ~/.local/share/bash-completion/completions/fenchel")]
    Completions {
        shell: clap_complete::Shell,
        #[command(flatten)]
        format: output::Plain,
    },
}

impl Command {
    fn run(self) -> Result<Reply, Error> {
        match self {
            Command::Solve(args) => args.run(),
            Command::Dual(args) => args.run(),
            Command::Verify(args) => args.run(),
            Command::Path(args) => args.run(),
            Command::Report(args) => args.run(),
            Command::Conj(args) => args.run(),
            Command::Prox(args) => args.run(),
            Command::Eval(args) => args.run(),
            Command::Atoms(args) => args.run(),
            Command::Examples(args) => args.run(),
            Command::Completions { shell, format } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "fenchel", &mut script);
                let script = String::from_utf8_lossy(&script);
                Ok(format.reply(|| script.to_string(), || serde_json::json!({"script": script})))
            }
        }
    }
}

/// Runs the command line.
pub fn run() -> ExitCode {
    match Cli::parse().command.run().and_then(|reply| reply.print().map(|()| reply.is_success)) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::from(FELL_SHORT),
        Err(error) => {
            output::complain(&error);
            ExitCode::from(BAD_INPUT)
        }
    }
}
