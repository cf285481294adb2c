//! The message for a term that is not convex, with points that prove it.

use super::lift::{Cause, Failure};
use crate::expr::{Evaluator, Expr, Sense, Value, decimal};
use crate::linalg::Dense;
use crate::model::{Labelled, Problem};
use crate::syntax::Diagnostic;

/// The entries that the points are made from, plainest first.
const ENTRIES: [f64; 10] = [0.0, 2.0, -2.0, 1.0, -1.0, 4.0, -4.0, 0.5, 10.0, -10.0];
const TRIES: usize = 400;
/// Larger points are too long to read, and cost too much to find.
const MOST_ENTRIES: usize = 400;

impl Failure {
    pub(super) fn explained(self, problem: &Problem, within: Option<&Labelled>) -> Diagnostic {
        // Show the term as it was written, and ask of it the curvature that its place needs.
        let is_negated = self.term.leads_with_minus()
            && (self.term.terms().len() == 1 || (within.is_none() && problem.sense == Sense::Maximize));
        let (term, needed) = if is_negated { (-&self.term, "concave") } else { (self.term.clone(), "convex") };
        let term = crate::calculus::spectral::named(&term);
        let proof = counterexample(&self.term, problem, is_negated);
        let verdict = if proof.is_some() { "is not" } else { "cannot be shown to be" };
        let message = match &self.cause {
            Cause::Equality => format!(
                "this constraint is not convex: the sides of `==`, `>>` and `<<` must be affine, and `{term}` is not"
            ),
            Cause::NoConjugate => format!("`{term}` {verdict} {needed}, and no useful conjugate of it can be derived"),
            _ => format!("`{term}` {verdict} {needed}, which each term here must be"),
        };
        let advice = match &self.cause {
            Cause::Sign(weight) => {
                format!("the sign of `{weight}` is mixed or not known: declare it, as in `param lambda > 0`")
            }
            Cause::Indefinite(matrix) => format!(
                "its matrix `{matrix}` is not known to be positive semidefinite: one with no value needs `psd` or `pd`"
            ),
            Cause::Product => {
                "it multiplies or divides by a function of the variables; a divisor needs a bound that gives its sign"
                    .into()
            }
            Cause::Composition => {
                "the outer function is not monotone over the values of the inner one, which is not affine".into()
            }
            Cause::Equality => "if the optimum is sure to meet it, write `<=` with the convex side on the left".into(),
            Cause::Curvature | Cause::NoConjugate => {
                "minimise a convex function, maximise a concave one, and write `convex <= concave`".into()
            }
        };
        let is_proved = proof.is_some() && !matches!(self.cause, Cause::Equality);
        let help = proof.filter(|_| is_proved).map_or(advice.clone(), |proof| format!("{proof}\n{advice}"));
        Diagnostic {
            message,
            help: Some(help),
            span: problem.scope.span_of(&self.term).or(within.and_then(|labelled| labelled.span)),
        }
    }
}

/// Two points inside the variables' bounds, at whose midpoint `term` is above the mean of its values.
fn counterexample(term: &Expr, problem: &Problem, is_negated: bool) -> Option<String> {
    let term = crate::expr::build::total(term);
    let variables = term.variables();
    let sizes: Vec<(usize, usize)> =
        variables.iter().map(|variable| variable.shape().sizes()).collect::<Option<_>>()?;
    (sizes.iter().map(|(rows, cols)| rows * cols).sum::<usize>() <= MOST_ENTRIES).then_some(())?;
    let mut random = fastrand::Rng::with_seed(1);
    let at = |point: &[Dense]| {
        let mut evaluator = Evaluator::new();
        variables.iter().zip(point).for_each(|(variable, value)| evaluator.bind(variable, Value::from(value.clone())));
        evaluator.scalar(&term).ok()
    };
    (0..TRIES).find_map(|attempt| {
        let choices = &ENTRIES[..(2 + attempt / 20).min(ENTRIES.len())];
        let mut point = || {
            let value = |(variable, (rows, cols)): (&Expr, &(usize, usize))| {
                let range = problem.facts.range(variable);
                let entries = Dense::from_fn(*rows, *cols, |_, _| choices[random.usize(..choices.len())].max(range.lower).min(range.upper));
                if variable.is_symmetric() { (&entries + entries.transpose()) / 2.0 } else { entries }
            };
            variables.iter().zip(&sizes).map(value).collect::<Vec<Dense>>()
        };
        let (first, second) = (point(), point());
        let middle: Vec<Dense> = first.iter().zip(&second).map(|(a, b)| (a + b) / 2.0).collect();
        let values = [at(&first)?, at(&second)?, at(&middle)?];
        let mean = (values[0] + values[1]) / 2.0;
        (mean.is_finite() && values[2] > mean + 1e-9 * (values[0].abs() + values[1].abs())).then_some(())?;
        let [a, b, between] = values.map(|value| short(if is_negated { -value } else { value }));
        let side = if is_negated { "below" } else { "above" };
        let [first, second, middle] = [first, second, middle].map(|point| written(&variables, &point));
        Some(format!("it is {a} at {first} and {b} at {second}, but {between} at their midpoint {middle}, which is {side} their mean"))
    })
}

fn short(value: f64) -> String {
    decimal(format!("{value:.5e}").parse().unwrap_or(value))
}

fn written(variables: &[Expr], point: &[Dense]) -> String {
    let value = |value: &Dense| {
        let rows: Vec<String> =
            value.row_iter().map(|row| row.iter().map(|entry| short(*entry)).collect::<Vec<_>>().join(", ")).collect();
        if value.len() == 1 {
            rows.concat()
        } else {
            format!("[{}]", rows.join(if value.ncols() == 1 { ", " } else { "; " }))
        }
    };
    variables
        .iter()
        .zip(point)
        .map(|(variable, entries)| format!("{variable} = {}", value(entries)))
        .collect::<Vec<_>>()
        .join(", ")
}
