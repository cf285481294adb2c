//! Comparisons, their families, and the bounds of a declaration.

use super::{Parsed, Parser};
use crate::syntax::Diagnostic;
use crate::syntax::ast::{Comparison, Declaration, Expr, Range, Relation, Structure};
use crate::syntax::token::{Bracket, Keyword, Kind};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// It restricts variables, so the set that it describes must be closed.
    Constraint,
    /// It is about parameters or picks a piece, so any relation will do.
    Fact,
}

impl Parser<'_> {
    pub(super) fn comparison(&mut self, role: Role) -> Parsed<Comparison> {
        let mut first = self.expression()?;
        let start = first.span;
        let mut rest = Vec::new();
        if self.eat_keyword(Keyword::In) {
            let (lower, upper) = self.interval()?;
            rest = vec![(Relation::LessEq, std::mem::replace(&mut first, lower)), (Relation::LessEq, upper)];
        } else {
            while let Some(relation) = self.relation(role, true)? {
                rest.push((relation, self.expression()?));
            }
        }
        if rest.is_empty() {
            return Err(self.no_relation(start).into());
        }
        if self.following() == Kind::Comma && self.keyword(self.ahead(1)) == Some(Keyword::For) {
            self.advance();
        }
        let family = self.ranges()?;
        Ok(Comparison { first, rest, family, span: self.since(start) })
    }

    pub(super) fn at_relation(&self) -> bool {
        match self.following() {
            Kind::Relation(_) | Kind::Assign => true,
            Kind::End => false,
            _ => self.keyword(self.peek()) == Some(Keyword::In),
        }
    }

    fn relation(&mut self, role: Role, single_equals: bool) -> Parsed<Option<Relation>> {
        let relation = match self.following() {
            Kind::Relation(relation) => relation,
            Kind::Assign if single_equals => Relation::Equal,
            _ => return Ok(None),
        };
        if role == Role::Constraint && matches!(relation, Relation::Less | Relation::Greater | Relation::NotEqual) {
            return Err(self.open_constraint(relation).into());
        }
        self.advance();
        Ok(Some(relation))
    }

    fn interval(&mut self) -> Parsed<(Expr, Expr)> {
        if self.peek().kind != Kind::Open(Bracket::Square) {
            let mistake = Diagnostic::new("`in` takes a closed interval, such as `[0, 1]`").at(self.peek().span);
            return Err(mistake.help("give a size as `var x[n]`, and a bound on one side as `x >= 0`").into());
        }
        self.bracketed(Bracket::Square, |parser| {
            let lower = parser.expression()?;
            parser.expect(Kind::Comma, "the comma of an interval `[lower, upper]`")?;
            Ok((lower, parser.expression()?))
        })
    }

    /// Any number of `for i in 1:m`. After the first, a comma can stand for `for`.
    pub(super) fn ranges(&mut self) -> Parsed<Vec<Range>> {
        let mut ranges = Vec::new();
        while self.eat_keyword(Keyword::For) || !ranges.is_empty() && self.comma_adds_range() && self.eat(Kind::Comma) {
            let index = self.name("an index, as in `for i in 1:m`")?;
            if !self.eat_keyword(Keyword::In) && !self.eat(Kind::Assign) {
                return Err(self.expected("`in`, as in `for i in 1:m`").into());
            }
            let from = self.expression()?;
            self.expect(Kind::Colon, "the `:` of a range, as in `for i in 1:m`")?;
            ranges.push(Range { index, from, to: self.expression()? });
        }
        Ok(ranges)
    }

    /// `, j in 1:n` is a range, while `, x in [0, 1]` is the next constraint.
    fn comma_adds_range(&self) -> bool {
        self.keyword(self.ahead(2)) == Some(Keyword::In) && self.ahead(3).kind != Kind::Open(Bracket::Square)
    }

    pub(super) fn declaration(&mut self, role: Role) -> Parsed<Declaration> {
        let name = self.name("a name")?;
        let mut sizes = Vec::new();
        if self.following() == Kind::Open(Bracket::Square) {
            sizes = self.bracketed(Bracket::Square, |parser| parser.list(Self::expression))?;
        } else if self.following() == Kind::Open(Bracket::Round) {
            return Err(self.round_sizes().into());
        }
        let (mut structure, mut bounds) = (None, Vec::new());
        loop {
            if let Some(relation) = self.relation(role, false)? {
                bounds.push((relation, self.expression()?));
            } else if self.eat_keyword(Keyword::In) {
                let (lower, upper) = self.interval()?;
                bounds.extend([(Relation::GreaterEq, lower), (Relation::LessEq, upper)]);
            } else if let Some(said) = self.structure() {
                structure = structure.max(Some(said));
            } else {
                return Ok(Declaration { name, sizes, structure, bounds });
            }
        }
    }

    fn structure(&mut self) -> Option<Structure> {
        let words =
            [(Keyword::Symmetric, Structure::Symmetric), (Keyword::Psd, Structure::Psd), (Keyword::Pd, Structure::Pd)];
        words.into_iter().find(|&(word, _)| self.eat_keyword(word)).map(|(_, structure)| structure)
    }
}
