//! The words and symbols of the language, each with all of its spellings.

use super::Span;
use super::ast::{ProductOp, Relation};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Token {
    pub kind: Kind,
    pub span: Span,
    pub gap: Gap,
}

/// What lies between a token and the one before. Its meaning depends on the brackets around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gap {
    None,
    Space,
    Line,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Name,
    Number,
    /// `½`
    Fraction,
    /// `²`, `⁻¹`
    Superscript,
    /// `₁`
    Subscript,
    Text,
    UnclosedText,
    Plus,
    Minus,
    Product(ProductOp),
    Caret,
    DotCaret,
    Transpose,
    Relation(Relation),
    /// `=`
    Assign,
    Member,
    SubjectTo,
    Open(Bracket),
    Close(Bracket),
    Bar,
    DoubleBar,
    Underscore,
    /// `_*`, one token so that `||X||_**2` is a product.
    Nuclear,
    Comma,
    Semicolon,
    Colon,
    Unknown,
    End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bracket {
    Round,
    Square,
    Curly,
    Angle,
}

impl Bracket {
    pub fn closer(self) -> char {
        match self {
            Bracket::Round => ')',
            Bracket::Square => ']',
            Bracket::Curly => '}',
            Bracket::Angle => '⟩',
        }
    }
}

impl Kind {
    /// Whether a line that ends with this token goes on.
    pub fn wants_operand(self) -> bool {
        use Kind::{Assign, Caret, DotCaret, Minus, Plus, Product};
        matches!(self, Plus | Minus | Product(_) | Caret | DotCaret | Assign | Kind::Relation(_))
    }
}

/// The lexer takes the first that matches, so a spelling comes before any that it starts with.
pub const SYMBOLS: &[(Kind, &[&str])] = &[
    (Kind::Comma, &[","]),
    (Kind::Minus, &["-", "−", "–"]),
    (Kind::Plus, &["+"]),
    (Kind::Semicolon, &[";"]),
    (Kind::Open(Bracket::Round), &["("]),
    (Kind::Close(Bracket::Round), &[")"]),
    (Kind::Open(Bracket::Square), &["["]),
    (Kind::Close(Bracket::Square), &["]"]),
    (Kind::Bar, &["|", "∣"]),
    (Kind::Caret, &["^", "**"]),
    (Kind::Product(ProductOp::Times), &["*", "@", "·", "⋅", "×", "∗"]),
    (Kind::Product(ProductOp::Divide), &["/", "÷"]),
    (Kind::Product(ProductOp::EntryTimes), &[".*", "⊙"]),
    (Kind::Product(ProductOp::EntryDivide), &["./"]),
    (Kind::DotCaret, &[".^"]),
    (Kind::Transpose, &["'", ".'", ".T", "’", "′", "ᵀ", "⊤"]),
    (Kind::Nuclear, &["_*"]),
    (Kind::Underscore, &["_"]),
    (Kind::Relation(Relation::LessEq), &["<=", "≤", "⩽"]),
    (Kind::Relation(Relation::GreaterEq), &[">=", "≥", "⩾"]),
    (Kind::Relation(Relation::Equal), &["=="]),
    (Kind::Relation(Relation::NotEqual), &["!=", "~=", "≠"]),
    (Kind::Relation(Relation::PrecEq), &["<<", "⪯", "≼"]),
    (Kind::Relation(Relation::SuccEq), &[">>", "⪰", "≽"]),
    (Kind::Relation(Relation::Less), &["<"]),
    (Kind::Relation(Relation::Greater), &[">"]),
    (Kind::Assign, &["="]),
    (Kind::Colon, &[":"]),
    (Kind::DoubleBar, &["‖", "∥"]),
    (Kind::Member, &["∈"]),
    (Kind::Open(Bracket::Curly), &["{"]),
    (Kind::Close(Bracket::Curly), &["}"]),
    (Kind::Open(Bracket::Angle), &["⟨"]),
    (Kind::Close(Bracket::Angle), &["⟩"]),
];

/// A name with a meaning of its own in some places. Its letter case is free.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keyword {
    Var,
    Param,
    Let,
    Def,
    Assume,
    Minimize,
    Maximize,
    Min,
    Max,
    For,
    In,
    Over,
    Where,
    Else,
    Symmetric,
    Psd,
    Pd,
    Convex,
    Norm,
}

pub const KEYWORDS: &[(Keyword, &str)] = &[
    (Keyword::Var, "var"),
    (Keyword::Param, "param"),
    (Keyword::Let, "let"),
    (Keyword::Def, "def"),
    (Keyword::Assume, "assume"),
    (Keyword::Minimize, "minimize"),
    (Keyword::Minimize, "minimise"),
    (Keyword::Maximize, "maximize"),
    (Keyword::Maximize, "maximise"),
    (Keyword::Min, "min"),
    (Keyword::Max, "max"),
    (Keyword::For, "for"),
    (Keyword::In, "in"),
    (Keyword::Over, "over"),
    (Keyword::Where, "where"),
    (Keyword::Else, "else"),
    (Keyword::Symmetric, "symmetric"),
    (Keyword::Psd, "psd"),
    (Keyword::Pd, "pd"),
    (Keyword::Convex, "convex"),
    (Keyword::Norm, "norm"),
];

impl Keyword {
    pub fn named(word: &str) -> Option<Keyword> {
        KEYWORDS.iter().find(|(_, spelling)| spelling.eq_ignore_ascii_case(word)).map(|&(keyword, _)| keyword)
    }
}
