//! The names in force while a text is read, and what has been learnt about them.

use super::{DataFile, Inputs, Preamble};
use crate::expr::{Atom, Constraint, Expr, Facts, Linear, Node, Role, Shape, Substitution, Symbol, Unspecified};
use crate::syntax::ast::{self, Name, StatementKind};
use crate::syntax::{self, Diagnostic, Span};
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

/// The most nodes that one expression may have once its names are written out, and the most that are read in all.
pub const MAX_NODES: usize = 2_000_000;
/// The deepest that an expression may be once its names are written out.
const MAX_DEPTH: usize = 1000;

/// The largest whole power, which keeps products of two exponents from overflowing unseen.
const MAX_POWER: u32 = 1_000_000_000;

pub(super) type Read<T> = Result<T, Diagnostic>;

#[derive(Clone, Debug)]
pub(super) enum Function {
    Defined(Arc<(Vec<Name>, ast::Expr)>),
    Unspecified(Unspecified),
}

/// What a text has declared.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub(super) inputs: Inputs,
    pub(super) values: HashMap<String, Expr>,
    pub(super) functions: HashMap<String, Function>,
    /// Arguments, indices and inner variables, innermost last.
    pub(super) locals: Vec<(String, Expr)>,
    /// The `def`s being written out.
    pub(super) calling: Vec<String>,
    /// Names whose declarations failed, so that their uses need no message.
    pub(super) broken: HashSet<String>,
    pub(super) nodes_read: usize,
    /// For each parameter that has a definition and no value, its size with such parameters written out.
    pub(super) unfolded: HashMap<Expr, usize>,
    /// Whether this is one of an atom's own formulas, whose conditions have been checked already.
    pub(super) is_template: bool,
    /// Whether a `param` or `let` statement is being read.
    pub(super) is_declaring: bool,
    /// The parameters that are symmetric only as their values happen to be.
    pub(super) symmetric_by_value: Vec<Expr>,
    pub(super) spans: HashMap<Expr, Span>,
    pub variables: Vec<Expr>,
    /// The bounds in `var` statements.
    pub bounds: Vec<Constraint>,
    pub facts: Facts,
    /// What the text, and the functions in it, require of the parameters.
    pub required: Vec<Constraint>,
    pub preamble: Preamble,
    pub data: Vec<DataFile>,
}

impl Scope {
    /// The parameter, size, variable or `let` of this name.
    pub fn get(&self, name: &str) -> Option<&Expr> {
        self.values.get(name)
    }

    /// Whether a new variable of this name would clash with something.
    pub fn is_taken(&self, name: &str) -> bool {
        self.values.contains_key(name) || self.functions.contains_key(name)
    }

    /// Where `part`, or failing that something inside it, was written.
    pub fn span_of(&self, part: &Expr) -> Option<Span> {
        let mut span = None;
        part.any(&mut |inner| {
            span = self.spans.get(inner).or_else(|| self.spans.get(&inner.split_constant().1)).copied();
            span.is_some()
        });
        span
    }

    /// Reads an expression in these names, with `extra` ones that hide them.
    ///
    /// # Errors
    /// If it does not parse, or makes no sense here. The spans are in `text`.
    pub fn read(&mut self, text: &str, extra: &[(&str, &Expr)]) -> Result<Expr, Diagnostic> {
        let statements = syntax::parse(text).map_err(|mut errors| errors.swap_remove(0))?;
        let [ast::Statement { kind: StatementKind::Expression(tree), .. }] = &statements[..] else {
            return Err(Diagnostic::new(format!("`{text}` is not one expression")));
        };
        let locals = extra.iter().map(|(name, value)| ((*name).to_owned(), (*value).clone()));
        self.with_locals(locals.collect(), |scope| scope.expression(tree))
    }

    /// Forgets that a matrix happens to be symmetric if `parts` only multiply vectors by it, so that its transposes show.
    pub(super) fn without_idle_symmetry(&self, parts: &[&Expr]) -> Substitution {
        let matters = |matrix: &Expr, part: &Expr| match part.node() {
            Node::MatMul(_) if part.shape().is_column() => false,
            Node::Linear(Linear::Slice { .. }, _) => false,
            node => {
                let mut is_operand = false;
                node.for_each_child(&mut |child| {
                    is_operand |= child == matrix || (child.shape().is_matrix() && child.contains(matrix))
                });
                is_operand
            }
        };
        let idle = self
            .symmetric_by_value
            .iter()
            .filter(|matrix| !parts.iter().any(|whole| whole.any(&mut |part| matters(matrix, part))));
        idle.filter_map(|matrix| {
            Some((matrix.clone(), Symbol { structure: None, ..matrix.as_symbol()?.clone() }.into()))
        })
        .collect()
    }

    pub(super) fn with_locals<T>(&mut self, locals: Vec<(String, Expr)>, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.locals.len();
        self.locals.extend(locals);
        let result = read(self);
        self.locals.truncate(outer);
        result
    }

