//! Vectors and matrices written out, in the styles of MATLAB and NumPy.

use super::{Layout, Lines, Parsed, Parser};
use crate::syntax::ast::{Expr, ExprKind};
use crate::syntax::token::{Bracket, Gap, Kind};

impl Parser<'_> {
    pub(super) fn literal(&mut self) -> Parsed<Expr> {
        let open = self.position;
        let start = self.peek().span;
        if self.partners[open].is_none() {
            return Err(self.unclosed(open, Bracket::Square).into());
        }
        let rows = self.bracketed(Bracket::Square, Self::rows)?;
        let is_list = |entry: &Expr| matches!(&entry.kind, ExprKind::Literal(rows) if rows.len() == 1);
        let is_one_line = rows.len() == 1 || rows.iter().all(|row| row.len() == 1);
        if !(is_one_line && rows.iter().flatten().all(is_list)) {
            return Ok(self.node(start, ExprKind::Literal(rows)));
        }
        let lists = rows.into_iter().flatten();
        let rows: Vec<Vec<Expr>> =
            lists.flat_map(|list| if let ExprKind::Literal(rows) = list.kind { rows } else { Vec::new() }).collect();
        // A lone list is a column vector, but `[[1, 2]]` asks for a row.
        let is_single_row = rows.len() == 1 && rows[0].len() > 1;
        let literal = self.node(start, ExprKind::Literal(rows));
        Ok(if is_single_row { self.node(start, ExprKind::Transpose(Box::new(literal))) } else { literal })
    }

    fn rows(&mut self) -> Parsed<Vec<Vec<Expr>>> {
        let mut rows = Vec::new();
        loop {
            rows.push(self.row()?);
            self.layout = Layout::new(Lines::Ignored);
            let row_ended = self.eat(Kind::Semicolon) || self.peek().gap == Gap::Line;
            if !row_ended || matches!(self.peek().kind, Kind::Close(_)) {
                return Ok(rows);
            }
        }
    }

    fn row(&mut self) -> Parsed<Vec<Expr>> {
        let spaces_separate = !self.row_has_commas();
        self.layout = Layout { spaces_separate, ..Layout::new(Lines::End) };
        let mut entries = vec![self.expression()?];
        while self.eat(Kind::Comma) || spaces_separate && self.peek().gap == Gap::Space {
            if matches!(self.peek().kind, Kind::Semicolon | Kind::Close(_)) {
                break;
            }
            entries.push(self.expression()?);
        }
        Ok(entries)
    }

    /// Looks along the row, stepping over inner brackets so that no token is looked at twice.
    fn row_has_commas(&self) -> bool {
        let mut position = self.position;
        loop {
            match self.tokens[position].kind {
                Kind::Comma => return true,
                Kind::Semicolon | Kind::Close(_) | Kind::End => return false,
                _ => position = self.partners[position].unwrap_or(position) + 1,
            }
            if self.tokens[position].gap == Gap::Line && !self.tokens[position - 1].kind.wants_operand() {
                return false;
            }
        }
    }
}
