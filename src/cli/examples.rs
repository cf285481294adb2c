//! `fenchel examples`, and the files of `examples/`, which are built in.

use super::output::{Plain, Reply};
use fenchel::render::{Document, Error};
use fenchel::syntax::Diagnostic;
use include_dir::{Dir, File, include_dir};
use serde_json::{Value as Json, json};
use std::path::Path;
use tempfile::TempDir;

static FOLDER: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/examples");

/// List the built-in example problems, or print one
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  fenchel examples lasso > lasso.fen\n  fenchel solve example:lasso")]
pub struct Args {
    /// The example to print
    name: Option<String>,
    #[command(flatten)]
    format: Plain,
}

impl Args {
    pub fn run(self) -> Result<Reply, Error> {
        if let Some(wanted) = &self.name {
            let file = find(wanted)?;
            return Ok(self.format.reply(|| text(file).into(), || json!({"name": name(file), "text": text(file)})));
        }
        let problems =
            || files(&FOLDER).into_iter().filter(|file| file.path().extension().is_some_and(|end| end == "fen"));
        let list = || {
            Document::default()
                .table(problems().map(|file| vec![name(file), title(file).into()]))
                .paragraph(
                    "Print one with \"fenchel examples NAME\", and solve it with \"fenchel solve example:NAME\".",
                )
                .text()
        };
        let entry = |file| json!({"name": name(file), "title": title(file)});
        Ok(self.format.reply(list, || json!({"examples": problems().map(entry).collect::<Json>()})))
    }
}

fn files(folder: &'static Dir<'_>) -> Vec<&'static File<'static>> {
    folder.files().chain(folder.dirs().flat_map(files)).collect()
}

fn name(file: &File<'_>) -> String {
    file.path().to_string_lossy().trim_end_matches(".fen").into()
}

fn text(file: &'static File<'_>) -> &'static str {
    file.contents_utf8().unwrap_or_default()
}

/// The comment on the first line.
fn title(file: &'static File<'_>) -> &'static str {
    text(file).lines().next().unwrap_or_default().trim_start_matches(['#', ' '])
}

fn find(wanted: &str) -> Result<&'static File<'static>, Diagnostic> {
    FOLDER
        .get_file(format!("{wanted}.fen"))
        .or_else(|| FOLDER.get_file(wanted))
        .ok_or_else(|| Diagnostic::new(format!("there is no example `{wanted}`")).help("`fenchel examples` lists them"))
}

/// The text of an example and, if it loads data, a temporary folder with the files that stand beside it.
pub fn unpack(wanted: &str) -> Result<(&'static str, Option<TempDir>), Diagnostic> {
    let file = find(wanted)?;
    let write = || {
        let folder = tempfile::tempdir()?;
        for other in files(&FOLDER).into_iter().filter(|other| other.path().parent() == file.path().parent()) {
            std::fs::write(folder.path().join(other.path().file_name().unwrap_or_default()), other.contents())?;
        }
        Ok(folder)
    };
    let failed = |error: std::io::Error| Diagnostic::new(format!("cannot unpack the example's data: {error}"));
    Ok((text(file), text(file).contains("load(").then(write).transpose().map_err(failed)?))
}

/// Points to the built-in example that a missing file is named after.
pub fn hint(path: &Path) -> Option<String> {
    let file = find(path.strip_prefix("examples").unwrap_or(path).to_str()?).ok()?;
    Some(format!("for the built-in example, write `example:{}`", name(file)))
}
