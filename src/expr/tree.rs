//! The nodes of the tree, and the facts that each caches.

use super::{Atom, Constraint, Dim, Number, Role, Shape, Symbol};
use std::hash::{Hash, Hasher};
use std::sync::Arc;

/// An immutable, shared expression. Equality compares 128-bit fingerprints, in constant time.
#[derive(Clone)]
pub struct Expr(Arc<Inner>);

struct Inner {
    node: Node,
    shape: Shape,
    degree: Degree,
    fingerprint: u128,
    /// One bit for each symbol inside, by its number modulo 128: a quick test of absence.
    symbols: u128,
    size: u32,
    depth: u32,
}

#[derive(Clone, Debug)]
pub enum Node {
    /// The same number in every entry.
    Number(Number),
    Symbol(Arc<Symbol>),
    /// Scalar terms broadcast.
    Add(Vec<Expr>),
    /// A number times whole powers, entry by entry. Scalar factors broadcast, to the node's shape.
    Product(Number, Vec<(Expr, i32)>),
    /// A matrix product with no scalar factor and no scalar result: `a'*b` is the total of `a .* b`.
    MatMul(Vec<Expr>),
    Linear(Linear, Expr),
    /// Rows of blocks.
    Stack(Vec<Vec<Expr>>),
    Identity,
    Call(&'static Atom, Vec<Expr>),
    Apply(Applied),
    Unspecified(Unspecified, Expr),
    /// Entry by entry, the first piece whose conditions all hold; `inf` where none does.
    Piecewise(Vec<(Vec<Constraint>, Expr)>),
    Indicator(Vec<Constraint>),
    Extremum(Extremum),
}

/// A linear map with no data of its own. Its output has the shape of its node.
#[derive(Clone, Debug, PartialEq)]
pub enum Linear {
    Transpose,
    /// The sum of all entries.
    Total,
    /// The block that starts after `row` rows and `col` columns.
    Slice {
        row: Expr,
        col: Expr,
    },
    DiagonalMatrix,
    Diagonal,
    /// Down each column.
    Diff,
    /// Down each column.
    Cumsum,
    /// By columns.
    Reshape,
}

/// What a function's formal argument stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Over {
    /// Each entry. The formal is a scalar; the body has a shape only if a parameter differs by entry.
    Entries,
    /// Each row of a matrix, as a vector.
    Rows,
    Whole,
}

/// A function of one argument, whose body holds no other variable.
#[derive(Clone, Debug)]
pub struct Lambda {
    /// The name of the `def` that it came from.
    pub name: Option<String>,
    pub formal: Expr,
    pub body: Expr,
    pub over: Over,
}

/// `function(arg)`, or with a scale `s` the closed perspective `s*function(arg/s)` on `s >= 0`.
#[derive(Clone, Debug)]
pub struct Applied {
    pub function: Lambda,
    pub arg: Expr,
    pub scale: Option<Expr>,
}

/// A closed convex function or norm known only by its name.
#[derive(Clone, Debug, PartialEq)]
pub struct Unspecified {
    pub name: String,
    pub is_norm: bool,
    /// The conjugate of a convex function, or the dual of a norm.
    pub dual: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    Infimum,
    Supremum,
    /// The minimiser, of the one variable.
    Argmin,
}

/// An unsolved inner problem.
#[derive(Clone, Debug)]
pub struct Extremum {
    pub goal: Goal,
    pub body: Expr,
    pub variables: Vec<Expr>,
    pub constraints: Vec<Constraint>,
}

/// How an expression depends on the variables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Degree {
    Constant,
    Affine,
    Nonlinear,
}

impl Expr {
    /// Wraps a node as it is. Only the constructors in `build` call this.
    pub(super) fn new(node: Node, shape: Shape) -> Expr {
        let mut symbols = if let Node::Symbol(symbol) = &node { 1 << (symbol.id % 128) } else { 0 };
        let (mut size, mut depth) = (1u32, 0);
        node.for_each_child(&mut |child| {
            symbols |= child.0.symbols;
            size = size.saturating_add(child.0.size);
            depth = depth.max(child.0.depth + 1);
        });
        let fingerprint = [&shape.rows, &shape.cols].into_iter().fold(fingerprint(&node), |print, dim| match dim {
            Dim::Named(count, None) => mix(print, count.0.fingerprint),
            known => mix(print, known.value().unwrap_or(0) as u128),
        });
        Expr(Arc::new(Inner { degree: degree(&node), node, shape, fingerprint, symbols, size, depth }))
    }

    pub fn node(&self) -> &Node {
        &self.0.node
    }

    pub fn shape(&self) -> &Shape {
        &self.0.shape
    }

    pub fn is_scalar(&self) -> bool {
        self.0.shape.is_scalar()
    }

    pub fn degree(&self) -> Degree {
        self.0.degree
    }

    /// Free of variables.
    pub fn is_constant(&self) -> bool {
        self.0.degree == Degree::Constant
    }

    /// Affine in the variables, or constant.
    pub fn is_affine(&self) -> bool {
        self.0.degree <= Degree::Affine
    }

    /// The number of nodes, were nothing shared.
    pub fn size(&self) -> usize {
        self.0.size as usize
    }

    pub fn depth(&self) -> usize {
        self.0.depth as usize
    }

