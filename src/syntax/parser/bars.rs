//! Absolute values and norms.
//!
//! Each `|` is read alone: it opens where an operand is due, and closes after one. Two pairs that touch at both ends
//! are then one norm. So `||x| - 1|` and `||x - 1||` need no guess at their start.

use super::{Layout, Parsed, Parser};
use crate::syntax::ast::{Expr, ExprKind, NormKind};
use crate::syntax::plain_name;
use crate::syntax::token::{Bracket, Gap, Kind, Token};

impl Parser<'_> {
    /// Whether a bar after an operand opens a factor, as in `2|x|`.
    pub(super) fn bar_opens(&self) -> bool {
        if !self.layout.in_bars {
            return true;
        }
        // Between bars it does only after a number or name, when an operand touches its other side: `|1 - 2|x||`.
        let is_bar = |token: &Token| matches!(token.kind, Kind::Bar | Kind::DoubleBar);
        let after = (1..=3).map(|count| self.ahead(count)).find(|token| !is_bar(token) || token.gap != Gap::None);
        self.previous().kind == Kind::Number
            && after.is_some_and(|token| {
                token.gap == Gap::None
                    && matches!(token.kind, Kind::Name | Kind::Open(Bracket::Round))
                    && self.written(token.span) != "∞"
            })
    }

    pub(super) fn bars(&mut self) -> Parsed<Expr> {
        let open = self.advance();
        let first = self.peek();
        let layout = Layout { in_bars: true, spaces_separate: false, ..self.layout };
        let (body, last, close) = self.nested(layout, |parser| {
            let body = parser.expression()?;
            let (last, close) = (parser.previous(), parser.peek());
            if parser.eat(open.kind) { Ok((body, last, close)) } else { Err(parser.unclosed_bar(open).into()) }
        })?;
        if open.kind == Kind::DoubleBar {
            return self.norm(open, body);
        }
        let touches =
            first.kind == Kind::Bar && last.kind == Kind::Bar && (first.gap, close.gap) == (Gap::None, Gap::None);
        match body.kind {
            ExprKind::Abs(inside) if touches => self.norm(open, *inside),
            // Of three pairs the outer two are the norm, since it is they that can have a subscript.
            ExprKind::Norm(inside, NormKind::Bare) if touches => {
                self.norm(open, Expr { kind: ExprKind::Abs(inside), span: body.span })
            }
            _ => Ok(self.node(open.span, ExprKind::Abs(Box::new(body)))),
        }
    }

    /// What follows the closing bars: a subscript, which in `||x||^2_2` comes after the power.
    fn norm(&mut self, open: Token, inside: Expr) -> Parsed<Expr> {
        let is_subscript = |token: Token| matches!(token.kind, Kind::Underscore | Kind::Nuclear | Kind::Subscript);
        let exponent = match (self.following(), self.ahead(1).kind) {
            (Kind::Superscript, _) if is_subscript(self.ahead(1)) => Some(self.small_script()),
            (Kind::Caret, Kind::Number) if is_subscript(self.ahead(2)) => {
                self.advance();
                Some(self.operand()?)
            }
            (Kind::Caret, Kind::Open(bracket @ (Bracket::Round | Bracket::Curly)))
                if self.partners[self.position + 1].is_some_and(|close| is_subscript(self.tokens[close + 1])) =>
            {
                self.advance();
                Some(self.group(bracket)?)
            }
            _ => None,
        };
        let kind = self.subscript()?;
        let norm = self.node(open.span, ExprKind::Norm(Box::new(inside), kind));
        Ok(match exponent {
            Some(exponent) => self.raised(norm, exponent, false),
            None => norm,
        })
    }

    fn subscript(&mut self) -> Parsed<NormKind> {
        let order = match self.following() {
            Kind::Nuclear => {
                self.advance();
                return Ok(NormKind::Nuclear);
            }
            Kind::Subscript => self.small_script(),
            Kind::Name if self.written(self.peek().span) == "∞" => self.bare_name(),
            Kind::Underscore => {
                self.advance();
                match self.peek().kind {
                    Kind::Open(Bracket::Curly) if self.written(self.ahead(1).span) == "*" => {
                        self.bracketed(Bracket::Curly, |parser| Ok(parser.advance()))?;
                        return Ok(NormKind::Nuclear);
                    }
                    Kind::Open(bracket @ (Bracket::Round | Bracket::Curly)) => self.group(bracket)?,
                    Kind::Name if self.peek().gap == Gap::None => self.bare_name(),
                    Kind::Number => self.operand()?,
                    _ => return Err(self.expected("the norm's order, such as `1`, `2`, `inf`, `F` or `*`").into()),
                }
            }
            _ => return Ok(NormKind::Bare),
        };
        Ok(match &order.kind {
            ExprKind::Name(name) if name == "F" || name == "fro" => NormKind::Frobenius,
            _ => NormKind::Order(Box::new(order)),
        })
    }

    /// A name that a following `(` does not make a call.
    fn bare_name(&mut self) -> Expr {
        let span = self.advance().span;
        Expr { kind: ExprKind::Name(plain_name(self.written(span))), span }
    }
}
