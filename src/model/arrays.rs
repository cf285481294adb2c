//! Literals and indexing.

use super::expression::{described, mismatch};
use super::scope::{Read, Scope};
use crate::expr::{Dim, Evaluator, Expr, Shape, build, decimal};
use crate::linalg::MAX_ENTRIES;
use crate::syntax::Diagnostic;
use crate::syntax::ast::{self, Index};

/// The rows, or columns, that an index picks: runs, each with the count before it and its length.
type Runs = Vec<(Expr, Dim)>;

impl Scope {
    pub(super) fn literal(&mut self, rows: &[Vec<ast::Expr>]) -> Read<Expr> {
        let read_row = |row: &Vec<ast::Expr>| row.iter().map(|entry| self.expression(entry)).collect::<Read<Vec<_>>>();
        let mut blocks: Vec<Vec<Expr>> = rows.iter().map(read_row).collect::<Read<_>>()?;
        if blocks.iter().all(Vec::is_empty) {
            return Err(Diagnostic::new("a vector needs at least one entry"));
        }
        if let [row] = &blocks[..] {
            let are_columns = row.iter().all(|block| block.shape().is_column());
            if are_columns && (row[0].is_scalar() || row.iter().any(|block| block.shape() != row[0].shape())) {
                blocks = row.iter().map(|block| vec![block.clone()]).collect();
            }
        }
        widen_zeros(&mut blocks);
        let width = |row: &[Expr]| row.iter().fold(Dim::Fixed(0), |width, block| width.plus(&block.shape().cols));
        let first_width = width(&blocks[0]);
        for (place, row) in blocks.iter().enumerate() {
            if let Some(odd) = row.iter().find(|block| block.shape().rows != row[0].shape().rows) {
                return Err(mismatch("put side by side", &row[0], odd).help("blocks in one row need the same height"));
            }
            if width(row) != first_width {
                let message = format!("row {} is {} wide, and the first row is {first_width}", place + 1, width(row));
                let span = rows.get(place).and_then(|row| Some(row.first()?.span.to(row.last()?.span)));
                return Err(Diagnostic {
                    span,
                    ..Diagnostic::new(message).help("every row needs the same number of entries")
                });
            }
        }
        let stacked = build::stack(blocks);
        match stacked.shape().sizes().filter(|(rows, cols)| *rows.max(cols) > MAX_ENTRIES) {
            Some(_) => Err(Diagnostic::new(format!("this is too large: the limit is {MAX_ENTRIES} entries"))),
            None => Ok(stacked),
        }
    }

    pub(super) fn index(&mut self, tree: &ast::Expr, indices: &[Index]) -> Read<Expr> {
        let array = self.expression(tree)?;
        let (array, indices) = match indices {
            [only] if !array.shape().is_matrix() => (crate::atoms::as_column(&array), [only, &Index::All]),
            [row, col] => (array, [row, col]),
            _ => {
                return Err(Diagnostic::new(format!("{} does not take {} indices", described(&array), indices.len()))
                    .help("write `X[i, j]` for an entry of a matrix, `X[i, :]` for a row, and `x[i]` for an entry of a vector"));
            }
        };
        let (down, across) =
            (self.runs(indices[0], &array, &array.shape().rows)?, self.runs(indices[1], &array, &array.shape().cols)?);
        let block = |(row, rows): &(Expr, Dim), (col, cols): &(Expr, Dim)| {
            build::slice(&array, row, col, &Shape::new(rows.clone(), cols.clone()))
        };
        let picked = build::stack(down.iter().map(|row| across.iter().map(|col| block(row, col)).collect()).collect());
        Ok(crate::atoms::as_column(&picked))
    }

    fn runs(&mut self, index: &Index, array: &Expr, size: &Dim) -> Read<Runs> {
        let mut read = |tree: &ast::Expr| {
            let position = self.with_locals(vec![("end".into(), size.expr())], |scope| scope.expression(tree))?;
            check_position(&position, array, size).map_err(|error| error.at(tree.span))?;
            Ok::<_, Diagnostic>(position)
        };
        match index {
            Index::All => Ok(vec![(0.into(), size.clone())]),
            Index::Range(from, to) => {
                let (first, last) = (read(from)?, read(to)?);
                let count = Dim::of(&last - &first + 1);
                if !first.is_scalar() || !last.is_scalar() || count.value() == Some(0) {
                    return Err(
                        Diagnostic::new(format!("the range {first}:{last} holds no entry")).at(from.span.to(to.span))
                    );
                }
                Ok(vec![(first - 1, count)])
            }
            Index::One(tree) => match read(tree)? {
                position if position.is_scalar() => Ok(vec![(position - 1, Dim::ONE)]),
                list => {
                    let positions = Evaluator::new().value(&list).and_then(|value| value.entries(1));
                    let positions = positions.map_err(|error| Diagnostic::new(error.to_string()))?;
                    Ok(positions.into_iter().map(|position| (Expr::from(position as i64 - 1), Dim::ONE)).collect())
                }
            },
        }
    }
}

fn check_position(position: &Expr, array: &Expr, size: &Dim) -> Read<()> {
    if !position.is_constant() {
        return Err(Diagnostic::new("an index cannot hold a variable"));
    }
    let positions = Evaluator::new().value(position).and_then(|value| value.entries(1)).unwrap_or_default();
    let name = if array.size() <= 20 { array.to_string() } else { "x".into() };
    positions.into_iter().try_for_each(|position| match position {
        _ if position.fract() != 0.0 => {
            Err(Diagnostic::new(format!("an index is a whole number, and this is {}", decimal(position))))
        }
        ..1.0 => Err(Diagnostic::new(format!("there is no entry {position}: indices start at 1"))
            .help(format!("the first entry is `{name}[1]`, and the last is `{name}[end]`"))),
        _ if size.value().is_some_and(|size| position > size as f64) => {
            Err(Diagnostic::new(format!("index {position} is past the end of {}", described(array))))
        }
        _ => Ok(()),
    })
}

/// Gives a bare 0 among blocks the height of its row and the width of its column.
fn widen_zeros(blocks: &mut [Vec<Expr>]) {
    let count = blocks[0].len();
    if count == 1
        || blocks.len() == 1
        || blocks.iter().any(|row| row.len() != count)
        || blocks.iter().flatten().all(Expr::is_scalar)
    {
        return;
    }
    let is_bare = |block: &Expr| block.is_zero() && block.is_scalar();
    let width = |col: usize| {
        blocks
            .iter()
            .map(|row| &row[col])
            .find(|block| !is_bare(block))
            .map_or(Dim::ONE, |block| block.shape().cols.clone())
    };
    let widths: Vec<Dim> = (0..count).map(width).collect();
    for row in blocks {
        let height = row.iter().find(|block| !is_bare(block)).map_or(Dim::ONE, |block| block.shape().rows.clone());
        for (block, width) in row.iter_mut().zip(&widths).filter(|(block, _)| is_bare(block)) {
            *block = Expr::zeros(&Shape::new(height.clone(), width.clone()));
        }
    }
}