    /// An arbitrary order that does not depend on how the expression was written.
    pub(super) fn fingerprint(&self) -> u128 {
        self.0.fingerprint
    }

    pub(super) fn symbol_bits(&self) -> u128 {
        self.0.symbols
    }

    /// The number in every entry, if it is a literal.
    pub fn as_number(&self) -> Option<Number> {
        match self.node() {
            Node::Number(number) => Some(*number),
            _ => None,
        }
    }

    pub fn is_zero(&self) -> bool {
        self.as_number().is_some_and(Number::is_zero)
    }

    pub fn is_one(&self) -> bool {
        self.as_number() == Some(Number::ONE)
    }

    /// The arguments, if this is a call of `atom`.
    pub fn args_of(&self, atom: &Atom) -> Option<&[Expr]> {
        match self.node() {
            Node::Call(called, args) if called.name == atom.name => Some(args),
            _ => None,
        }
    }

    /// What a call of a function that is defined by others stands for.
    pub fn definition(&self) -> Option<&Expr> {
        match self.node() {
            Node::Call(atom, args) if matches!(atom.semantics, super::Semantics::Defined) => args.last(),
            _ => None,
        }
    }

    /// The operand, if this is the linear map `map`.
    pub fn operand_of(&self, map: &Linear) -> Option<&Expr> {
        match self.node() {
            Node::Linear(found, operand) if found == map => Some(operand),
            _ => None,
        }
    }
}

impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        self.0.fingerprint == other.0.fingerprint
    }
}

impl Eq for Expr {}

impl Hash for Expr {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.fingerprint as u64);
    }
}

impl std::fmt::Debug for Expr {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{self}")
    }
}

fn degree(node: &Node) -> Degree {
    let mut highest = Degree::Constant;
    let mut varying = 0;
    let mut count = |child: &Expr| {
        highest = highest.max(child.degree());
        varying += usize::from(!child.is_constant());
    };
    match node {
        Node::Symbol(symbol) if symbol.role == Role::Variable => return Degree::Affine,
        Node::Apply(applied) => [&applied.arg].into_iter().chain(&applied.scale).for_each(count),
        Node::Extremum(inner) => node.for_each_child(&mut |child| {
            child.variables().iter().filter(|found| !inner.variables.contains(found)).for_each(&mut count);
        }),
        _ => node.for_each_child(&mut count),
    }
    let linear = match node {
        Node::Add(_) | Node::Linear(..) | Node::Stack(_) => true,
        Node::MatMul(_) => varying == 1,
        Node::Product(_, factors) => {
            varying == 1 && factors.iter().all(|(base, power)| *power == 1 || base.is_constant())
        }
        _ => false,
    };
    if linear || varying == 0 { highest } else { Degree::Nonlinear }
}

fn mix(state: u128, word: u128) -> u128 {
    const ODD: u128 = 0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835;
    let stir = |x: u128| (x ^ (x >> 64)).wrapping_mul(ODD);
    stir(stir(stir(state.wrapping_add(ODD)) ^ word))
}

fn fingerprint(node: &Node) -> u128 {
    let number = |number: &Number| match number.exact() {
        Some(ratio) => mix(*ratio.numer() as u128, *ratio.denom() as u128),
        None => mix(number.value().to_bits().into(), 0),
    };
    let text = |seed: u128, text: &str| text.bytes().fold(seed, |print, byte| mix(print, byte.into()));
    let relations =
        |seed, all: &[Constraint]| all.iter().fold(mix(seed, 0), |print, one| mix(print, one.relation as u128 + 1));
    let mut print = match node {
        Node::Number(value) => return mix(1, number(value)),
        Node::Symbol(symbol) => return mix(2, symbol.id.into()),
        Node::Add(terms) => return mix(3, terms.iter().fold(0, |sum, term| term.fingerprint().wrapping_add(sum))),
        Node::Product(coefficient, factors) => {
            let powers = factors.iter().map(|(base, power)| mix(base.fingerprint(), *power as u128));
            return mix(mix(4, number(coefficient)), powers.fold(0, u128::wrapping_add));
        }
        Node::MatMul(_) => 5,
        Node::Linear(Linear::Slice { .. }, _) => 6,
        Node::Linear(Linear::Transpose, _) => 7,
        Node::Linear(Linear::Total, _) => 8,
        Node::Linear(Linear::DiagonalMatrix, _) => 9,
        Node::Linear(Linear::Diagonal, _) => 10,
        Node::Linear(Linear::Diff, _) => 11,
        Node::Linear(Linear::Cumsum, _) => 12,
        Node::Linear(Linear::Reshape, _) => 13,
        Node::Stack(rows) => rows.iter().fold(14, |print, row| mix(print, row.len() as u128)),
        Node::Identity => 15,
        Node::Call(atom, _) => text(16, atom.name),
        Node::Apply(applied) => mix(17, applied.function.over as u128),
        Node::Unspecified(function, _) => text(mix(18, function.dual.into()), &function.name),
        Node::Piecewise(pieces) => pieces.iter().fold(19, |print, (conditions, _)| relations(print, conditions)),
        Node::Indicator(constraints) => relations(20, constraints),
        Node::Extremum(inner) => relations(mix(21, inner.goal as u128), &inner.constraints),
    };
    node.for_each_child(&mut |child| print = mix(print, child.fingerprint()));
    print
}
