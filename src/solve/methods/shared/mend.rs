//! Moves a method's point towards feasibility, so that its two values are bounds well before it has converged.
//!
//! Nothing rests on this: the certificate checks whatever comes of it.

use super::{curve_of, moved, scaled};
use crate::linalg::Part;
use crate::linalg::vector::{dot, norm_inf};
use crate::prox::{Base, Curve, Form};
use crate::solve::general::conjugate_gradients;
use crate::solve::methods::study::{Smoothness, Study};
use crate::solve::structured::on_variables;
use crate::solve::{Block, Point};

/// The most variables with no term of their own, such as intercepts, whose equalities in the dual are solved for.
const MOST_FREE: usize = 20;
/// An entry below this share of the largest may be a zero that has not quite converged.
const NOISE: f64 = 1e-11;

/// A block on a run of the variables themselves.
struct Direct<'a> {
    place: usize,
    block: &'a Block,
    part: &'a Part,
}

impl Direct<'_> {
    /// Each row with its column, and the number between them.
    fn rows(&self) -> impl Iterator<Item = (usize, usize, f64)> {
        (0..self.block.offset.len()).map(|row| (row, self.part.column + row, self.part.scale.at(row)))
    }

    /// The least and the most that the dual of a row may be.
    fn range(&self, row: usize) -> (f64, f64) {
        let weight = self.block.function.weights.at(row % self.block.function.groups);
        let (least, most) = curve_of(self.block).map_or((f64::NEG_INFINITY, f64::INFINITY), Curve::conjugate_domain);
        let weighted = |end: f64| if end.is_finite() { weight * end } else { end };
        (weighted(least), weighted(most))
    }

    /// For a norm: the largest share of `imbalance` that its dual can cancel.
    fn room(&self, imbalance: &[f64]) -> f64 {
        let (function, mut share) = (&self.block.function, 1.0);
        if !matches!(&function.base, Base::Vector(norm) if norm.is_homogeneous()) || function.form != Form::Plain {
            return share;
        }
        let pull: Vec<f64> = self.rows().map(|(_, column, scale)| -imbalance[column] / scale).collect();
        for _ in 0..20 {
            // What the prox leaves is a direction in which the pull is too strong.
            let mut excess = scaled(&pull, share);
            function.prox(&mut excess, 1.0);
            match function.value(&excess) / dot(&pull, &excess) {
                less if less > 0.0 && less < share => share = less,
                _ => break,
            }
        }
        share
    }
}

/// Changes the smooth losses' duals as little as will cancel their pull on the `free` columns.
fn level(study: &Study<'_>, others: &[usize], free: &[usize], point: &mut Point) {
    let give = |place: &usize| {
        let block = &study.program.blocks[*place];
        let curve = curve_of(block).filter(|_| Smoothness::of(block) == Smoothness::Everywhere)?;
        let bend = |(row, z): (usize, f64)| {
            let curvature = curve.piece_at(z).map_or(0.0, |piece| curve.jet(piece, z).curvature);
            curvature * block.function.weights.at(row % block.function.groups)
        };
        Some((*place, block, block.argument(&point.x).into_iter().enumerate().map(bend).collect::<Vec<f64>>()))
    };
    let gives: Vec<_> = others.iter().filter_map(give).collect();
    let shift = |change: &[f64], block: &Block, give: &[f64]| {
        let (mut x, mut z) = (vec![0.0; study.program.cost.len()], vec![0.0; give.len()]);
        free.iter().zip(change).for_each(|(&column, change)| x[column] = *change);
        block.map.add_product(&x, &mut z);
        z.iter().zip(give).map(|(z, give)| z * give).collect::<Vec<f64>>()
    };
    let on_free = |all: Vec<f64>| free.iter().map(|&column| all[column]).collect::<Vec<f64>>();
    let mut product = |change: &[f64]| {
        let mut image = vec![0.0; study.program.cost.len()];
        gives
            .iter()
            .for_each(|(_, block, give)| block.map.add_transposed_product(&shift(change, block, give), &mut image));
        on_free(image)
    };
    let target = on_free(study.imbalance(&point.y));
    let change = conjugate_gradients(&target, &mut product, &mut |_| (), (1e-12, 2 * free.len()));
    for (place, block, give) in &gives {
        point.y[*place] = moved(&point.y[*place], -1.0, &shift(&change, block, give));
    }
}

