//! Marks a dual problem.

use super::Grade;
use super::examples::{definitions, particular_problem};
use super::key::{Key, whole};
use super::settings::{Setting, open_symbols};
use crate::check::verify::optimum_of;
use crate::duality::Dual;
use crate::model::{Inputs, Problem};
use crate::solve::Options;
use crate::syntax::{Diagnostic, Span};

/// How many settings of the open parameters are tried.
const MOST_SETTINGS: usize = 4;

/// A problem as it was written.
#[derive(Clone, Copy)]
pub struct Written<'a> {
    pub text: &'a str,
    pub inputs: &'a Inputs,
}

/// Reads the answer with those of `inputs` that it names, and if need be after the primal's declarations.
fn read_answer(answer: Written<'_>, primal: &Problem, inputs: &Inputs) -> Result<Problem, Vec<Diagnostic>> {
    let read = |text: &str| {
        let code = || text.lines().filter_map(|line| line.split('#').next());
        let is_named = |name: &str| {
            code().flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_')).any(|word| word == name)
        };
        let values = inputs.values.iter().filter(|(name, _)| is_named(name)).cloned().collect();
        Problem::read(text, &Inputs::new(&answer.inputs.folder, values))
    };
    read(answer.text).or_else(|errors| {
        let declares = |line: &str| line.trim_start().starts_with("param");
        if answer.text.split(['\n', ';']).any(declares) {
            return Err(errors);
        }
        let folder = answer.inputs.folder.join(".");
        let before = primal.scope.preamble.lines(answer.text, Some(&folder)).join("\n") + "\n";
        let back =
            |span: Span| Some(Span { start: span.start.checked_sub(before.len())?, end: span.end - before.len() });
        let moved = |error: Diagnostic| Diagnostic { span: error.span.and_then(back), ..error };
        read(&format!("{before}{}", answer.text)).map_err(|errors| errors.into_iter().map(moved).collect())
    })
}

/// Compares `answer` with the derived dual of `primal`, at several settings of any parameters that have no value.
///
/// The answer may leave out the primal's `param` lines, and may minimise the negative of what the dual maximises.
///
/// # Errors
/// Mistakes in `answer`, if `primal` itself can be read and has a dual.
pub fn mark_dual(primal: Written<'_>, answer: Written<'_>, options: &Options) -> Result<Grade, Vec<Diagnostic>> {
    let general = Problem::read(primal.text, primal.inputs)?;
    read_answer(answer, &general, primal.inputs)?;
    let assumptions = Dual::of(&general).map_err(|error| vec![error])?.assumptions;
    let open = open_symbols(general.variables.iter().chain([&whole(&general)]));
    let mut grades = Vec::new();
    for setting in
        Setting::several(&open, &general.scope.facts, &general.scope.required, &assumptions).iter().take(MOST_SETTINGS)
    {
        let inputs = setting.inputs(primal.inputs, true);
        let grade = || {
            let problem = Problem::read(primal.text, &inputs).ok()?;
            let mut dual = Dual::of(&problem).ok()?;
            dual.problem = particular_problem(&dual.problem);
            let optimum = optimum_of(&dual.problem, options).filter(|optimum| optimum.is_settled)?;
            let key = Key { dual, optimum, options: options.clone() };
            Some(key.mark(&problem, &read_answer(answer, &problem, &inputs).ok()?))
        };
        match grade() {
            Some(wrong @ Grade::Wrong { .. }) => return Ok(wrong.under(setting, definitions(&whole(&general)))),
            grade => grades.extend(grade),
        }
    }
    let count = grades.len();
    Ok(match grades.into_iter().min_by_key(|grade| matches!(grade, Grade::Correct(_))) {
        Some(Grade::Correct(how)) if count > 1 => {
            Grade::Correct(format!("{how}, for {count} choices of the parameters"))
        }
        Some(grade) => grade,
        None => Grade::Unknown("the derived dual has no optimum that can be computed, to compare with".into()),
    })
}
