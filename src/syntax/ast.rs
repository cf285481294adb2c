//! The syntax tree: what was written, before names and shapes are known.

use super::Span;

#[derive(Clone, Debug, PartialEq)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum StatementKind {
    Var(Vec<Declaration>),
    /// Several names share one value only in `param A, b = load(...)`.
    Param {
        names: Vec<Declaration>,
        value: Option<Expr>,
    },
    Assume(Vec<Comparison>),
    Let {
        name: Name,
        value: Expr,
    },
    Def {
        name: Name,
        params: Vec<Name>,
        body: DefBody,
    },
    Objective {
        sense: Sense,
        value: Expr,
    },
    /// One constraint under `subject to`.
    Constraint {
        label: Option<Name>,
        comparison: Comparison,
    },
    /// A bare expression, which only the last statement of a command's `EXPR` may be.
    Expression(Expr),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sense {
    Minimize,
    Maximize,
}

#[derive(Clone, Debug, PartialEq)]
pub enum DefBody {
    Formula(Expr),
    Convex,
    Norm,
}

/// `x[n] >= 0`, `Q[n, n] pd`: a name with its sizes and what is said of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Declaration {
    pub name: Name,
    pub sizes: Vec<Expr>,
    pub structure: Option<Structure>,
    /// `>= 0` is `(GreaterEq, 0)`; `in [0, 1]` is two bounds.
    pub bounds: Vec<(Relation, Expr)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Structure {
    Symmetric,
    Psd,
    Pd,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    Less,
    LessEq,
    Equal,
    NotEqual,
    GreaterEq,
    Greater,
    /// `>>`
    SuccEq,
    /// `<<`
    PrecEq,
}

/// `a <= b`, or a chain `a <= b <= c`, or a family of either. `x in [0, 1]` arrives as a chain.
#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    pub first: Expr,
    pub rest: Vec<(Relation, Expr)>,
    pub family: Vec<Range>,
    pub span: Span,
}

/// `for i in 1:m`. Several ranges are written `for i in 1:m, j in 1:n` or with `for` again.
#[derive(Clone, Debug, PartialEq)]
pub struct Range {
    pub index: Name,
    pub from: Expr,
    pub to: Expr,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    /// An unsigned decimal literal as Rust's `f64` parser reads it, kept as text to stay exact.
    Number(String),
    Text(String),
    /// Also `inf`, `pi` and `end`.
    Name(String),
    Negate(Box<Expr>),
    /// `a + b - c`, flat so that a long sum is not deep. The flag marks a subtracted term.
    Sum(Vec<(bool, Expr)>),
    /// `a*b/c .* d`, flat and read from the left.
    Product(Box<Expr>, Vec<(ProductOp, Expr)>),
    Power {
        base: Box<Expr>,
        exponent: Box<Expr>,
        entrywise: bool,
    },
    Transpose(Box<Expr>),
    Index(Box<Expr>, Vec<Index>),
    /// Rows of entries. `[1, 2, 3]` is one row, `[1; 2]` and `[[1], [2]]` are two.
    Literal(Vec<Vec<Expr>>),
    Abs(Box<Expr>),
    Norm(Box<Expr>, NormKind),
    /// `<c, x>` arrives as a call of `dot`.
    Call {
        name: Name,
        args: Vec<Expr>,
        options: Vec<(Name, Expr)>,
    },
    /// `conj(f)(y)`
    Conjugate {
        name: Name,
        arg: Box<Expr>,
    },
    /// `sum(E for i in 1:m)`, and likewise `mean`, `max` and `min`.
    Indexed {
        name: Name,
        body: Box<Expr>,
        ranges: Vec<Range>,
    },
    Indicator(Vec<Comparison>),
    /// Each piece with its condition; `else` has none.
    Piecewise(Vec<(Option<Comparison>, Expr)>),
    /// `infimum(E over u[n], t where C, D)` or `supremum(...)`.
    Extremum {
        sense: Sense,
        body: Box<Expr>,
        over: Vec<Declaration>,
        conditions: Vec<Comparison>,
    },
    /// `argmin(E over u[n] where C)`
    Argmin {
        body: Box<Expr>,
        over: Vec<Declaration>,
        conditions: Vec<Comparison>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProductOp {
    Times,
    Divide,
    EntryTimes,
    EntryDivide,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Index {
    All,
    One(Expr),
    Range(Expr, Expr),
}

#[derive(Clone, Debug, PartialEq)]
pub enum NormKind {
    Bare,
    Frobenius,
    Nuclear,
    /// `_1`, `_inf`, `_p`, `_1.5`, `_(3/2)`, `_{3/2}`
    Order(Box<Expr>),
}
