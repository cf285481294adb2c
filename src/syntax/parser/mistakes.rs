//! The wording of syntax errors: what is wrong, and the line as it should be.

use super::{Parser, starts_operand};
use crate::syntax::ast::{Expr, ExprKind, Relation};
use crate::syntax::lexer::is_line_break;
use crate::syntax::token::{Bracket, Gap, KEYWORDS, Keyword, Kind, Token};
use crate::syntax::{Diagnostic, Span};

/// How many characters of a long line are shown on each side of a mend.
const CONTEXT: usize = 80;

impl Parser<'_> {
    /// The line around `span`, with `replacement` in its place.
    fn mended(&self, span: Span, replacement: &str) -> String {
        let on_line = |letter: &char| !is_line_break(*letter);
        let mut before: Vec<char> = self.text[..span.start].chars().rev().take_while(on_line).take(CONTEXT).collect();
        before.reverse();
        let after = self.text[span.end..].chars().take_while(on_line).take_while(|&letter| letter != '#').take(CONTEXT);
        let line: String = before.into_iter().chain(replacement.chars()).chain(after).collect();
        format!("`{}`", line.trim())
    }

    fn mend(&self, message: impl Into<String>, span: Span, replacement: &str) -> Diagnostic {
        Diagnostic::new(message).at(span).help(format!("write {}", self.mended(span, replacement)))
    }

    fn excerpt(&self, span: Span) -> String {
        let written = self.written(span);
        match written.char_indices().nth(CONTEXT) {
            Some((end, _)) => format!("{}...", &written[..end]),
            None => written.into(),
        }
    }

    /// The next token is not what the rule needs.
    pub(super) fn expected(&self, wanted: &str) -> Diagnostic {
        let (previous, found) = (self.previous(), self.peek());
        if self.position > self.statement_start
            && (found.kind == Kind::End || found.gap == Gap::Line && found.kind != Kind::Unknown)
        {
            let message = format!("the line ends after `{}`: expected {wanted}", self.excerpt(previous.span));
            return Diagnostic::new(message).at(previous.span);
        }
        self.known_slip().unwrap_or_else(|| {
            let mistake = Diagnostic::new(format!("expected {wanted}, found `{}`", self.excerpt(found.span)));
            let mistake = mistake.at(found.span);
            if self.at_reserved_word() {
                mistake.help("this word is a keyword, so it cannot be a name")
            } else {
                mistake
            }
        })
    }

    /// Habits from other languages, which mean the same wherever they turn up.
    fn known_slip(&self) -> Option<Diagnostic> {
        let (previous, found) = (self.previous(), self.peek());
        let both = previous.span.to(found.span);
        let touches = found.gap == Gap::None && self.position > 0;
        let plain = |message: &str, help: &str| Diagnostic::new(message).at(found.span).help(help);
        Some(match (self.written(previous.span), self.written(found.span)) {
            _ if found.kind == Kind::UnclosedText => {
                plain("this text has no closing quote", "close it on the same line")
            }
            ("=", "<") if touches => self.mend("`=<` is not a comparison", both, "<="),
            ("=", ">") if touches => self.mend("`=>` is not a comparison", both, ">="),
            ("/", "/") if touches => self.mend("a comment starts with `#`", both, "#"),
            (_, "/") if self.text[found.span.start..].starts_with("//") => {
                self.mend("a comment starts with `#`", found.span.to(self.ahead(1).span), "#")
            }
            ("np" | "numpy", ".") if self.written(self.ahead(1).span) == "array" => {
                self.mend("a list in brackets is an array already", both.to(self.ahead(1).span), "")
            }
            (_, "%") => self.mend("a comment starts with `#`", found.span, "#"),
            ("np" | "numpy" | "cp" | "cvxpy" | "math", ".") => self.mend("functions need no prefix", both, ""),
            (_, "." | "…") if self.text[found.span.start..].starts_with("...") || self.written(found.span) == "…" => {
                plain(
                    "dots cannot stand for terms",
                    "use an index, as in `sum(x[i] for i in 1:n)` or `x[i] >= 0 for i in 1:n`",
                )
            }
            (_, ".") if self.written(previous.span).ends_with('.') => {
                plain("a range is not written with dots", "use a colon, as in `1:n`")
            }
            (_, "&" | "and") => plain("conditions are not joined with `and`", "put a comma between them"),
            (_, "\\") => {
                plain("`\\` is not part of the language", "write `lambda` for `\\lambda`, and `inv(A)*b` for `A\\b`")
            }
            (_, "∑") => plain("`∑` is not part of the language", "write `sum(x)`, or `sum(x[i] for i in 1:n)`"),
            (_, "∀") => plain("`∀` is not part of the language", "write `x[i] >= 0 for i in 1:n`"),
            (_, "√") => plain("`√` is not part of the language", "write `sqrt(x)`"),
            (_, "\0" | "\u{fffd}") => plain("this file is not text in a known encoding", "save it as UTF-8"),
            (_, written) if found.kind == Kind::Unknown => {
                Diagnostic::new(format!("`{}` is not part of the language", written.escape_debug())).at(found.span)
            }
            ("|", _) if matches!(found.kind, Kind::Underscore | Kind::Subscript | Kind::Nuclear) => {
                plain("an absolute value has no subscript", "a norm has two bars on each side, as in `||x||_1`")
            }
            _ => return None,
        })
    }

    /// Two operands with nothing between them.
    fn missing_operator(&self) -> Option<Diagnostic> {
        let (previous, found) = (self.previous(), self.peek());
        if !starts_operand(found.kind) || found.gap == Gap::Line || self.at_reserved_word() {
            return None;
        }
        let (left, right) = (self.excerpt(previous.span), self.excerpt(found.span));
        let between = Span { start: previous.span.end, end: found.span.start };
        let mends = match (previous.kind, found.kind) {
            (Kind::Number, Kind::Number) => format!("{}, or put an operator there", self.mended(between, ", ")),
            (Kind::Bar | Kind::DoubleBar, Kind::Number) if found.gap == Gap::None => self.mended(between, "_"),
            _ => self.mended(between, "*"),
        };
        let mistake = Diagnostic::new(format!("an operator is missing between `{left}` and `{right}`"));
        Some(mistake.at(previous.span.to(found.span)).help(format!("write {mends}")))
    }

    fn after_operand(&self, wanted: &str) -> Diagnostic {
        self.known_slip().or_else(|| self.missing_operator()).unwrap_or_else(|| self.expected(wanted))
    }

    pub(super) fn unclosed(&self, open: usize, bracket: Bracket) -> Diagnostic {
        let (span, closer) = (self.tokens[open].span, bracket.closer());
        if self.partners[open].is_some() {
            return self.after_operand(&format!("`{closer}`"));
        }
        let mistake = Diagnostic::new(format!("this `{}` is never closed", self.written(span)));
        mistake.at(span).help(format!("add the missing `{closer}`"))
    }

    pub(super) fn unclosed_bar(&self, open: Token) -> Diagnostic {
        self.known_slip().or_else(|| self.missing_operator()).unwrap_or_else(|| {
            let mistake = Diagnostic::new(format!("this `{}` is never closed", self.written(open.span)));
            mistake.at(open.span).help("bars come in pairs: `|x|` is an absolute value, and `||x||` a norm")
        })
    }

    pub(super) fn too_deep(&self, limit: usize) -> Diagnostic {
        let mistake = Diagnostic::new(format!("this is nested too deeply: the limit is {limit} levels"));
        mistake.at(self.previous().span).help("write it with fewer brackets, signs or powers inside each other")
    }

    /// `1/2x`
    pub(super) fn unclear_divisor(&self, divisor: Span, factor: Span) -> Diagnostic {
        let both = divisor.to(factor);
        let product = format!("{}*{}", self.excerpt(divisor), self.excerpt(factor));
        let (multiplied, divided) = (self.mended(both, &product), self.mended(both, &format!("({product})")));
        let message = format!("this is ambiguous: `{}` could multiply or divide", self.excerpt(factor));
        Diagnostic::new(message).at(both).help(format!("write {multiplied}, or {divided}"))
    }

    pub(super) fn unclear_t(&self, span: Span) -> Diagnostic {
        let mistake = Diagnostic::new("`^T` is ambiguous: `T` is a parameter, so it could be a transpose or a power");
        mistake.at(span).help(format!("write {}, or {}", self.mended(span, "'"), self.mended(span, "^(T)")))
    }

    /// `x[2:]` or `x[:3]`, whose ends would differ from Python's.
    pub(super) fn open_range(&self, replacement: &str) -> Diagnostic {
        self.mend("a range needs both ends: indices start at 1, and both ends count", self.previous().span, replacement)
    }

    pub(super) fn round_sizes(&self) -> Diagnostic {
        let Some(close) = self.partners[self.position] else { return self.unclosed(self.position, Bracket::Round) };
        let (open, close) = (self.peek().span, self.tokens[close].span);
        let sizes = self.excerpt(Span { start: open.end, end: close.start });
        self.mend("sizes go in square brackets", open.to(close), &format!("[{sizes}]"))
    }

    pub(super) fn open_constraint(&self, relation: Relation) -> Diagnostic {
        let span = self.peek().span;
        if relation == Relation::NotEqual {
            let mistake = Diagnostic::new("`!=` cannot be a constraint: the set that it describes is not convex");
            return mistake.at(span).help("solve once with `<=` and once with `>=`");
        }
        let message = "a strict inequality cannot be a constraint: the optimum may lie on the boundary it leaves out";
        // The other half of `0 < x < 1` is mended too.
        let line = self.tokens[self.position + 1..].iter().take(CONTEXT).take_while(|token| token.gap != Gap::Line);
        let next =
            line.take_while(|token| token.kind != Kind::Comma).find(|token| matches!(token.kind, Kind::Relation(_)));
        let last = next.filter(|token| token.kind == self.peek().kind).map_or(span, |token| token.span);
        let symbol = self.written(span);
        self.mend(message, span.to(last), &self.written(span.to(last)).replace(symbol, &format!("{symbol}=")))
    }

    pub(super) fn no_relation(&self, expression: Span) -> Diagnostic {
        let help = match self.following() {
            Kind::Comma => "give each its own comparison, as in `x >= 0, y >= 0`",
            _ if self.written(expression).starts_with(['+', '-']) => {
                "to carry a constraint over a line break, end the first line with the operator"
            }
            Kind::End | Kind::Semicolon | Kind::Close(_) | Kind::Colon => "compare it with `<=`, `>=` or `==`",
            _ => return self.after_operand("`<=`, `>=` or `==`"),
        };
        Diagnostic::new(format!("`{}` is not a comparison", self.excerpt(expression))).at(expression).help(help)
    }

    /// A statement is complete, but its line goes on.
    pub(super) fn leftover(&self, statement: Option<Keyword>) -> Diagnostic {
        let found = self.peek();
        let plain = |message: &str, help: &str| Diagnostic::new(message).at(found.span).help(help);
        match (statement, found.kind) {
            (_, Kind::Close(_)) => {
                self.mend(format!("this `{}` closes nothing", self.written(found.span)), found.span, "")
            }
            (Some(Keyword::Var), Kind::Assign) => {
                plain("a variable has no value", "declare a known value with `param`")
            }
            (Some(Keyword::Var | Keyword::Param), Kind::Name) if self.previous().kind != Kind::Number => plain(
                &format!("unexpected `{}` in a declaration", self.excerpt(found.span)),
                "put commas between names; a name can be followed by a bound such as `>= 0`, `symmetric`, `psd` or `pd`",
            ),
            (Some(Keyword::Minimize | Keyword::Maximize | Keyword::Min | Keyword::Max), _) if self.at_relation() => {
                plain("an objective cannot hold a comparison", "constraints go after a line that says `subject to`")
            }
            _ => self.after_operand("the end of the statement"),
        }
    }

    /// An expression stands where a statement should.
    pub(super) fn stray(&self, value: &Expr, is_file: bool) -> Diagnostic {
        let is_name = matches!(value.kind, ExprKind::Name(_));
        let written = self.excerpt(value.span);
        if is_name && self.following() == Kind::Assign {
            let mistake = self.mend(
                format!("`{written}` is given a value with no keyword"),
                value.span,
                &format!("param {written}"),
            );
            let help = format!("{}; a constraint goes after `subject to`", mistake.help.as_deref().unwrap_or_default());
            return mistake.help(help);
        }
        if self.at_relation() || is_name && self.following() == Kind::Colon {
            let mistake =
                Diagnostic::new("this comparison has no `subject to` before it").at(value.span.to(self.peek().span));
            return mistake.help("put `subject to` above the constraints, or write `indicator(...)` in an expression");
        }
        let start = self.statement_start;
        let first = self.tokens[start];
        if let Some(keyword) = nearest_keyword(self.written(first.span)).filter(|_| first.kind == Kind::Name) {
            let is_two_words =
                keyword == "subject to" && matches!(self.written(self.tokens[start + 1].span), "to" | "that");
            let span = first.span.to(self.tokens[start + usize::from(is_two_words)].span);
            return self.mend(format!("`{}` is not a keyword", self.excerpt(span)), span, keyword);
        }
        if !is_file || !matches!(self.following(), Kind::End | Kind::Semicolon) {
            return self.leftover(None);
        }
        let help = if matches!(first.kind, Kind::Plus | Kind::Minus) {
            "to carry a statement over a line break, end the first line with the operator"
        } else {
            "start an objective with `minimize` or `maximize`, or name it with `let`"
        };
        Diagnostic::new("an expression alone is not a statement").at(value.span).help(help)
    }
}

