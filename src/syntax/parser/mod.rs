//! Tokens to a tree, by recursive descent with no backtracking. This file holds the cursor that the rules share.

mod bars;
mod call;
mod comparison;
mod expression;
mod literal;
mod mistakes;
mod statement;

use super::ast::{Expr, ExprKind, Name};
use super::token::{Bracket, Gap, Keyword, Kind, Token};
use super::{Diagnostic, Span, lexer, plain_name};

/// How deep brackets, signs and powers may nest.
pub const MAX_NESTING: usize = 200;

/// Boxed, since every rule returns one and nearly none fails.
type Parsed<T> = Result<T, Box<Diagnostic>>;

/// What a line break means at the place being read.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Lines {
    End,
    /// In an objective, a line that starts with a sign carries on.
    EndUnlessSigned,
    Ignored,
}

#[derive(Clone, Copy)]
struct Layout {
    lines: Lines,
    /// In a row with no commas.
    spaces_separate: bool,
    /// Between `|` and its partner, where a bar after an operand closes.
    in_bars: bool,
}

impl Layout {
    const fn new(lines: Lines) -> Self {
        Self { lines, spaces_separate: false, in_bars: false }
    }
}

pub struct Parser<'a> {
    text: &'a str,
    tokens: Vec<Token>,
    /// For each opening bracket that is closed, the position of its partner.
    partners: Vec<Option<usize>>,
    position: usize,
    statement_start: usize,
    /// The position after the last `(...)` that was not a call's.
    group_end: usize,
    layout: Layout,
    depth: usize,
    /// Whether `T` may be a number, which gives `^T` a second reading.
    t_is_declared: bool,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str) -> Self {
        let tokens = lexer::tokens(text);
        let partners = pair_brackets(text, &tokens);
        Self {
            text,
            tokens,
            partners,
            position: 0,
            statement_start: 0,
            group_end: 0,
            layout: Layout::new(Lines::End),
            depth: 0,
            t_is_declared: false,
        }
    }

    fn ahead(&self, count: usize) -> Token {
        self.tokens[(self.position + count).min(self.tokens.len() - 1)]
    }

    fn peek(&self) -> Token {
        self.ahead(0)
    }

    fn previous(&self) -> Token {
        self.tokens[self.position.saturating_sub(1)]
    }

    fn advance(&mut self) -> Token {
        let token = self.peek();
        self.position += usize::from(token.kind != Kind::End);
        token
    }

    /// The kind of the next token if it carries on from a finished operand, and `End` if the layout cuts it off.
    fn following(&self) -> Kind {
        let Token { kind, gap, .. } = self.peek();
        let is_sign = matches!(kind, Kind::Plus | Kind::Minus);
        let cut_off = match (gap, self.layout.lines) {
            (Gap::None, _) | (Gap::Line, Lines::Ignored) => false,
            (Gap::Line, Lines::End) => true,
            (Gap::Line, Lines::EndUnlessSigned) => !is_sign,
            (Gap::Space, _) => {
                self.layout.spaces_separate && (starts_operand(kind) || is_sign && self.ahead(1).gap == Gap::None)
            }
        };
        if cut_off { Kind::End } else { kind }
    }

    fn eat(&mut self, kind: Kind) -> bool {
        let found = self.following() == kind;
        if found {
            self.advance();
        }
        found
    }

    fn expect(&mut self, kind: Kind, wanted: &str) -> Parsed<()> {
        if self.eat(kind) { Ok(()) } else { Err(self.expected(wanted).into()) }
    }

    fn keyword(&self, token: Token) -> Option<Keyword> {
        match token.kind {
            Kind::Name => Keyword::named(self.written(token.span)),
            Kind::Member => Some(Keyword::In),
            _ => None,
        }
    }

    fn eat_keyword(&mut self, keyword: Keyword) -> bool {
        self.keyword(self.peek()) == Some(keyword) && self.eat(self.peek().kind)
    }

    fn written(&self, span: Span) -> &'a str {
        &self.text[span.start..span.end]
    }

    /// From `start` to the last token read.
    fn since(&self, start: Span) -> Span {
        start.to(self.previous().span)
    }

    fn node(&self, start: Span, kind: ExprKind) -> Expr {
        Expr { kind, span: self.since(start) }
    }

    fn name(&mut self, wanted: &str) -> Parsed<Name> {
        if self.peek().kind != Kind::Name || self.at_reserved_word() {
            return Err(self.expected(wanted).into());
        }
        let span = self.advance().span;
        Ok(Name { text: plain_name(self.written(span)), span })
    }

    /// One or more of `item`, split by commas.
    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(Kind::Comma) && !matches!(self.peek().kind, Kind::Close(_)) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Runs `rule` one level deeper, under `layout`. Every recursion passes through here.
    fn nested<T>(&mut self, layout: Layout, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_NESTING {
            return Err(self.too_deep(MAX_NESTING).into());
        }
        let outer = std::mem::replace(&mut self.layout, layout);
        self.depth += 1;
        let result = rule(self);
        self.depth -= 1;
        self.layout = outer;
        result
    }

    /// Runs `rule` between the next token, which must open `bracket`, and its partner.
    fn bracketed<T>(&mut self, bracket: Bracket, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let open = self.position;
        self.advance();
        self.nested(Layout::new(Lines::Ignored), |parser| {
            let inside = rule(parser)?;
            if parser.eat(Kind::Close(bracket)) { Ok(inside) } else { Err(parser.unclosed(open, bracket).into()) }
        })
    }
}

fn starts_operand(kind: Kind) -> bool {
    matches!(
        kind,
        Kind::Name | Kind::Number | Kind::Fraction | Kind::Text | Kind::Open(_) | Kind::Bar | Kind::DoubleBar
    )
}

/// A bracket left open when a statement starts is not paired with a stray one further down.
fn pair_brackets(text: &str, tokens: &[Token]) -> Vec<Option<usize>> {
    let mut partners = vec![None; tokens.len()];
    let mut open: [Vec<usize>; 4] = Default::default();
    for (position, token) in tokens.iter().enumerate() {
        match token.kind {
            Kind::Open(bracket) => open[bracket as usize].push(position),
            Kind::Close(bracket) => {
                if let Some(start) = open[bracket as usize].pop() {
                    partners[start] = Some(position);
                }
            }
            Kind::SubjectTo => open = Default::default(),
            Kind::Name if token.gap == Gap::Line => {
                if matches!(&text[token.span.start..token.span.end], "var" | "param" | "let" | "minimize" | "maximize")
                {
                    open = Default::default();
                }
            }
            _ => {}
        }
    }
    partners
}
