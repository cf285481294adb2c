//! Named things: variables, parameters and sizes.

use super::{Expr, Node, Shape, Structure, Value};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Variable,
    Parameter,
    /// A whole number of at least 1: a size, or the index of a sum.
    Size,
}

/// Two symbols are the same only if they came from the same call of [`Symbol::new`], whatever their names.
#[derive(Clone, Debug)]
pub struct Symbol {
    pub(crate) id: u64,
    pub name: String,
    pub role: Role,
    pub shape: Shape,
    pub structure: Option<Structure>,
    pub value: Option<Value>,
    /// The expression that a parameter's value came from. Loaded data has none.
    pub definition: Option<Expr>,
}

impl Symbol {
    pub fn new(name: impl Into<String>, role: Role, shape: Shape) -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        let id = NEXT.fetch_add(1, Ordering::Relaxed);
        Self { id, name: name.into(), role, shape, structure: None, value: None, definition: None }
    }

    /// A different symbol that is otherwise the same.
    pub fn renewed(&self) -> Self {
        Self { id: Self::new("", self.role, Shape::SCALAR).id, ..self.clone() }
    }
}

impl From<Symbol> for Expr {
    fn from(symbol: Symbol) -> Self {
        let shape = symbol.shape.clone();
        Expr::new(Node::Symbol(Arc::new(symbol)), shape)
    }
}

impl Expr {
    /// A new variable.
    pub fn variable(name: impl Into<String>, shape: Shape) -> Expr {
        Symbol::new(name, Role::Variable, shape).into()
    }

    /// A new variable that can stand for `like`: it has its shape, and is symmetric if `like` is.
    pub fn variable_like(name: impl Into<String>, like: &Expr) -> Expr {
        let structure = (like.shape().is_matrix() && like.is_symmetric()).then_some(Structure::Symmetric);
        Symbol { structure, ..Symbol::new(name, Role::Variable, like.shape().clone()) }.into()
    }

    /// A new parameter of the same shape and symmetry as `like`, with a value.
    pub fn parameter_like(name: impl Into<String>, like: &Expr, value: Value) -> Expr {
        let structure = like.as_symbol().and_then(|symbol| symbol.structure);
        Symbol { structure, value: Some(value), ..Symbol::new(name, Role::Parameter, like.shape().clone()) }.into()
    }

    pub fn as_symbol(&self) -> Option<&Symbol> {
        match self.node() {
            Node::Symbol(symbol) => Some(symbol),
            _ => None,
        }
    }

    /// The name of a symbol; empty for anything else.
    pub fn name(&self) -> &str {
        self.as_symbol().map_or("", |symbol| &symbol.name)
    }

    pub fn is_variable(&self) -> bool {
        self.as_symbol().is_some_and(|symbol| symbol.role == Role::Variable)
    }
}

impl Expr {
    /// Whether this is a matrix of kernel features, with or without a value.
    pub fn is_features(&self) -> bool {
        match self.node() {
            Node::Call(atom, _) => atom.name.ends_with("_features"),
            Node::Symbol(symbol) => symbol.definition.as_ref().is_some_and(Expr::is_features),
            _ => false,
        }
    }
}