/// The largest share, up to 1, of the other blocks' duals that the `direct` ones can cancel.
fn room(direct: &[Direct<'_>], imbalance: &[f64]) -> f64 {
    let (mut ranges, mut sharers) = (vec![(0.0, 0.0); imbalance.len()], vec![0; imbalance.len()]);
    for one in direct {
        for (row, column, scale) in one.rows() {
            let ends = (one.range(row).0 * scale, one.range(row).1 * scale);
            ranges[column] = (ranges[column].0 + ends.0.min(ends.1), ranges[column].1 + ends.0.max(ends.1));
            sharers[column] += 1;
        }
    }
    let curves = ranges.iter().zip(imbalance).map(|((least, most), sum)| (-sum).max(*least).min(*most) / -sum);
    let alone = direct.iter().filter(|one| one.rows().all(|(_, column, _)| sharers[column] == 1));
    curves.chain(alone.map(|one| one.room(imbalance))).filter(|share| *share > 0.0).fold(1.0, f64::min)
}

pub fn mend(study: &Study<'_>, point: &mut Point) {
    let (mut direct, mut others, mut is_free) = (Vec::new(), Vec::new(), vec![true; point.x.len()]);
    for (place, block) in study.program.blocks.iter().enumerate() {
        match on_variables(block) {
            Some(part) => direct.push(Direct { place, block, part }),
            None => others.push(place),
        }
    }
    for one in &direct {
        let (lower, upper) = curve_of(one.block).map_or((f64::NEG_INFINITY, f64::INFINITY), Curve::domain);
        for (row, column, scale) in one.rows() {
            let z = scale * point.x[column] + one.block.offset[row];
            // With a given step, the iterate itself is what is asked for.
            if (z < lower || z > upper) && study.settings.step.is_none() {
                point.x[column] = (z.max(lower).min(upper) - one.block.offset[row]) / scale + 0.0;
            }
            is_free[column] = false;
        }
    }
    let free: Vec<usize> = (0..is_free.len()).filter(|&column| is_free[column]).collect();
    let is_flat = study.terms.iter().all(|term| term.inner.is_empty());
    if is_flat && (1..=MOST_FREE).contains(&free.len()) {
        level(study, &others, &free, point);
    }
    if study.program.cost.iter().all(|cost| *cost == 0.0) {
        let mut pull = vec![0.0; is_free.len()];
        others
            .iter()
            .for_each(|&place| study.program.blocks[place].map.add_transposed_product(&point.y[place], &mut pull));
        let share = room(&direct, &pull);
        point.y.iter_mut().flatten().for_each(|y| *y *= share);
    }
    // Twice round, since a dual that is cut back to its range leaves more for those before it.
    let mut imbalance = study.imbalance(&point.y);
    for one in direct.iter().chain(&direct) {
        for (row, column, scale) in one.rows() {
            let (y, (least, most)) = (&mut point.y[one.place][row], one.range(row));
            let mended = (*y - imbalance[column] / scale).max(least).min(most);
            imbalance[column] += scale * (mended - std::mem::replace(y, mended));
        }
    }
}

/// The point with zeros for its entries that are nearly zero, if it has any.
pub fn without_noise(point: &Point) -> Option<Point> {
    let clean = |entries: &[f64], largest: f64| -> Vec<f64> {
        entries.iter().map(|entry| if entry.abs() <= NOISE * largest { 0.0 } else { *entry }).collect()
    };
    let largest = point.y.iter().map(|y| norm_inf(y)).fold(0.0, f64::max);
    let (x, y) = (clean(&point.x, norm_inf(&point.x)), point.y.iter().map(|y| clean(y, largest)).collect());
    (x != point.x || y != point.y).then_some(Point { x, y })
}
