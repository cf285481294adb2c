//! A function of one variable, as `eval`, `conj` and `prox` are given it.

use super::scope::{Read, Scope};
use super::{Inputs, spelling};
use crate::expr::{Dim, Evaluator, Expr, Facts, Role, Shape, Structure, Symbol, Value, build};
use crate::syntax::ast::{self, Statement, StatementKind};
use crate::syntax::{self, Diagnostic};

/// A point as the user wrote it, and its value.
#[derive(Clone, Debug)]
pub struct Point {
    pub expr: Expr,
    pub value: Value,
}

impl Point {
    /// # Errors
    /// Unless `text` is an expression with a value.
    pub fn read(text: &str) -> Result<Point, Diagnostic> {
        let wrong = |message: String| Diagnostic::new(format!("in the point `{text}`: {message}"));
        let expr = Scope::default().read(text, &[]).map_err(|error| wrong(error.message))?;
        let value = Evaluator::new().value(&expr).map_err(|error| wrong(error.to_string()))?;
        Ok(Point { expr, value })
    }
}

/// An expression in one variable.
#[derive(Clone, Debug)]
pub struct Formula {
    pub variable: Expr,
    pub body: Expr,
    /// Whether the text declared the variable.
    pub is_declared: bool,
    /// What is known of the parameters.
    pub facts: Facts,
    pub scope: Scope,
}

impl Formula {
    /// Reads statements and then an expression in `variable`, whose sizes come from `point` where they are open.
    ///
    /// # Errors
    /// Every mistake found.
    pub fn read(
        text: &str,
        variable: &str,
        point: Option<&Point>,
        inputs: &Inputs,
    ) -> Result<Formula, Vec<Diagnostic>> {
        let statements = syntax::parse(text)?;
        let Some((Statement { kind: StatementKind::Expression(tree), .. }, before)) = statements.split_last() else {
            return Err(vec![
                Diagnostic::new("this must end in an expression").help("for example, `var x[3]; norm1(x)`"),
            ]);
        };
        let inputs =
            Inputs { point: point.map(|point| (variable.into(), point.expr.shape().clone())), ..inputs.clone() };
        let formula = Self::from_trees(text, before, tree, variable, inputs).map_err(|error| vec![error])?;
        let shape = formula.variable.shape();
        match point {
            Some(point) if point.expr.shape() != shape => {
                Err(vec![Diagnostic::new(format!("`{variable}` is {shape}, and the point is {}", point.expr.shape()))])
            }
            Some(point) if shape.is_matrix() && formula.variable.is_symmetric() && !point.value.is_symmetric() => {
                Err(vec![Diagnostic::new(format!("`{variable}` is symmetric, and the point is not"))])
            }
            _ => Ok(formula),
        }
    }

    fn from_trees(text: &str, before: &[Statement], tree: &ast::Expr, name: &str, inputs: Inputs) -> Read<Formula> {
        let declared: Vec<String> = before.iter().flat_map(super::infer::declared_names).collect();
        let mut scope = Scope { inputs, ..Scope::default() };
        let is_free = |given: &&String| !declared.contains(given) && *given != name;
        let free: Vec<String> = scope.inputs.values.iter().map(|(given, _)| given).filter(is_free).cloned().collect();
        free.iter().try_for_each(|given| scope.given_parameter(given))?;
        let is_declared = declared.iter().any(|known| known == name);
        let read = |mut scope: Scope| {
            for statement in before {
                if !matches!(statement.kind, StatementKind::Var(_) | StatementKind::Param { .. }) {
                    super::infer::trees_of(statement)
                        .into_iter()
                        .try_for_each(|(tree, hidden)| scope.infer(tree, &[&hidden[..], &declared].concat()))?;
                }
                if matches!(
                    statement.kind,
                    StatementKind::Objective { .. } | StatementKind::Constraint { .. } | StatementKind::Expression(_)
                ) {
                    return Err(Diagnostic::new("only declarations may come before the expression").at(statement.span));
                }
                scope.declare(statement, text)?;
            }
            scope.infer(tree, &[])?;
            Ok((scope.expression(tree)?, scope))
        };
        let (body, mut scope) = match is_declared {
            true => read(scope)?,
            false => {
                let attempts = scope.possible_variables(name, tree).into_iter().map(|variable| {
                    let mut scope = scope.clone();
                    scope.values.insert(name.into(), variable);
                    read(scope)
                });
                // The first reading that gives a scalar is the one meant.
                let mut fallback = None;
                attempts
                    .into_iter()
                    .find_map(|attempt| match attempt {
                        Ok(reading) if reading.0.is_scalar() => Some(Ok(reading)),
                        other => {
                            fallback = Some(
                                fallback
                                    .take()
                                    .filter(|earlier: &Read<_>| earlier.is_ok() || other.is_err())
                                    .unwrap_or(other),
                            );
                            None
                        }
                    })
                    .or(fallback)
                    .unwrap_or_else(|| Err(Diagnostic::new("this has no reading")))?
            }
        };
        let variable = scope.get(name).filter(|found| found.is_variable()).cloned();
        let variable = variable.ok_or_else(|| {
            Diagnostic::new(format!("`{name}` must be the variable")).help("name another with `--var`")
        })?;
        if let Some(other) = body.variables().iter().find(|other| **other != variable) {
            return Err(Diagnostic::new(format!(
                "this is a function of `{name}` alone, and `{other}` is another variable"
            )));
        }
        let body = body + build::indicator(scope.bounds.clone());
        let mut facts = scope.facts.clone();
        body.terms()
            .iter()
            .filter_map(Expr::as_set)
            .flatten()
            .filter(|one| one.is_affine())
            .for_each(|one| facts.assume(one));
        let body = spelling::read(&body, &facts, &mut scope.spans);
        let body = scope.without_idle_symmetry(&[&body]).apply(&body);
        Ok(Formula { variable, body, is_declared, facts: scope.facts.clone(), scope })
    }
}

