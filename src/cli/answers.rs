//! `--check`: the user's own answers, marked.

use super::batch::{self, Marked};
use super::input::{FormulaArgs, Loaded, LoadedFormula, ProblemArgs, ProblemText, read_text};
use super::output::{Format, Reply};
use fenchel::check::{Grade, Question, Task, Written, mark_dual};
use fenchel::model::Inputs;
use fenchel::render::{Error, Line, Source, grade};
use fenchel::solve::Options;
use fenchel::syntax;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Answers {
    /// Mark your own formula; give it again for each further one
    #[arg(long, value_name = "ANSWER", allow_hyphen_values = true, conflicts_with_all = ["at", "steps"])]
    check: Vec<String>,
    /// Mark the formula in each of these files
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with_all = ["at", "steps"])]
    check_files: Vec<PathBuf>,
}

fn marked(found: &Grade, derived: Option<Line>) -> Marked {
    let (summary, json, is_success) = (grade::summary(found), grade::json(found), matches!(found, Grade::Correct(_)));
    Marked { document: grade::document(found, derived), summary, json, is_success }
}

impl Answers {
    /// The marks, if there are any answers. `derived` is the right one.
    pub fn mark(
        &self,
        (args, loaded): (&FormulaArgs, &LoadedFormula),
        task: Task<'_>,
        derived: Line,
        format: &Format,
    ) -> Option<Result<Reply, Error>> {
        let typed = self.check.iter().map(|text| (text.clone(), None));
        let answers: Vec<_> =
            typed.chain(self.check_files.iter().map(|path| (path.display().to_string(), Some(path)))).collect();
        let (inputs, variable) = (args.settings.inputs(Path::new("")), syntax::plain_name(&args.var));
        let question = Question { text: &loaded.source.text, variable: &variable, inputs: &inputs, task };
        let judge = |(name, path): &(String, Option<&PathBuf>)| {
            let source = path.map_or_else(|| Ok(Source::new("ANSWER", &**name)), |path| read_text(path))?;
            let found = question.mark(&source.text).map_err(|errors| source.errors(errors))?;
            Ok(marked(&found, Some(derived.clone())))
        };
        (!answers.is_empty()).then(|| batch::mark(&answers, |(name, _)| name.clone(), format, judge))
    }
}

/// Marks each of `files` as the dual of a problem.
pub fn mark_duals(args: &ProblemArgs, loaded: &Loaded, files: &[PathBuf], format: &Format) -> Result<Reply, Error> {
    let inputs = args.settings.inputs(&loaded.text.folder);
    let primal = Written { text: &loaded.text.source.text, inputs: &inputs };
    batch::mark(
        files,
        |file| file.display().to_string(),
        format,
        |file| {
            let ProblemText { source, folder, .. } = &ProblemText::open(file)?;
            let answer = Written { text: &source.text, inputs: &Inputs::new(folder, Vec::new()) };
            Ok(marked(&mark_dual(primal, answer, &Options::default()).map_err(|errors| source.errors(errors))?, None))
        },
    )
}
