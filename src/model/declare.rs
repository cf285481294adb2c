//! Statements that declare names.

use super::Given;
use super::expression::{compare, described};
use super::scope::{Function, Read, Scope};
use crate::expr::{
    Constraint, Dim, EvalError, Evaluator, Expr, Relation, Role, Shape, Structure, Symbol, Unspecified, Value, build,
    definiteness_of,
};
use crate::linalg::MAX_ENTRIES;
use crate::linalg::factor::Cholesky;
use crate::syntax::Diagnostic;
use crate::syntax::ast::{self, Declaration, DefBody, ExprKind, Name, Statement, StatementKind};
use std::sync::Arc;

/// The most entries that one variable may have.
const MAX_VARIABLE: usize = MAX_ENTRIES / 5;

impl Scope {
    /// Reads a statement other than an objective, a constraint or an expression. `source` holds its spans.
    pub(super) fn declare(&mut self, statement: &Statement, source: &str) -> Read<()> {
        self.is_declaring = matches!(statement.kind, StatementKind::Param { .. } | StatementKind::Let { .. });
        let (names, result): (Vec<&Name>, _) = match &statement.kind {
            StatementKind::Var(all) => {
                (all.iter().map(|one| &one.name).collect(), all.iter().try_for_each(|one| self.variable(one)))
            }
            StatementKind::Param { names, value } => {
                (names.iter().map(|one| &one.name).collect(), self.parameters(names, value.as_ref(), source))
            }
            StatementKind::Let { name, value } => (vec![name], self.named(name, value, source)),
            StatementKind::Def { name, params, body } => (vec![name], self.function(name, params, body)),
            StatementKind::Assume(comparisons) => (
                Vec::new(),
                comparisons.iter().try_for_each(|comparison| {
                    let constraints = self.comparisons(std::slice::from_ref(comparison))?;
                    constraints.iter().try_for_each(|one| self.assume(one)).map_err(|error| error.at(comparison.span))
                }),
            ),
            _ => return Ok(()),
        };
        self.is_declaring = false;
        if result.is_err() {
            let sizes = if let StatementKind::Param { names, .. } = &statement.kind {
                names.iter().flat_map(|one| &one.sizes).collect()
            } else {
                Vec::new()
            };
            self.broken.extend(
                names
                    .iter()
                    .map(|name| name.text.clone())
                    .chain(sizes.into_iter().filter_map(|size| bare_name(size).map(String::from))),
            );
        }
        self.preamble.note(statement, source);
        result.map_err(|error| error.at(statement.span))
    }

    fn bind(&mut self, name: &Name, value: Expr) -> Read<()> {
        if self.values.contains_key(&name.text) || name.text == "inf" {
            return Err(Diagnostic::new(format!("`{}` already has a meaning", name.text))
                .help("choose another name")
                .at(name.span));
        }
        self.values.insert(name.text.clone(), value);
        Ok(())
    }

    /// Takes a fact about parameters as true, and checks it if they have values.
    pub(super) fn assume(&mut self, fact: &Constraint) -> Read<()> {
        if !fact.is_constant() {
            return Err(Diagnostic::new("`assume` is for parameters, and this holds a variable")
                .help("put it under `subject to`"));
        }
        if Evaluator::new().admits(fact) == Ok(false) {
            return Err(Diagnostic::new(format!("`{fact}` does not hold for the values given")));
        }
        self.facts.assume(fact);
        self.required.push(fact.clone());
        Ok(())
    }

    fn function(&mut self, name: &Name, params: &[Name], body: &DefBody) -> Read<()> {
        let unspecified =
            |is_norm| Function::Unspecified(Unspecified { name: name.text.clone(), is_norm, dual: false });
        let function = match body {
            _ if params.is_empty() => {
                return Err(Diagnostic::new("a function needs an argument").help("name an expression with `let`"));
            }
            DefBody::Formula(tree) => Function::Defined(Arc::new((params.to_vec(), tree.clone()))),
            DefBody::Convex => unspecified(false),
            DefBody::Norm => unspecified(true),
        };
        match self.functions.insert(name.text.clone(), function) {
            Some(_) => Err(Diagnostic::new(format!("`{}` is defined twice", name.text)).at(name.span)),
            None => Ok(()),
        }
    }

    /// A `let` with no variable is a parameter, so that derivations keep its name.
    fn named(&mut self, name: &Name, tree: &ast::Expr, source: &str) -> Read<()> {
        let value = self.expression(tree)?;
        if !value.is_constant() {
            return self.bind(name, value);
        }
        let declaration = Declaration { name: name.clone(), sizes: Vec::new(), structure: None, bounds: Vec::new() };
        self.preamble.parameters(std::slice::from_ref(&declaration), Some(tree), None, source, &self.inputs);
        self.parameter(&declaration, Some(value))
    }