impl Scope {
    fn given_parameter(&mut self, name: &str) -> Read<()> {
        let Some(value) = self.given(name)? else { return Ok(()) };
        let name = ast::Name { text: name.into(), span: syntax::Span::default() };
        let declaration = ast::Declaration { name, sizes: Vec::new(), structure: None, bounds: Vec::new() };
        self.parameter(&declaration, Some(value)).map_err(|error| Diagnostic { span: None, ..error })
    }

    /// A size with a name that nothing in scope or in `tree` has.
    pub(super) fn new_size(&mut self, preferred: [&str; 3], value: Option<usize>, tree: &ast::Expr) -> Dim {
        let used = super::infer::names_in(tree);
        let is_free = |name: &&str| !self.is_taken(name) && !used.iter().any(|(used, _)| used == name);
        let name = preferred.into_iter().find(is_free).unwrap_or("size");
        let size = Expr::from(Symbol {
            value: value.map(|size| Value::Scalar(size as f64)),
            ..Symbol::new(name, Role::Size, Shape::SCALAR)
        });
        self.values.insert(name.into(), size.clone());
        Dim::Named(size, value)
    }

    /// What an undeclared variable may be, most general first.
    fn possible_variables(&mut self, name: &str, tree: &ast::Expr) -> Vec<Expr> {
        let make = |shape: &Shape, structure| {
            Expr::from(Symbol { structure, ..Symbol::new(name, Role::Variable, shape.clone()) })
        };
        let point = self.inputs.shape_of(name).and_then(|shape| shape.sizes());
        let length = self.new_size(["n", "d", "k"], point.map(|(rows, _)| rows), tree);
        let square = Shape::new(length.clone(), length.clone());
        let shapes = match point {
            Some((1, 1)) => vec![Shape::SCALAR],
            Some((_, 1)) => vec![Shape::vector(length)],
            Some((rows, cols)) if rows == cols => vec![square.clone()],
            Some((_, cols)) => vec![Shape::new(length, self.new_size(["p", "q", "k"], Some(cols), tree))],
            None => {
                let mut given: Vec<(usize, usize)> = self
                    .values
                    .values()
                    .filter_map(|value| value.shape().sizes())
                    .filter(|sizes| *sizes != (1, 1))
                    .collect();
                given.sort_unstable();
                let sizes = given.iter().flat_map(|(rows, cols)| [*cols, *rows]).filter(|size| *size > 1);
                let mut shapes = vec![Shape::vector(length.clone())];
                shapes.extend(sizes.map(|size| Shape::fixed(size, 1)));
                let literal = (2..=8).map(|size| Shape::fixed(size, 1));
                let wide = Shape::new(
                    self.new_size(
                        if super::infer::has_matrix_function(tree) { ["m", "p", "q"] } else { ["q", "p", "l"] },
                        None,
                        tree,
                    ),
                    length,
                );
                let matrices = [wide, square.clone()]
                    .into_iter()
                    .chain(given.iter().map(|(rows, cols)| Shape::fixed(*rows, *cols)));
                // A matrix function would take a scalar too, but is not meant to.
                match super::infer::has_matrix_function(tree) {
                    true => shapes = matrices.chain(shapes).chain([Shape::SCALAR]).collect(),
                    false => shapes.extend([Shape::SCALAR].into_iter().chain(literal).chain(matrices)),
                }
                shapes
            }
        };
        let structures = |shape: &Shape| {
            [None, Some(Structure::Symmetric)].into_iter().take(1 + usize::from(shape.is_matrix() && shape.is_square()))
        };
        shapes
            .iter()
            .flat_map(|shape| structures(shape).map(|structure| make(shape, structure)).collect::<Vec<_>>())
            .collect()
    }
}
