//! Stacks of blocks, and slices.

use super::linear::rearranged;
use super::{add, matmul, transpose};
use crate::expr::{Dim, Expr, Linear, Node, Shape};

/// Up to this size in each direction, a matrix is written out entry by entry.
const WRITTEN_OUT: usize = 8;

/// Blocks by rows. Those in a row have the same height, and the rows have the same width.
pub fn stack(mut rows: Vec<Vec<Expr>>) -> Expr {
    let sum = |dims: &mut dyn Iterator<Item = &Dim>| dims.fold(Dim::Fixed(0), |sum, dim| sum.plus(dim));
    let height = sum(&mut rows.iter().filter_map(|row| row.first()).map(|block| &block.shape().rows));
    let width = sum(&mut rows.iter().take(1).flatten().map(|block| &block.shape().cols));
    let shape = Shape::new(height, width);
    rows.iter_mut().for_each(|row| row.retain(|block| !block.shape().is_empty()));
    rows.retain(|row| !row.is_empty());
    if rows.iter().flatten().all(Expr::is_zero) {
        return Expr::zeros(&shape);
    }
    if shape.is_column() {
        let opened = |row: Vec<Expr>| if let Node::Stack(inner) = row[0].node() { inner.clone() } else { vec![row] };
        rows = rows.into_iter().flat_map(opened).collect();
    }
    match rows.as_slice() {
        [row] if row.len() == 1 => row[0].clone(),
        _ => reassembled(&rows, &shape).unwrap_or_else(|| Expr::new(Node::Stack(rows), shape)),
    }
}

/// The vector whose entries these are, in order.
fn reassembled(rows: &[Vec<Expr>], shape: &Shape) -> Option<Expr> {
    let Node::Linear(Linear::Slice { .. }, whole) = rows[0][0].node() else { return None };
    let is_own = |(place, row): (usize, &Vec<Expr>)| row[0] == entry(whole, place);
    (shape.is_column() && whole.shape() == shape && rows.iter().enumerate().all(is_own)).then(|| whole.clone())
}

/// Blocks one above another.
pub fn column(blocks: impl IntoIterator<Item = Expr>) -> Expr {
    stack(blocks.into_iter().map(|block| vec![block]).collect())
}

/// A block of a stack, with the numbers of rows and columns before it.
pub struct Cell {
    pub row: usize,
    pub col: usize,
    pub block: Expr,
}

/// The blocks of a stack whose sizes are known.
pub fn cells(of: &Expr) -> Option<Vec<Cell>> {
    let Node::Stack(rows) = of.node() else { return None };
    let mut found = Vec::new();
    let mut row = 0;
    for blocks in rows {
        let mut col = 0;
        for block in blocks {
            found.push(Cell { row, col, block: block.clone() });
            col += block.shape().cols.value()?;
        }
        row += blocks[0].shape().rows.value()?;
    }
    Some(found)
}

/// The entries, by rows, of a small matrix that is written out.
pub fn literal_entries(of: &Expr) -> Option<Vec<Vec<Expr>>> {
    let Node::Stack(rows) = of.node() else { return None };
    let is_small = rows.len() <= WRITTEN_OUT && rows[0].len() <= WRITTEN_OUT;
    (is_small && rows.iter().flatten().all(Expr::is_scalar)).then(|| rows.clone())
}

/// The sum of stacks of one known shape, block by block where that keeps it small.
pub(super) fn merge_stacks(stacks: Vec<Expr>) -> Vec<Expr> {
    let merged = || {
        let all: Vec<Cell> = stacks.iter().map(cells).collect::<Option<Vec<_>>>()?.into_iter().flatten().collect();
        let (height, width) = stacks[0].shape().sizes()?;
        let cuts = |start: fn(&Cell) -> usize, end: usize| {
            let mut cuts: Vec<usize> = all.iter().map(start).chain([end]).collect();
            cuts.sort_unstable();
            cuts.dedup();
            cuts
        };
        let (rows, cols) = (cuts(|cell| cell.row, height), cuts(|cell| cell.col, width));
        let mut grid = vec![vec![Vec::new(); cols.len() - 1]; rows.len() - 1];
        for cell in all.iter().filter(|cell| !cell.block.is_zero()) {
            let (height, width) = cell.block.shape().sizes()?;
            let covered = |cuts: &[usize], start, len| {
                cuts.partition_point(|&cut| cut < start)..cuts.partition_point(|&cut| cut < start + len)
            };
            let (down, across) = (covered(&rows, cell.row, height), covered(&cols, cell.col, width));
            if down.len() * across.len() > WRITTEN_OUT
                || (down.len() * across.len() > 1 && height * width > WRITTEN_OUT)
            {
                return None;
            }
            for (i, j) in down.flat_map(|i| across.clone().map(move |j| (i, j))) {
                let shape = Shape::fixed(rows[i + 1] - rows[i], cols[j + 1] - cols[j]);
                grid[i][j].push(slice(&cell.block, &offset(rows[i] - cell.row), &offset(cols[j] - cell.col), &shape));
            }
        }
        let block = |i: usize, j: usize, terms: Vec<Expr>| {
            add(terms).broadcast(&Shape::fixed(rows[i + 1] - rows[i], cols[j + 1] - cols[j]))
        };
        Some(stack(
            grid.into_iter()
                .enumerate()
                .map(|(i, row)| row.into_iter().enumerate().map(|(j, terms)| block(i, j, terms)).collect())
                .collect(),
        ))
    };
    match (stacks.len() > 1).then(merged).flatten() {
        Some(sum) => vec![sum],
        None => stacks,
    }
}

