//! Names, calls, and the forms that look like calls but hold conditions or bind names.

use super::comparison::Role;
use super::{Parsed, Parser};
use crate::syntax::Diagnostic;
use crate::syntax::ast::{Comparison, Expr, ExprKind, Name, Sense};
use crate::syntax::token::{Bracket, Keyword, Kind};

impl Parser<'_> {
    pub(super) fn name_or_call(&mut self) -> Parsed<Expr> {
        let name = self.name("an expression")?;
        let start = name.span;
        if self.following() != Kind::Open(Bracket::Round) {
            return Ok(Expr { kind: ExprKind::Name(name.text), span: start });
        }
        if name.text == "conj" {
            return self.conjugate(name);
        }
        let kind = self.bracketed(Bracket::Round, |parser| match name.text.as_str() {
            "indicator" => parser.conditions().map(ExprKind::Indicator),
            "piecewise" => parser.list(Self::piece).map(ExprKind::Piecewise),
            "infimum" => parser.inner_problem(Some(Sense::Minimize)),
            "supremum" => parser.inner_problem(Some(Sense::Maximize)),
            "argmin" => parser.inner_problem(None),
            _ => parser.arguments(name),
        })?;
        Ok(self.node(start, kind))
    }

    fn conjugate(&mut self, conj: Name) -> Parsed<Expr> {
        let name = self.bracketed(Bracket::Round, |parser| parser.name("a function's name, as in `conj(f)(y)`"))?;
        if self.following() != Kind::Open(Bracket::Round) {
            return Err(self.expected("the conjugate's argument, as in `conj(f)(y)`").into());
        }
        let arg = Box::new(self.bracketed(Bracket::Round, Self::expression)?);
        Ok(self.node(conj.span, ExprKind::Conjugate { name, arg }))
    }

    fn arguments(&mut self, name: Name) -> Parsed<ExprKind> {
        let (mut args, mut options) = (Vec::new(), Vec::new());
        while !matches!(self.peek().kind, Kind::Close(_)) {
            if (self.peek().kind, self.ahead(1).kind) == (Kind::Name, Kind::Assign) {
                let option = self.name("an option's name")?;
                self.advance();
                options.push((option, self.expression()?));
            } else {
                let arg = self.expression()?;
                if args.is_empty() && options.is_empty() && self.keyword(self.peek()) == Some(Keyword::For) {
                    return self.indexed(name, arg);
                }
                args.push(arg);
            }
            if !self.eat(Kind::Comma) {
                break;
            }
        }
        Ok(ExprKind::Call { name, args, options })
    }

    fn indexed(&mut self, name: Name, body: Expr) -> Parsed<ExprKind> {
        if !matches!(name.text.as_str(), "sum" | "mean" | "max" | "min") {
            let mistake = Diagnostic::new(format!("`{}` cannot run over an index", name.text)).at(self.peek().span);
            return Err(mistake.help("`for` goes in `sum`, `mean`, `max` or `min`, or after a constraint").into());
        }
        Ok(ExprKind::Indexed { name, body: Box::new(body), ranges: self.ranges()? })
    }

    fn conditions(&mut self) -> Parsed<Vec<Comparison>> {
        self.list(|parser| parser.comparison(Role::Constraint))
    }

    fn piece(&mut self) -> Parsed<(Option<Comparison>, Expr)> {
        let condition = if self.eat_keyword(Keyword::Else) { None } else { Some(self.comparison(Role::Fact)?) };
        self.expect(Kind::Colon, "`:` between the piece's condition and its value")?;
        Ok((condition, self.expression()?))
    }

    /// Its optimal value in the sense given, or with no sense its minimiser.
    fn inner_problem(&mut self, sense: Option<Sense>) -> Parsed<ExprKind> {
        let body = Box::new(self.expression()?);
        if !self.eat_keyword(Keyword::Over) {
            return Err(self.expected("`over` and the inner variables").into());
        }
        let over = self.list(|parser| parser.declaration(Role::Constraint))?;
        let conditions = if self.eat_keyword(Keyword::Where) { self.conditions()? } else { Vec::new() };
        Ok(match sense {
            Some(sense) => ExprKind::Extremum { sense, body, over, conditions },
            None => ExprKind::Argmin { body, over, conditions },
        })
    }
}
