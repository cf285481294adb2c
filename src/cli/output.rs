//! Where answers go: standard output, standard error and files.

use fenchel::render::{Document, Error};
use fenchel::syntax::Diagnostic;
use serde_json::Value as Json;
use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

/// What a command prints, and whether it exits with 0 or 1.
pub struct Reply {
    pub text: String,
    pub is_success: bool,
}

impl Reply {
    pub fn new(text: String) -> Self {
        Reply { text, is_success: true }
    }

    pub fn succeeding_if(self, is_success: bool) -> Self {
        Reply { is_success, ..self }
    }

    /// A reader that has gone away, as `head` does, is no error.
    pub fn print(&self) -> Result<(), Error> {
        let mut out = io::stdout().lock();
        match out.write_all(self.text.as_bytes()).and_then(|()| out.flush()) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(Diagnostic::new(format!("cannot write the output: {error}")).into())
            }
            _ => Ok(()),
        }
    }
}

// Text or JSON.
#[derive(clap::Args)]
pub struct Plain {
    /// Print one JSON object
    #[arg(long, display_order = 900)]
    pub json: bool,
}

impl Plain {
    pub fn reply(&self, text: impl FnOnce() -> String, json: impl FnOnce() -> Json) -> Reply {
        Reply::new(if self.json { format!("{}\n", json()) } else { text() })
    }
}

// Text, LaTeX or JSON.
#[derive(clap::Args)]
pub struct Format {
    #[command(flatten)]
    pub plain: Plain,
    /// Print LaTeX, which needs only amsmath
    #[arg(long, display_order = 901)]
    pub latex: bool,
}

impl Format {
    /// Only the form that was asked for is made. With both flags, the LaTeX is a key of the object.
    pub fn reply(&self, document: impl Fn() -> Document, json: impl FnOnce() -> Json) -> Reply {
        self.plain.reply(
            || if self.latex { document().latex() } else { document().text() },
            || {
                let mut object = json();
                if self.latex {
                    object["latex"] = document().latex().into();
                }
                object
            },
        )
    }
}

/// Shows `error` on standard error.
pub fn complain(error: &Error) {
    let in_colour = io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    // With standard error closed, there is nobody left to tell.
    let _ = io::stderr().write_all(error.drawn(in_colour).as_bytes());
}

/// The folder that `path` is in.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Writes the whole of `contents` to `path`, or nothing.
///
/// # Errors
/// If `path` is one of the `inputs`, or cannot be written.
pub fn write_file(path: &Path, contents: &str, inputs: &[PathBuf]) -> Result<(), Error> {
    let failed = |error: io::Error| Diagnostic::new(format!("cannot write {}: {error}", path.display())).into();
    // A device or a pipe cannot be replaced, and is no input file.
    if path.metadata().is_ok_and(|found| !found.is_file()) {
        return fs::write(path, contents).map_err(failed);
    }
    if inputs.iter().any(|input| input.is_file() && same_file::is_same_file(input, path).unwrap_or(false)) {
        let message = format!("{} is an input, and will not be overwritten", path.display());
        return Err(Diagnostic::new(message).help("name another file for the output").into());
    }
    let target = path.canonicalize().unwrap_or_else(|_| path.into());
    let replace = || {
        let mut draft = tempfile::Builder::new().make_in(folder_of(&target), |draft| File::create_new(draft))?;
        draft.write_all(contents.as_bytes())?;
        draft.persist(&target).map(drop).map_err(|failure| failure.error)
    };
    replace().map_err(failed)
}