    fn variable(&mut self, declaration: &Declaration) -> Read<()> {
        let (variable, bounds) = self.new_variable(declaration)?;
        self.bind(&declaration.name, variable.clone())?;
        self.variables.push(variable);
        self.bounds.extend(bounds);
        Ok(())
    }

    /// A variable that is not yet in scope, and its bounds.
    pub(super) fn new_variable(&mut self, declaration: &Declaration) -> Read<(Expr, Vec<Constraint>)> {
        let hint = self.inputs.shape_of(&declaration.name.text);
        let shape = self.shape(declaration, hint.as_ref(), true)?;
        if shape.len().is_some_and(|count| count > MAX_VARIABLE) || shape.is_empty() {
            let problem = if shape.is_empty() {
                "has no entries".into()
            } else {
                format!("is too large: the limit is {MAX_VARIABLE} entries")
            };
            return Err(
                Diagnostic::new(format!("`{}`, {shape}, {problem}", declaration.name.text)).at(declaration.name.span)
            );
        }
        let structure = declaration.structure.filter(|_| !shape.is_scalar()).map(|_| Structure::Symmetric);
        let variable = Expr::from(Symbol { structure, ..Symbol::new(&declaration.name.text, Role::Variable, shape) });
        let mut bounds = self.bounds_of(declaration, &variable)?;
        if declaration.structure > Some(Structure::Symmetric) {
            bounds.push(compare(variable.clone(), Relation::SuccEq, 0.into())?);
        }
        // The closure of a strict bound has the same infimum.
        let closed = |relation| match relation {
            Relation::Greater => Relation::GreaterEq,
            Relation::Less => Relation::LessEq,
            other => other,
        };
        Ok((
            variable,
            bounds.into_iter().map(|bound| Constraint { relation: closed(bound.relation), ..bound }).collect(),
        ))
    }

    fn bounds_of(&mut self, declaration: &Declaration, subject: &Expr) -> Read<Vec<Constraint>> {
        let bound = |(relation, tree): &(Relation, ast::Expr)| {
            compare(subject.clone(), *relation, self.expression(tree)?).map_err(|error| error.at(tree.span))
        };
        declaration.bounds.iter().map(bound).collect()
    }

    /// The declared shape. A new name in it becomes a size, whose value comes from `actual` if that is known.
    fn shape(&mut self, declaration: &Declaration, actual: Option<&Shape>, is_variable: bool) -> Read<Shape> {
        if declaration.sizes.len() > 2 {
            return Err(Diagnostic::new("an array has one size or two").at(declaration.name.span));
        }
        let mut dims = [Dim::ONE, Dim::ONE];
        for (place, tree) in declaration.sizes.iter().enumerate() {
            let known = actual.map(|shape| if place == 0 { &shape.rows } else { &shape.cols });
            if let Some(name) = bare_name(tree).filter(|name| self.find(name).is_none() && !self.broken.contains(*name))
            {
                let given = self.given(name)?.filter(|_| known.is_none());
                let value = known.and_then(Dim::value).map(|size| Value::Scalar(size as f64));
                let value = value.or_else(|| Evaluator::new().value(given.as_ref()?).ok());
                let size = match known {
                    Some(Dim::Named(size, None)) if size.name() != "features" => size.clone(),
                    _ => Symbol { value, ..Symbol::new(name, Role::Size, Shape::SCALAR) }.into(),
                };
                if is_variable || given.is_some() {
                    self.preamble.size(&size);
                }
                self.values.insert(name.into(), size);
            }
            dims[place] =
                Dim::checked(&self.expression(tree)?).map_err(|message| Diagnostic::new(message).at(tree.span))?;
        }
        let shape = Shape::new(dims[0].clone(), dims[1].clone());
        if declaration.structure.is_some() && !declaration.sizes.is_empty() && !shape.is_square() {
            return Err(
                Diagnostic::new(format!("a symmetric matrix is square, and this is {shape}")).at(declaration.name.span)
            );
        }
        Ok(shape)
    }

    /// The value that was given from outside for `name`.
    pub(super) fn given(&mut self, name: &str) -> Read<Option<Expr>> {
        let Some(given) = self.inputs.take(name) else { return Ok(None) };
        Ok(Some(match given {
            Given::Text(text) => self.read(&text, &[]).map_err(|error| Diagnostic {
                message: format!("in the value `{text}` given for `{name}`: {}", error.message),
                span: None,
                ..error
            })?,
            Given::Value(value) => Expr::data(name, value),
        }))
    }

