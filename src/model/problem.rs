//! A whole problem, read from its text.

use super::scope::{Scope, nearest};
use super::spelling;
use crate::expr::{Constraint, Expr, Facts, Relation, Sense, Shape, Value, build};
use crate::syntax::ast::{Name, StatementKind};
use crate::syntax::{self, Diagnostic, Span};
use std::collections::HashSet;
use std::path::PathBuf;

/// A value for a parameter, from outside the text.
#[derive(Clone, Debug)]
pub enum Given {
    /// An expression in the language.
    Text(String),
    Value(Value),
}

/// What a text is read with.
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    /// Where the paths in `load` start from.
    pub folder: PathBuf,
    /// Values that replace those in the text. Of two for one name, the later wins.
    pub values: Vec<(String, Given)>,
    /// The name of a variable and the shape of a point for it, which gives its sizes their values.
    pub(super) point: Option<(String, Shape)>,
}

impl Inputs {
    pub fn new(folder: impl Into<PathBuf>, values: Vec<(String, Given)>) -> Self {
        Self { folder: folder.into(), values, point: None }
    }

    pub(super) fn given(&self, name: &str) -> Option<&Given> {
        self.values.iter().rev().find(|(known, _)| known == name).map(|(_, given)| given)
    }

    pub(super) fn take(&mut self, name: &str) -> Option<Given> {
        let given = self.given(name).cloned();
        self.values.retain(|(known, _)| known != name);
        given
    }

    pub(super) fn shape_of(&self, variable: &str) -> Option<Shape> {
        self.point.as_ref().filter(|(name, _)| name == variable).map(|(_, shape)| shape.clone())
    }
}

/// A constraint under `subject to`.
#[derive(Clone, Debug)]
pub struct Labelled {
    /// The user's label or `c1`, `c2`, ..., with `.lower` or `.upper` for a link of a chain.
    pub label: String,
    /// Whether the user wrote the label.
    pub is_named: bool,
    pub constraint: Constraint,
    pub span: Option<Span>,
}

/// An objective over variables, and the constraints that are dualised.
#[derive(Clone, Debug)]
pub struct Problem {
    pub sense: Sense,
    /// With the bounds of `var` statements as an indicator.
    pub objective: Expr,
    pub variables: Vec<Expr>,
    pub constraints: Vec<Labelled>,
    /// What is known of the parameters, and of the variables at every feasible point.
    pub facts: Facts,
    pub scope: Scope,
}

impl Problem {
    /// Reads a problem file's text.
    ///
    /// # Errors
    /// Every mistake found in it, or in the data that it loads.
    pub fn read(text: &str, inputs: &Inputs) -> Result<Problem, Vec<Diagnostic>> {
        let mut scope = Scope { inputs: inputs.clone(), ..Scope::default() };
        let (mut objective, mut constraints, mut errors) = (None, Vec::new(), Vec::new());
        let (mut labels, mut position) = (HashSet::new(), 0);
        for statement in syntax::parse_problem(text)? {
            let result = match &statement.kind {
                StatementKind::Objective { .. } if objective.is_some() => {
                    Err(Diagnostic::new("a problem has one objective, and this is a second"))
                }
                StatementKind::Objective { sense, value } => {
                    scope.scalar(value, "the objective").map(|value| objective = Some((*sense, value)))
                }
                StatementKind::Constraint { label, comparison } => {
                    position += 1;
                    let name = label.as_ref().map_or_else(|| format!("c{position}"), |label| label.text.clone());
                    match labels.insert(name.clone()) {
                        true => scope
                            .family(comparison, &comparison.family)
                            .map(|links| constraints.extend(labelled(&name, label, links, statement.span))),
                        false => Err(Diagnostic::new(format!("two constraints have the label `{name}`"))
                            .help("unlabelled ones are c1, c2, ... by position")),
                    }
                }
                _ => scope.declare(&statement, text),
            };
            errors.extend(result.err().map(|error| error.at(statement.span)));
            if scope.nodes_read > super::MAX_NODES {
                break;
            }
        }
        if errors.is_empty() {
            errors.extend(scope.inputs.values.iter().map(|(name, _)| unused_value(name, &scope)));
        }
        if errors.is_empty() && objective.is_none() && constraints.is_empty() && scope.bounds.is_empty() {
            errors.push(
                Diagnostic::new("there is no objective and no constraint")
                    .help("write `minimize ...` or `maximize ...`"),
            );
        }
        if !errors.is_empty() {
            errors.retain(|error| !error.message.is_empty());
            return Err(errors);
        }
        let (sense, objective) = objective.unwrap_or((Sense::Minimize, 0.into()));
        let bounds = build::indicator(scope.bounds.clone());
        let objective = if sense == Sense::Minimize { objective + bounds } else { objective - bounds };
        let problem = Problem::new(sense, &objective, scope.variables.clone(), constraints, scope);
        super::labels::check(&problem).map_err(|error| vec![error])?;
        Ok(problem)
    }