    pub(super) fn find(&self, name: &str) -> Option<&Expr> {
        self.locals
            .iter()
            .rev()
            .find(|(local, _)| local == name)
            .map(|(_, value)| value)
            .or_else(|| self.values.get(name))
    }

    /// The sign of a parameter with no value comes from its definition, which must not double at each line.
    pub(super) fn limit_unfolding(&mut self, parameter: &Expr) -> Read<()> {
        let symbol = parameter.as_symbol().filter(|symbol| symbol.value.is_none());
        let Some(definition) = symbol.and_then(|symbol| symbol.definition.as_ref()) else { return Ok(()) };
        let mut size = definition.size();
        definition.any(&mut |part| {
            size += self.unfolded.get(part).unwrap_or(&0);
            false
        });
        self.unfolded.insert(parameter.clone(), size);
        if size > MAX_NODES { Err(too_large()) } else { Ok(()) }
    }

    /// Refuses what has grown past the limits, and notes where it was written.
    pub(super) fn admit(&mut self, expr: Expr, span: Span) -> Read<Expr> {
        self.nodes_read += 1;
        if expr.size() > MAX_NODES || self.nodes_read > MAX_NODES || expr.depth() > MAX_DEPTH {
            return Err(too_large());
        }
        if matches!(expr.node(), Node::Product(_, factors) if factors.iter().any(|(_, power)| power.unsigned_abs() > MAX_POWER))
        {
            return Err(Diagnostic::new(format!("this power is too large: the limit is {MAX_POWER}")));
        }
        if !expr.is_affine() && !self.is_template && self.calling.is_empty() {
            self.spans.entry(expr.split_constant().1).or_insert(span);
        }
        Ok(expr)
    }
}

fn too_large() -> Diagnostic {
    let message =
        format!("written out, this is too large: the limits are {MAX_NODES} terms and a depth of {MAX_DEPTH}");
    Diagnostic::new(message).help("put large data in a file, and read it with `load`")
}

/// The closest of `known` to a misspelt name.
pub fn nearest<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let distance = |other: &str| strsim::damerau_levenshtein(&name.to_lowercase(), &other.to_lowercase());
    let (distance, closest) = known.map(|other| (distance(other), other)).min()?;
    (distance <= name.len().div_ceil(3) && distance < name.len()).then_some(closest)
}

/// One of the built-in formulas, with `bindings` for its names.
///
/// # Errors
/// If the shapes of the bindings do not suit it.
pub fn template(text: &str, bindings: &[(&str, &Expr)]) -> Result<Expr, Diagnostic> {
    Scope { is_template: true, ..Scope::default() }
        .read(text, bindings)
        .map_err(|error| Diagnostic { span: None, ..error })
}

impl Atom {
    /// One of this atom's formulas at `args`, with `extra` for names such as `y` and `t`.
    ///
    /// # Errors
    /// If the shapes of the arguments do not suit it.
    pub fn formula(&self, text: &str, args: &[Expr], extra: &[(&str, &Expr)]) -> Result<Expr, Diagnostic> {
        let params = self.params.iter().map(|(name, _)| *name).zip(args);
        template(text, &params.chain(extra.iter().copied()).collect::<Vec<_>>())
    }

    /// As `formula`. That of an entrywise atom is written for scalars, and applies to each entry.
    ///
    /// # Errors
    /// If the shapes of the arguments do not suit it.
    pub fn formula_by_entry(&self, text: &str, args: &[Expr], extra: &[(&str, &Expr)]) -> Result<Expr, Diagnostic> {
        let actual: Vec<&Expr> = args.iter().chain(extra.iter().map(|(_, value)| *value)).collect();
        let formal = |(place, arg): (usize, &&Expr)| match () {
            _ if self.is_entrywise() && !arg.is_scalar() && arg.is_constant() && place > 0 => {
                Symbol::new("a", Role::Parameter, Shape::SCALAR).into()
            }
            _ if self.is_entrywise() && !arg.is_scalar() => Expr::variable("z", Shape::SCALAR),
            // `perspective` acts on variables, so it must see the argument as one.
            _ if place == 0 && text.contains("perspective") => Expr::variable_like("z", arg),
            _ => (*arg).clone(),
        };
        let formals: Vec<Expr> = actual.iter().enumerate().map(formal).collect();
        let extra: Vec<(&str, &Expr)> = extra.iter().map(|(name, _)| *name).zip(&formals[args.len()..]).collect();
        let formula = self.formula(text, &formals[..args.len()], &extra)?;
        let pairs = formals.into_iter().zip(actual.into_iter().cloned()).filter(|(formal, arg)| formal != arg);
        Ok(pairs.collect::<Substitution>().apply(&formula))
    }

    /// The `definition` at `args`.
    ///
    /// # Errors
    /// If the shapes of the arguments do not suit it.
    pub fn defined_at(&self, args: &[Expr]) -> Result<Expr, Diagnostic> {
        self.formula_by_entry(self.definition, args, &[])
    }
}
