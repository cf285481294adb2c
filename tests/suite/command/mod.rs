//! The command, run as a user would.

mod functions;
mod latex;
mod manual;
mod plumbing;
mod snapshots;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use tempfile::TempDir;

const BINARY: &str = env!("CARGO_BIN_EXE_fenchel");

/// A file or folder of the project.
pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// What a run left behind.
#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Ran {
    fn of(command: &mut Command) -> Self {
        let output = command.stdin(Stdio::null()).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran { code: output.status.code(), out: text(output.stdout), err: text(output.stderr) }
    }

    /// The output of a run that must succeed.
    pub fn answer(self) -> String {
        assert_eq!((self.code, &*self.err), (Some(0), ""), "{}", self.out);
        self.out
    }

    pub fn json(self) -> serde_json::Value {
        serde_json::from_str(&self.answer()).unwrap()
    }

    /// The message of a run that must refuse its input.
    pub fn refusal(self) -> String {
        assert_eq!((self.code, &*self.out), (Some(2), ""), "{}", self.err);
        self.err
    }
}

/// Runs the command in `folder`.
pub fn run_in(folder: &Path, args: &[&str]) -> Ran {
    Ran::of(Command::new(BINARY).args(args).current_dir(folder))
}

pub fn run(args: &[&str]) -> Ran {
    run_in(&project(""), args)
}

/// Runs a line of shell in `folder`, with the command on the path.
pub fn shell(folder: &Path, line: &str) -> Ran {
    let others = std::env::var_os("PATH").unwrap_or_default();
    let folders = Path::new(BINARY).parent().map(PathBuf::from).into_iter().chain(std::env::split_paths(&others));
    Ran::of(
        Command::new("sh").args(["-c", line]).env("PATH", std::env::join_paths(folders).unwrap()).current_dir(folder),
    )
}

/// A temporary folder with these files in it.
pub fn folder_with(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    folder
}

/// The names of the built-in examples.
fn examples() -> Vec<String> {
    let listed = run(&["examples", "--json"]).json();
    listed["examples"].as_array().unwrap().iter().map(|one| one["name"].as_str().unwrap().into()).collect()
}