/// The statement keyword that `word` is a slip for, or another language's name for.
fn nearest_keyword(word: &str) -> Option<&'static str> {
    let word = word.to_lowercase();
    match word.as_str() {
        "variable" | "variables" | "vars" => Some("var"),
        "parameter" | "parameters" | "params" | "const" => Some("param"),
        "function" | "define" => Some("def"),
        "min_x" | "minimize_x" => Some("minimize"),
        "max_x" | "maximize_x" => Some("maximize"),
        "st" | "such" | "subject" | "subjectto" | "subject_to" | "constraints" => Some("subject to"),
        _ if !(4..=12).contains(&word.len()) => None,
        _ if strsim::osa_distance(&word, "subject") == 1 => Some("subject to"),
        _ => {
            let starts =
                |keyword| matches!(keyword, Keyword::Param | Keyword::Assume | Keyword::Minimize | Keyword::Maximize);
            let candidates = KEYWORDS.iter().filter(|(keyword, _)| starts(*keyword));
            let distances = candidates.map(|&(_, spelling)| (strsim::osa_distance(&word, spelling), spelling));
            distances
                .filter(|&(distance, spelling)| distance <= spelling.len() / 4)
                .min_by_key(|pair| pair.0)
                .map(|pair| pair.1)
        }
    }
}
