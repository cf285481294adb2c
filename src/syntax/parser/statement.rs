//! Statements, and going on to the next one after a mistake.

use super::comparison::Role;
use super::{Layout, Lines, Parsed, Parser};
use crate::syntax::ast::{DefBody, Sense, Statement, StatementKind};
use crate::syntax::token::{Bracket, Gap, Keyword, Kind};
use crate::syntax::{Diagnostic, Span};

/// Past this many, more errors are noise: the file is probably not a problem at all.
const MAX_ERRORS: usize = 20;

/// What has been read so far.
#[derive(Default)]
struct Progress {
    statements: Vec<Statement>,
    /// The caller says that the text is a problem file.
    is_file: bool,
    /// `min` and `max` start an objective even before `(`.
    awaits_objective: bool,
    in_constraints: bool,
}

impl Parser<'_> {
    pub fn statements(mut self, is_file: bool) -> Result<Vec<Statement>, Vec<Diagnostic>> {
        let awaits_objective = is_file || self.tokens.iter().any(|token| token.kind == Kind::SubjectTo);
        let mut progress = Progress { is_file, awaits_objective, ..Progress::default() };
        let mut errors = Vec::new();
        while self.peek().kind != Kind::End && errors.len() < MAX_ERRORS {
            self.statement_start = self.position;
            self.layout = Layout::new(Lines::End);
            if let Err(error) = self.statement(&mut progress) {
                errors.push(*error);
                self.recover();
            }
        }
        if errors.is_empty() { Ok(progress.statements) } else { Err(errors) }
    }

    fn statement(&mut self, progress: &mut Progress) -> Parsed<()> {
        let start = self.peek().span;
        match self.peek().kind {
            Kind::Semicolon => {
                self.advance();
                return Ok(());
            }
            Kind::SubjectTo => {
                self.advance();
                self.eat(Kind::Colon);
                (progress.in_constraints, progress.awaits_objective) = (true, false);
                return Ok(());
            }
            _ => {}
        }
        let keyword = self.leading_keyword(progress);
        if keyword.is_some() {
            self.advance();
        }
        let mut item_start = start;
        loop {
            let kind = self.item(keyword, progress)?;
            progress.statements.push(Statement { kind, span: self.since(item_start) });
            // `param a = 1, b = 2` is two statements, and so are two constraints on a line.
            let repeats = keyword.map_or(progress.in_constraints, |word| matches!(word, Keyword::Param | Keyword::Let));
            let before_constraints = self.ahead(1).kind == Kind::SubjectTo;
            if !((repeats || before_constraints) && self.eat(Kind::Comma)) || self.at_statement_end() {
                break;
            }
            item_start = self.peek().span;
        }
        if self.at_statement_end() { Ok(()) } else { Err(self.leftover(keyword).into()) }
    }

    fn at_statement_end(&self) -> bool {
        self.peek().gap == Gap::Line || matches!(self.peek().kind, Kind::End | Kind::Semicolon | Kind::SubjectTo)
    }

    fn leading_keyword(&self, progress: &Progress) -> Option<Keyword> {
        let keyword = self.keyword(self.peek())?;
        let is_keyword = match (keyword, self.ahead(1).kind) {
            (Keyword::Min | Keyword::Max, Kind::Open(Bracket::Round)) => progress.awaits_objective,
            (Keyword::Min | Keyword::Max, Kind::Colon) => !progress.in_constraints,
            (Keyword::Min | Keyword::Max, next) => next != Kind::End,
            _ => self.at_statement_keyword(),
        };
        is_keyword.then_some(keyword)
    }

    /// Whether the next word can only start a statement. With capitals it takes a name after it: `VaR` is a name.
    fn at_statement_keyword(&self) -> bool {
        let (word, next) = (self.peek(), self.ahead(1));
        match self.keyword(word) {
            Some(Keyword::Minimize | Keyword::Maximize | Keyword::Assume) => true,
            Some(Keyword::Var | Keyword::Param | Keyword::Let | Keyword::Def) => {
                let name_follows = next.kind == Kind::Name && next.gap == Gap::Space && self.keyword(next).is_none();
                name_follows || self.is_lower_case(word.span)
            }
            _ => false,
        }
    }

    pub(super) fn at_reserved_word(&self) -> bool {
        match self.keyword(self.peek()) {
            None => false,
            Some(Keyword::For | Keyword::In | Keyword::Where | Keyword::Else) => self.is_lower_case(self.peek().span),
            Some(_) => self.at_statement_keyword(),
        }
    }

    fn is_lower_case(&self, word: Span) -> bool {
        self.written(word).bytes().all(|letter| letter.is_ascii_lowercase())
    }

    fn item(&mut self, keyword: Option<Keyword>, progress: &mut Progress) -> Parsed<StatementKind> {
        match keyword {
            Some(Keyword::Var) => self.list(|parser| parser.declaration(Role::Constraint)).map(StatementKind::Var),
            Some(Keyword::Param) => self.param(),
            Some(Keyword::Assume) => self.list(|parser| parser.comparison(Role::Fact)).map(StatementKind::Assume),
            Some(Keyword::Let) => {
                let name = self.name("a name")?;
                self.expect(Kind::Assign, "`=` and the expression to name")?;
                Ok(StatementKind::Let { name, value: self.expression()? })
            }
            Some(Keyword::Def) => self.def(),
            Some(word) => {
                progress.awaits_objective = false;
                self.eat(Kind::Colon);
                self.layout = Layout::new(Lines::EndUnlessSigned);
                let sense =
                    if matches!(word, Keyword::Minimize | Keyword::Min) { Sense::Minimize } else { Sense::Maximize };
                Ok(StatementKind::Objective { sense, value: self.expression()? })
            }
            None if progress.in_constraints => self.constraint(),
            None => {
                let value = self.expression()?;
                if progress.is_file || self.at_relation() || !self.at_statement_end() {
                    return Err(self.stray(&value, progress.is_file).into());
                }
                Ok(StatementKind::Expression(value))
            }
        }
    }

    fn param(&mut self) -> Parsed<StatementKind> {
        let names = self.list(|parser| parser.declaration(Role::Fact))?;
        self.t_is_declared |= names.iter().any(|declared| declared.name.text == "T" && declared.sizes.is_empty());
        let value = if self.eat(Kind::Assign) { Some(self.expression()?) } else { None };
        Ok(StatementKind::Param { names, value })
    }

    fn def(&mut self) -> Parsed<StatementKind> {
        let name = self.name("the function's name")?;
        if self.following() != Kind::Open(Bracket::Round) {
            return Err(self.expected("the function's arguments, as in `def f(t) = t^2`").into());
        }
        let params =
            self.bracketed(Bracket::Round, |parser| parser.list(|parser| parser.name("an argument's name")))?;
        let body = if self.eat_keyword(Keyword::Convex) {
            DefBody::Convex
        } else if self.eat_keyword(Keyword::Norm) {
            DefBody::Norm
        } else {
            self.expect(Kind::Assign, "`=` and a formula, or `convex`, or `norm`")?;
            DefBody::Formula(self.expression()?)
        };
        Ok(StatementKind::Def { name, params, body })
    }

    fn constraint(&mut self) -> Parsed<StatementKind> {
        let mut label = None;
        if (self.peek().kind, self.ahead(1).kind) == (Kind::Name, Kind::Colon) {
            label = Some(self.name("a label")?);
            self.advance();
        }
        Ok(StatementKind::Constraint { label, comparison: self.comparison(Role::Constraint)? })
    }

    /// Moves from a statement that holds a mistake to the one after it.
    fn recover(&mut self) {
        let mistake = std::mem::replace(&mut self.position, self.statement_start);
        let mut inside_until = 0;
        loop {
            if matches!(self.peek().kind, Kind::Open(_)) {
                // The rows of a matrix that is never closed are no statements.
                let unclosed = if self.peek().kind == Kind::Open(Bracket::Square) { usize::MAX } else { 0 };
                inside_until = inside_until.max(self.partners[self.position].unwrap_or(unclosed));
            }
            let passed = self.advance().kind;
            let next = self.peek();
            let starts_line = next.gap == Gap::Line;
            let carries_on = passed.wants_operand() || matches!(next.kind, Kind::Plus | Kind::Minus);
            let ends = self.position > inside_until && (passed == Kind::Semicolon || starts_line && !carries_on);
            let starts = next.kind == Kind::SubjectTo || starts_line && self.at_statement_keyword();
            if next.kind == Kind::End || self.position >= mistake && (ends || starts) {
                return;
            }
        }
    }
}