    fn parameters(&mut self, names: &[Declaration], tree: Option<&ast::Expr>, source: &str) -> Read<()> {
        let is_given = |scope: &Self, one: &Declaration| scope.inputs.given(&one.name.text).is_some();
        let written: Vec<Option<Expr>> = match (tree, names) {
            (Some(_), _) if names.iter().all(|one| is_given(self, one)) => vec![None; names.len()],
            (Some(tree), [_]) => vec![Some(self.expression(tree)?)],
            (Some(tree), _) => self.load_pair(tree, names)?.map(Some).into(),
            (None, _) => vec![None; names.len()],
        };
        let mut texts = Vec::new();
        for (declaration, written) in names.iter().zip(written) {
            texts.push(self.inputs.given(&declaration.name.text).cloned());
            let value = self.given(&declaration.name.text)?.or(written);
            self.parameter(declaration, value)
                .map_err(|error| error.at(tree.map_or(declaration.name.span, |tree| tree.span)))?;
        }
        self.preamble.parameters(names, tree, Some(&texts), source, &self.inputs);
        Ok(())
    }

    pub(super) fn parameter(&mut self, declaration: &Declaration, definition: Option<Expr>) -> Read<()> {
        let name = &declaration.name.text;
        if definition.as_ref().is_some_and(|definition| !definition.is_constant()) {
            return Err(Diagnostic::new(format!("the parameter `{name}` holds a variable"))
                .help("name an expression with `let`"));
        }
        let wants_row = matches!(&declaration.sizes[..], [rows, _] if self.expression(rows).is_ok_and(|rows| Dim::of(rows).is_one()));
        let definition = definition.map(|definition| match definition.shape() {
            shape if (wants_row && shape.is_column()) || (declaration.sizes.len() == 1 && shape.is_row()) => {
                build::transpose(&definition)
            }
            _ => definition,
        });
        let declared = self.shape(declaration, definition.as_ref().map(Expr::shape), false)?;
        let definition = definition.map(|definition| definition.broadcast(&declared));
        let shape = match &definition {
            Some(definition) if declaration.sizes.is_empty() => definition.shape().clone(),
            Some(definition)
                if *definition.shape() != declared
                    && !(definition.is_features() && definition.shape().rows == declared.rows) =>
            {
                return Err(Diagnostic::new(format!(
                    "`{name}` is declared as {declared}, and its value is {}",
                    described(definition)
                )));
            }
            _ => declared,
        };
        let value = match definition.as_ref().map(|definition| Evaluator::new().value(definition)) {
            None | Some(Err(EvalError::NoValue(_))) => None,
            Some(value) => Some(value.map_err(|error| Diagnostic::new(error.to_string()))?),
        };
        let is_data =
            definition.as_ref().and_then(Expr::as_symbol).is_some_and(|symbol| symbol.name.starts_with("load("));
        if !is_data
            && value.as_ref().is_some_and(|value| value.fold(false, |any, entry| any || entry.is_nan()) == Ok(true))
        {
            return Err(Diagnostic::new(format!("the value of `{name}` is not a number")));
        }
        let is_symmetric = shape.is_matrix()
            && value.as_ref().map_or(definition.as_ref().is_some_and(Expr::is_symmetric), Value::is_symmetric);
        if let (Some(structure), Some(value)) = (declaration.structure, &value) {
            check_structure(name, structure, value)?;
        }
        let structure = declaration.structure.or(is_symmetric.then_some(Structure::Symmetric));
        let symbol = Symbol {
            structure,
            value,
            definition: definition.filter(|_| !is_data),
            ..Symbol::new(name, Role::Parameter, shape)
        };
        let parameter = Expr::from(symbol);
        self.limit_unfolding(&parameter)?;
        self.bind(&declaration.name, parameter.clone())?;
        self.symmetric_by_value.extend((is_symmetric && declaration.structure.is_none()).then(|| parameter.clone()));
        self.bounds_of(declaration, &parameter)?.iter().try_for_each(|bound| self.assume(bound))
    }
}

fn check_structure(name: &str, structure: Structure, value: &Value) -> Read<()> {
    let lacks = match structure {
        _ if !value.is_symmetric() => "symmetric",
        Structure::Psd if definiteness_of(value) < Structure::Psd => "positive semidefinite",
        Structure::Pd
            if definiteness_of(value) < Structure::Pd
                && value.dense().ok().and_then(|dense| Cholesky::new(&dense)).is_none() =>
        {
            "positive definite"
        }
        _ => return Ok(()),
    };
    Err(Diagnostic::new(format!("the value of `{name}` is not {lacks}")))
}

fn bare_name(tree: &ast::Expr) -> Option<&str> {
    if let ExprKind::Name(name) = &tree.kind { Some(name) } else { None }
}
