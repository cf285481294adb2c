//! Sums, products, powers and their operands.

use super::{Layout, Lines, Parsed, Parser};
use crate::syntax::ast::{Expr, ExprKind, Index, Name, ProductOp, Relation};
use crate::syntax::token::{Bracket, Gap, Keyword, Kind, Token};
use crate::syntax::{Span, plain_name};

/// How many transposes and indices may follow one operand.
const MAX_SUFFIXES: usize = 8;

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Parsed<Expr> {
        let first = self.product()?;
        if !matches!(self.following(), Kind::Plus | Kind::Minus) {
            return Ok(first);
        }
        let start = first.span;
        let mut terms = vec![(false, first)];
        while matches!(self.following(), Kind::Plus | Kind::Minus) {
            let subtracted = self.advance().kind == Kind::Minus;
            terms.push((subtracted, self.product()?));
        }
        Ok(self.node(start, ExprKind::Sum(terms)))
    }

    fn product(&mut self) -> Parsed<Expr> {
        let first = self.signed()?;
        let mut rest: Vec<(ProductOp, Expr)> = Vec::new();
        loop {
            let (last_op, last) = rest.last().map_or((ProductOp::Times, &first), |(op, factor)| (*op, factor));
            if let Kind::Product(op) = self.following() {
                self.advance();
                rest.push((op, self.signed()?));
            } else if self.implies_product(last) {
                let factor = self.power()?;
                if matches!(last_op, ProductOp::Divide | ProductOp::EntryDivide) {
                    return Err(self.unclear_divisor(last.span, factor.span).into());
                }
                rest.push((ProductOp::Times, factor));
            } else if rest.is_empty() {
                return Ok(first);
            } else {
                return Ok(self.node(first.span, ExprKind::Product(Box::new(first), rest)));
            }
        }
    }

    /// Whether the next token multiplies `left` with no `*`: `2x`, `(1/2)x`, `c'x`, `lambda ||x||`.
    fn implies_product(&self, mut left: &Expr) -> bool {
        let next_is_operand = match self.following() {
            Kind::Bar | Kind::DoubleBar => return self.bar_opens(),
            Kind::Open(Bracket::Angle) => return true,
            Kind::Open(Bracket::Round) => true,
            Kind::Name if self.written(self.peek().span) == "and" => false,
            Kind::Name => matches!(self.keyword(self.peek()), None | Some(Keyword::Min | Keyword::Max | Keyword::Norm)),
            _ => false,
        };
        while let ExprKind::Negate(inner) = &left.kind {
            left = inner;
        }
        let is_coefficient = matches!(left.kind, ExprKind::Number(_) | ExprKind::Transpose(_))
            || self.previous().kind == Kind::Fraction
            || self.group_end == self.position;
        next_is_operand && is_coefficient
    }

    fn signed(&mut self) -> Parsed<Expr> {
        if !matches!(self.peek().kind, Kind::Plus | Kind::Minus) {
            return self.power();
        }
        let sign = self.advance();
        let operand = self.nested(self.layout, Self::signed)?;
        Ok(self.node(sign.span, if sign.kind == Kind::Minus { negation(operand) } else { operand.kind }))
    }

    fn power(&mut self) -> Parsed<Expr> {
        let base = self.suffixed()?;
        self.raise(base, |parser| match parser.peek().kind {
            Kind::Open(Bracket::Curly) => parser.group(Bracket::Curly),
            _ => parser.nested(parser.layout, Self::signed),
        })
    }

    /// `base` to the power that follows it, if any. `exponent` reads what comes after a `^`.
    fn raise(&mut self, base: Expr, exponent: fn(&mut Self) -> Parsed<Expr>) -> Parsed<Expr> {
        let entrywise = self.following() == Kind::DotCaret;
        let exponent = match self.following() {
            Kind::Superscript => self.small_script(),
            Kind::Caret | Kind::DotCaret => {
                self.advance();
                exponent(self)?
            }
            _ => return Ok(base),
        };
        Ok(self.raised(base, exponent, entrywise))
    }

    /// The transpose in `x.^2'` is of the whole power, as in MATLAB.
    fn at_transposed_power(&self) -> bool {
        match (self.following(), self.ahead(1).kind) {
            (Kind::Caret | Kind::DotCaret, Kind::Number) => self.ahead(2).kind == Kind::Transpose,
            next => next == (Kind::Superscript, Kind::Transpose),
        }
    }

    pub(super) fn raised(&self, base: Expr, exponent: Expr, entrywise: bool) -> Expr {
        self.node(base.span, ExprKind::Power { base: Box::new(base), exponent: Box::new(exponent), entrywise })
    }

    /// The value of a token such as `²`, `⁻¹`, `₁` or `ₚ`.
    pub(super) fn small_script(&mut self) -> Expr {
        let span = self.advance().span;
        let plain = plain_name(self.written(span));
        let kind = match plain.strip_prefix('−') {
            Some(digits) => negation(number(digits, span)),
            None if plain == "p" => ExprKind::Name(plain),
            None => ExprKind::Number(plain),
        };
        Expr { kind, span }
    }

    fn suffixed(&mut self) -> Parsed<Expr> {
        let mut operand = self.operand()?;
        for _ in 0..=MAX_SUFFIXES {
            let start = operand.span;
            if self.at_transposed_power() {
                operand = self.raise(operand, Self::operand)?;
            }
            let kind = if self.eat(Kind::Transpose) || self.eat_raised_t()? {
                ExprKind::Transpose(Box::new(operand))
            } else if self.following() == Kind::Open(Bracket::Square) {
                let indices = self.bracketed(Bracket::Square, |parser| parser.list(Self::index))?;
                ExprKind::Index(Box::new(operand), indices)
            } else {
                return Ok(operand);
            };
            operand = self.node(start, kind);
        }
        Err(self.too_deep(MAX_SUFFIXES).into())
    }

    /// Reads `^T`, `^{T}` or `^⊤`.
    fn eat_raised_t(&mut self) -> Parsed<bool> {
        if self.following() != Kind::Caret || self.written(self.peek().span) != "^" {
            return Ok(false);
        }
        let words = [1, 2, 3].map(|count| self.written(self.ahead(count).span));
        let (letter, length) = match words {
            [letter @ ("T" | "⊤"), ..] => (letter, 2),
            ["{", letter @ ("T" | "⊤"), "}"] => (letter, 4),
            _ => return Ok(false),
        };
        if letter == "T" && self.t_is_declared {
            return Err(self.unclear_t(self.peek().span.to(self.ahead(length - 1).span)).into());
        }
        self.position += length;
        Ok(true)
    }

    fn index(&mut self) -> Parsed<Index> {
        let ends_index = |parser: &Self| matches!(parser.peek().kind, Kind::Comma | Kind::Close(_));
        if self.eat(Kind::Colon) {
            return if ends_index(self) { Ok(Index::All) } else { Err(self.open_range("1:").into()) };
        }
        let from = self.expression()?;
        if !self.eat(Kind::Colon) {
            return Ok(Index::One(from));
        }
        if ends_index(self) {
            return Err(self.open_range(":end").into());
        }
        Ok(Index::Range(from, self.expression()?))
    }

    pub(super) fn operand(&mut self) -> Parsed<Expr> {
        let token = self.peek();
        let written = self.written(token.span);
        let kind = match token.kind {
            Kind::Name => return self.name_or_call(),
            Kind::Open(Bracket::Round) => return self.group(Bracket::Round),
            Kind::Open(Bracket::Square) => return self.literal(),
            Kind::Bar | Kind::DoubleBar => return self.bars(),
            Kind::Relation(Relation::Less) | Kind::Open(Bracket::Angle) => return self.inner_product(),
            Kind::Number if written.is_ascii() => ExprKind::Number(written.into()),
            Kind::Number => ExprKind::Number(written.replace('−', "-")),
            Kind::Fraction => {
                let plain = plain_name(written);
                let (above, below) = plain.split_once('⁄').unwrap_or((&plain, "1"));
                let divisor = (ProductOp::Divide, number(below, token.span));
                ExprKind::Product(Box::new(number(above, token.span)), vec![divisor])
            }
            Kind::Text => {
                let mut letters = written.chars();
                letters.next();
                letters.next_back();
                ExprKind::Text(letters.as_str().into())
            }
            _ => return Err(self.expected("an expression").into()),
        };
        self.advance();
        Ok(Expr { kind, span: token.span })
    }

    /// An expression in brackets, which its span takes in.
    pub(super) fn group(&mut self, bracket: Bracket) -> Parsed<Expr> {
        let start = self.peek().span;
        let inside = self.bracketed(bracket, Self::expression)?;
        self.group_end = self.position;
        Ok(self.node(start, inside.kind))
    }

    fn inner_product(&mut self) -> Parsed<Expr> {
        if self.previous().kind == Kind::Assign && self.peek().gap == Gap::None && !self.has_comma_ahead() {
            return Err(self.expected("an expression").into());
        }
        let open = self.advance().span;
        let args = self.nested(Layout::new(Lines::Ignored), |parser| {
            let left = parser.expression()?;
            parser.expect(Kind::Comma, "the comma of an inner product `<u, v>`")?;
            let right = parser.expression()?;
            parser.close_inner_product()?;
            Ok(vec![left, right])
        })?;
        let name = Name { text: "dot".into(), span: open };
        Ok(self.node(open, ExprKind::Call { name, args, options: Vec::new() }))
    }

    /// Tells `=<c, x>` from the slip `=< 1`.
    fn has_comma_ahead(&self) -> bool {
        let rest = self.tokens[self.position + 1..].iter();
        let mut operand = rest.take_while(|token| token.gap != Gap::Line && !matches!(token.kind, Kind::Relation(_)));
        operand.any(|token| token.kind == Kind::Comma)
    }

    /// Takes the `>` off the front of the next token, which in `<c, x>=1` and `<c, x>>=1` holds more.
    fn close_inner_product(&mut self) -> Parsed<()> {
        let (token, next) = (self.peek(), self.ahead(1));
        let joins_equals = next.kind == Kind::Assign && next.gap == Gap::None;
        let remainder = match (self.written(token.span), joins_equals) {
            (">" | "⟩", _) => {
                self.advance();
                return Ok(());
            }
            (">=", false) => Kind::Assign,
            (">=", true) => Kind::Relation(Relation::Equal),
            (">>", false) => Kind::Relation(Relation::Greater),
            (">>", true) => Kind::Relation(Relation::GreaterEq),
            _ => return Err(self.expected("`>` to close the inner product").into()),
        };
        // The token before is stretched over the `>`, since spans end at the last token read.
        self.tokens[self.position - 1].span.end = token.span.start + 1;
        self.tokens[self.position].span.end = token.span.start + 1;
        self.position += usize::from(joins_equals);
        let span = Span { start: token.span.start + 1, end: if joins_equals { next.span.end } else { token.span.end } };
        self.tokens[self.position] = Token { kind: remainder, span, gap: Gap::None };
        Ok(())
    }
}

fn negation(operand: Expr) -> ExprKind {
    ExprKind::Negate(Box::new(operand))
}

fn number(digits: &str, span: Span) -> Expr {
    Expr { kind: ExprKind::Number(digits.into()), span }
}
