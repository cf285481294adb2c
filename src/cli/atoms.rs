//! `fenchel atoms`

use super::output::{Format, Reply};
use fenchel::render::{Error, catalogue};
use fenchel::syntax::Diagnostic;
use fenchel::{atoms, model};
use serde_json::{Value as Json, json};

/// List the built-in functions, or show one with its conjugate and prox
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  fenchel atoms\n  fenchel atoms huber")]
pub struct Args {
    /// The function to show
    name: Option<String>,
    /// Print the whole catalogue as Markdown
    #[arg(long, conflicts_with_all = ["name", "json", "latex"])]
    markdown: bool,
    #[command(flatten)]
    format: Format,
}

impl Args {
    pub fn run(self) -> Result<Reply, Error> {
        if self.markdown {
            return Ok(Reply::new(catalogue::markdown()));
        }
        let Some(name) = &self.name else {
            let all = || json!({"atoms": atoms::all().map(catalogue::entry_json).collect::<Json>()});
            return Ok(self.format.reply(catalogue::list, all));
        };
        let atom = atoms::find(name).ok_or_else(|| {
            let closest = model::nearest(name, atoms::all().map(|atom| atom.name));
            let help = closest.map_or("`fenchel atoms` lists them".into(), |name| format!("did you mean `{name}`?"));
            Diagnostic::new(format!("there is no function `{name}`")).help(help)
        })?;
        Ok(self.format.reply(|| catalogue::entry(atom), || catalogue::entry_json(atom)))
    }
}
