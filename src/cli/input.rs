//! The arguments that name a problem or a function, which several commands share.

use super::{examples, output};
use fenchel::model::{Formula, Given, Inputs, Point, Problem};
use fenchel::render::solution::Seconds;
use fenchel::render::{Error, Source};
use fenchel::syntax::{self, Diagnostic};
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Instant;

/// The longest text that is read as a problem or a function.
const MAX_TEXT_BYTES: u64 = 64 << 20;

#[derive(clap::Args)]
pub struct Settings {
    /// Give a parameter a value, or replace the one that it has
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = assignment)]
    pub values: Vec<(String, String)>,
}

/// Splits `name=value`.
pub fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write a name, `=` and a value, as in `lambda=0.5`")?;
    Ok((syntax::plain_name(name.trim()), value.trim().into()))
}

impl Settings {
    /// With data paths that start from `folder`.
    pub fn inputs(&self, folder: &Path) -> Inputs {
        Inputs::new(folder, self.values.iter().map(|(name, text)| (name.clone(), Given::Text(text.clone()))).collect())
    }
}

/// The text of a problem, and where its data is.
pub struct ProblemText {
    pub source: Source,
    pub folder: PathBuf,
    /// The file that the text came from.
    file: PathBuf,
    /// Holds the data of a built-in example.
    pub unpacked: Option<tempfile::TempDir>,
}

impl ProblemText {
    /// Reads a file, standard input for `-`, or a built-in example for `example:NAME`.
    pub fn open(path: &Path) -> Result<Self, Error> {
        if let Some(name) = path.to_str().and_then(|path| path.strip_prefix("example:")) {
            let (text, unpacked) = examples::unpack(name)?;
            let folder = unpacked.as_ref().map(|folder| folder.path().into()).unwrap_or_default();
            return Ok(Self {
                source: Source::new(path.display().to_string(), text),
                folder,
                file: path.into(),
                unpacked,
            });
        }
        let is_piped = path == Path::new("-");
        let folder = path.parent().map(Path::to_path_buf).unwrap_or_default();
        let file = if is_piped { "/dev/stdin".into() } else { path.into() };
        Ok(Self { source: read_text(path)?, folder, file, unpacked: None })
    }

    pub fn read(self, inputs: &Inputs) -> Result<Loaded, Error> {
        let started = Instant::now();
        let problem = Problem::read(&self.source.text, inputs).map_err(|errors| self.source.errors(errors))?;
        super::memory::finish_reading();
        Ok(Loaded { text: self, problem, started })
    }
}

pub fn read_text(path: &Path) -> Result<Source, Error> {
    let (name, reader): (String, io::Result<Box<dyn Read>>) = match path.to_str() {
        Some("-") => ("standard input".into(), Ok(Box::new(io::stdin()))),
        _ => (path.display().to_string(), File::open(path).map(|file| Box::new(file) as _)),
    };
    let mut bytes = Vec::new();
    if let Err(error) = reader.and_then(|reader| reader.take(MAX_TEXT_BYTES + 1).read_to_end(&mut bytes)) {
        return Err(Diagnostic {
            help: examples::hint(path),
            ..Diagnostic::new(format!("cannot read {name}: {error}"))
        }
        .into());
    }
    if bytes.len() as u64 > MAX_TEXT_BYTES {
        let message = format!("{name} is too large: the limit is {} MiB of text", MAX_TEXT_BYTES >> 20);
        return Err(Diagnostic::new(message).help("put large data in a file, and read it with `load`").into());
    }
    Ok(Source::new(name, syntax::decode(&bytes)))
}

/// A problem that has been read, with its data.
pub struct Loaded {
    pub text: ProblemText,
    pub problem: Problem,
    started: Instant,
}

impl Loaded {
    /// A mistake in this problem.
    pub fn error(&self, mistake: Diagnostic) -> Error {
        self.text.source.error(mistake)
    }

    /// The time taken so far.
    pub fn seconds(&self) -> Seconds {
        Seconds::of(&self.problem, self.started)
    }

    /// Writes an output file, unless that is the problem or its data.
    pub fn write(&self, path: &Path, contents: &str) -> Result<(), Error> {
        let data = self.problem.scope.data.iter().map(|file| file.path.clone());
        output::write_file(path, contents, &data.chain([self.text.file.clone()]).collect::<Vec<_>>())
    }
}

#[derive(clap::Args)]
pub struct ProblemArgs {
    /// A problem file, `-` for standard input, or `example:NAME`
    #[arg(value_hint = clap::ValueHint::FilePath)]
    pub file: PathBuf,
    #[command(flatten)]
    pub settings: Settings,
}

impl ProblemArgs {
    pub fn load(&self) -> Result<Loaded, Error> {
        let text = ProblemText::open(&self.file)?;
        let inputs = self.settings.inputs(&text.folder);
        text.read(&inputs)
    }
}

#[derive(clap::Args)]
pub struct FormulaArgs {
    /// A function of x, after any declarations; `-` reads it from standard input
    #[arg(allow_hyphen_values = true)]
    pub expr: String,
    /// Evaluate at this point, such as 2, [1, -2] or [1, 0; 0, 1]
    #[arg(long, value_name = "POINT", allow_hyphen_values = true)]
    pub at: Option<String>,
    /// The name of the variable
    #[arg(long, value_name = "NAME", default_value = "x")]
    pub var: String,
    #[command(flatten)]
    pub settings: Settings,
}

/// A function that has been read, and the point for it.
pub struct LoadedFormula {
    pub source: Source,
    pub formula: Formula,
    pub point: Option<Point>,
}

impl FormulaArgs {
    /// The function as it is drawn: a variable of no set size has one entry.
    pub fn to_draw(&self, source: &Source, point: Option<&Point>, read: &Formula) -> Result<Formula, Error> {
        let stand_in = read.variable.shape().sizes().is_none().then(|| Point::read("0")).transpose()?;
        let (inputs, name) = (self.settings.inputs(Path::new("")), read.variable.name());
        Formula::read(&source.text, name, point.or(stand_in.as_ref()), &inputs).map_err(|errors| source.errors(errors))
    }

    /// Writes an output file, unless that is data that `formula` read, or standard input.
    pub fn write(formula: &Formula, path: &Path, contents: &str) -> Result<(), Error> {
        let data = formula.scope.data.iter().map(|file| file.path.clone());
        output::write_file(path, contents, &data.chain(["/dev/stdin".into()]).collect::<Vec<_>>())
    }

    pub fn load(&self) -> Result<LoadedFormula, Error> {
        let source = if self.expr == "-" { read_text(Path::new("-"))? } else { Source::new("EXPR", &*self.expr) };
        let point = self.at.as_deref().map(Point::read).transpose()?;
        let inputs = self.settings.inputs(Path::new(""));
        let formula = Formula::read(&source.text, &syntax::plain_name(&self.var), point.as_ref(), &inputs)
            .map_err(|errors| source.errors(errors))?;
        Ok(LoadedFormula { source, formula, point })
    }
}