    /// A problem in the names of `scope`, with its paper spellings read.
    pub fn new(
        sense: Sense,
        objective: &Expr,
        variables: Vec<Expr>,
        mut constraints: Vec<Labelled>,
        mut scope: Scope,
    ) -> Problem {
        let mut facts = scope.facts.clone();
        let terms = objective.terms();
        let sets = terms.iter().filter_map(Expr::as_set).flatten();
        // An equation is no bound: on its one point, any function would be convex.
        let bounds = constraints.iter().map(|one| &one.constraint).filter(|one| one.relation != Relation::Equal);
        sets.chain(bounds).filter(|one| one.is_affine() && !one.is_constant()).for_each(|one| facts.assume(one));
        let objective = spelling::read(objective, &facts, &mut scope.spans);
        for one in &mut constraints {
            one.constraint = one.constraint.map(|side| spelling::read(side, &facts, &mut scope.spans));
        }
        let sides = constraints.iter().flat_map(|one| [&one.constraint.lhs, &one.constraint.rhs]);
        let plain = scope.without_idle_symmetry(&sides.chain([&objective]).collect::<Vec<_>>());
        let objective = plain.apply(&objective);
        scope.symmetric_by_value.clear();
        constraints.iter_mut().for_each(|one| one.constraint = one.constraint.map(|side| plain.apply(side)));
        Problem { sense, objective, variables, constraints, facts, scope }
    }

    /// The objective to minimise.
    pub fn cost(&self) -> Expr {
        if self.sense == Sense::Minimize { self.objective.clone() } else { -&self.objective }
    }
}

impl Labelled {
    /// Constraints with the labels `c1`, `c2`, ...
    pub fn numbered(constraints: impl IntoIterator<Item = Constraint>) -> Vec<Labelled> {
        let numbered = constraints.into_iter().zip(1..);
        numbered
            .map(|(constraint, position)| Labelled {
                label: format!("c{position}"),
                is_named: false,
                constraint,
                span: None,
            })
            .collect()
    }
}

fn labelled(name: &str, label: &Option<Name>, links: Vec<Vec<Constraint>>, span: Span) -> Vec<Labelled> {
    let count = links.len();
    let mut all = Vec::new();
    for (place, members) in links.into_iter().enumerate() {
        let is_family = members.len() > 1;
        for (constraint, member) in members.into_iter().zip(1..) {
            let link = match count {
                1 => String::new(),
                2 if constraint.relation != Relation::Equal && (place == 0) != constraint.is_descending() => {
                    ".lower".into()
                }
                2 if constraint.relation != Relation::Equal => ".upper".into(),
                _ => format!(".{}", place + 1),
            };
            let member = if is_family { format!(".{member}") } else { String::new() };
            all.push(Labelled {
                label: format!("{name}{link}{member}"),
                is_named: label.is_some(),
                constraint,
                span: Some(span),
            });
        }
    }
    all
}

fn unused_value(name: &str, scope: &Scope) -> Diagnostic {
    let error = Diagnostic::new(format!("a value is given for `{name}`, which is not a parameter of this problem"));
    let parameters = scope
        .values
        .iter()
        .filter(|(known, value)| value.is_constant() && *known != name)
        .map(|(known, _)| known.as_str());
    match nearest(name, parameters) {
        Some(closest) => error.help(format!("did you mean `{closest}`?")),
        None => error,
    }
}