fn offset(count: usize) -> Expr {
    (count as i64).into()
}

/// Entry `index` of a vector, counting from 0.
pub fn entry(of: &Expr, index: usize) -> Expr {
    slice(of, &offset(index), &0.into(), &Shape::SCALAR)
}

/// The block of shape `shape` that starts after `row` rows and `col` columns.
pub fn slice(of: &Expr, row: &Expr, col: &Expr, shape: &Shape) -> Expr {
    if of.shape() == shape {
        return of.clone();
    }
    if shape.is_empty() {
        return Expr::zeros(shape);
    }
    let simpler = match of.node() {
        Node::Symbol(symbol)
            if symbol.structure.is_some() && (row - col).as_number().is_some_and(|below| below.value() > 0.0) =>
        {
            Some(transpose(&slice(of, col, row, &shape.transposed())))
        }
        Node::Linear(Linear::Slice { row: above, col: before }, inner) => {
            Some(slice(inner, &(above + row), &(before + col), shape))
        }
        Node::Linear(Linear::Transpose, inner) => Some(transpose(&slice(inner, col, row, &shape.transposed()))),
        Node::MatMul(chain) => {
            let mut chain = chain.clone();
            let last = chain.len() - 1;
            chain[0] = slice(&chain[0], row, &0.into(), &Shape::new(shape.rows.clone(), chain[0].shape().cols.clone()));
            chain[last] =
                slice(&chain[last], &0.into(), col, &Shape::new(chain[last].shape().rows.clone(), shape.cols.clone()));
            Some(matmul(chain))
        }
        Node::Stack(_) | Node::Identity => slice_written_out(of, row, col, shape),
        _ => rearranged(of, shape, &|part| slice(part, row, col, shape)),
    };
    simpler.unwrap_or_else(|| {
        Expr::new(Node::Linear(Linear::Slice { row: row.clone(), col: col.clone() }, of.clone()), shape.clone())
    })
}

fn slice_written_out(of: &Expr, row: &Expr, col: &Expr, shape: &Shape) -> Option<Expr> {
    let known = |start: &Expr| usize::try_from(start.as_number()?.as_integer()?).ok();
    let (top, left, (height, width)) = (known(row)?, known(col)?, shape.sizes()?);
    let Node::Stack(blocks) = of.node() else {
        let unit = |i, j| Expr::from(i64::from(top + i == left + j));
        let written = || stack((0..height).map(|i| (0..width).map(|j| unit(i, j)).collect()).collect());
        return (height <= WRITTEN_OUT && width <= WRITTEN_OUT).then(written);
    };
    if shape.is_scalar() && of.shape().sizes() == Some((blocks.len(), blocks[top.min(blocks.len() - 1)].len())) {
        return blocks.get(top)?.get(left).cloned();
    }
    let mut rows: Vec<Vec<Expr>> = Vec::new();
    let mut current = None;
    for cell in cells(of)? {
        let (cell_height, cell_width) = cell.block.shape().sizes()?;
        let down = top.max(cell.row)..(top + height).min(cell.row + cell_height);
        let across = left.max(cell.col)..(left + width).min(cell.col + cell_width);
        if down.is_empty() || across.is_empty() {
            continue;
        }
        if current.replace(cell.row) != Some(cell.row) {
            rows.push(Vec::new());
        }
        let part = Shape::fixed(down.len(), across.len());
        rows.last_mut()?.push(slice(
            &cell.block,
            &offset(down.start - cell.row),
            &offset(across.start - cell.col),
            &part,
        ));
    }
    (!rows.is_empty()).then(|| stack(rows))
}

/// Zeros of shape `shape`, with `block` after `row` rows and `col` columns: the adjoint of a slice.
pub fn embed(block: &Expr, row: &Expr, col: &Expr, shape: &Shape) -> Expr {
    let is_small = shape.sizes().is_some_and(|(rows, cols)| rows <= WRITTEN_OUT && cols <= WRITTEN_OUT);
    let bands = |start: &Expr, len: &Dim, whole: &Dim| {
        let padding = |count: Expr| match Dim::of(count) {
            Dim::Fixed(count) if is_small && (block.is_scalar() || shape.is_column()) => vec![Dim::ONE; count],
            dim => vec![dim],
        };
        let mut bands = padding(start.clone());
        let place = bands.len();
        bands.push(len.clone());
        bands.extend(padding(whole.expr() - start - len.expr()));
        (bands, place)
    };
    let (rows, row_place) = bands(row, &block.shape().rows, &shape.rows);
    let (cols, col_place) = bands(col, &block.shape().cols, &shape.cols);
    let cell = |i: usize, j: usize| match (i, j) == (row_place, col_place) {
        true => block.clone(),
        false => Expr::zeros(&Shape::new(rows[i].clone(), cols[j].clone())),
    };
    let is_used = |dim: &Dim| dim.value() != Some(0);
    let used = |bands: &[Dim]| (0..bands.len()).filter(|&band| is_used(&bands[band])).collect::<Vec<_>>();
    stack(used(&rows).into_iter().map(|i| used(&cols).into_iter().map(|j| cell(i, j)).collect()).collect())
}
